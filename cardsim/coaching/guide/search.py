"""Growing a list of tips: shortlist some changes to it, race them, and take the winner."""

import itertools
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cardsim.agents.builtin.registry import LEARNED
from cardsim.agents.tips.tip import KEEP_WILDS, Tip, plain_tips, read_condition
from cardsim.coaching.guide.gains import GainEstimates, Races, Tips, without_each
from cardsim.coaching.rollouts import judge_for
from cardsim.engine.native.records import Array
from cardsim.games.trait_declarations import HAND
from cardsim.rules.measures import usual_measure

_CONDITIONS = (
    *(f"own_cards <= {n}" for n in (2, 3, 4, 6)),
    *(f"own_cards >= {n}" for n in (3, 4, 6)),
    *(f"next_cards <= {n}" for n in (1, 2, 3, 5)),
    *(f"next_cards >= {n}" for n in (2, 3, 4, 6)),
    "own_cards > next_cards", "own_cards < next_cards", "own_wilds == 0", "own_wilds >= 1",
    "own_wilds >= 2",
)  # fmt: skip
_AT_A_LARGER_TABLE = (
    "fewest_cards <= 2", "fewest_cards >= 3", "fewest_cards >= 4", "previous_cards <= 2",
    "previous_cards >= 5", "next_cards < previous_cards", "next_cards > previous_cards",
)  # fmt: skip
_WITH_PARTNERS = ("partner_cards <= 2", "partner_cards < own_cards")
_WITH_A_CONDITION = 0.75
"""What is believed of such a tip's gain. There are many more of them to be lucky."""
_FOR_A_FURTHER_USE = 0.4
"""The same for a trait's second best use, and again for its third, so that a shortlist varies."""
_REPLACEMENTS_A_TIP, _CONDITIONS_A_TIP, _EXCEPTIONS_A_TIP = 3, 5, 2


class TipChange(NamedTuple):
    gain: float
    tips: Tips
    """The list that it makes."""
    added: Tip
    removed: Tip | None

    @property
    def key(self) -> tuple[Tip, Tip | None]:
        return self.added, self.removed


class Changes:
    def __init__(
        self, trials: Races, counting: bool, beaten: Container[tuple[Tip, Tip | None]]
    ) -> None:
        """Changes whose keys are in `beaten` are not offered."""
        self._trials, self._beaten, rules = trials, beaten, trials.context.rules
        self._additions = plain_tips(rules, counting)
        texts = _CONDITIONS + (_AT_A_LARGER_TABLE if trials.context.players > 2 else ())
        texts += _WITH_PARTNERS if rules.partners else ()
        texts += ("owed >= 1",) if trials.context.tables.answers.any() else ()
        self._conditions = [(), *map(read_condition, texts)]
        self._estimates = GainEstimates(trials, self._additions, self._conditions)

    def additions(self, tips: Tips, games: float, by_learned: bool) -> Iterator[TipChange]:
        return self._ranked(tips, self._gains(tips, games, by_learned), None)

    def replacements(self, tips: Tips, games: float, by_learned: bool) -> list[TipChange]:
        """A tip may give way to another, move, or change its condition. To lose one comes first."""
        found = []
        for place, (tip, shorter) in enumerate(zip(tips, without_each(tips), strict=True)):
            if tip.bare == KEEP_WILDS:
                found += self._for_keeping_wilds(tips, place)
                continue
            gains, bare = self._gains(shorter, games, by_learned), tip.bare
            by_condition = gains[place, self._additions.index(bare)]
            now = by_condition[self._conditions.index(tip.when)]
            for change in itertools.islice(self._ranked(shorter, gains, tip), _REPLACEMENTS_A_TIP):
                found.append(change._replace(gain=change.gain - now))
            for n in np.argsort(-by_condition, kind="stable")[:_CONDITIONS_A_TIP]:
                other = replace(tip, when=self._conditions[n])
                if (other, tip) not in self._beaten:
                    changed = _with(shorter, place, other)
                    found.append(TipChange(by_condition[n] - now, changed, other, tip))
            if tip.when and (bare, tip) not in self._beaten:
                found.append(TipChange(np.inf, _with(shorter, place, bare), bare, tip))
        return sorted(found, key=lambda change: -change.gain)

    def exceptions(self, tips: Tips, games: float) -> Iterator[TipChange]:
        """A tip is widened to all cases, and a new one before it covers those that it left out.

        Neither step gains alone. Each such list is offered with the later tips and without them.
        """
        for place, tip in enumerate(tips):
            wide = Tip(tip.end, tip.name)
            wide = wide if wide in self._additions else tip.bare
            if wide not in (tip, KEEP_WILDS):
                ranked = self.additions((*tips[:place], wide), games, by_learned=True)
                for change in itertools.islice(ranked, _EXCEPTIONS_A_TIP):
                    later = (each for each in tips[place + 1 :] if each.name != change.added.name)
                    yield change._replace(removed=tip)
                    yield change._replace(removed=tip, tips=(*change.tips, *later))

    def _for_keeping_wilds(self, tips: Tips, place: int) -> list[TipChange]:
        """That tip stays, but may allow a wild when the next player is about to go out."""
        own, shorter = tips[place], without_each(tips)[place]
        others = [KEEP_WILDS, replace(KEEP_WILDS, when=read_condition("next_cards >= 2"))]
        others = [tip for tip in others if tip != own and (tip, own) not in self._beaten]
        return [TipChange(np.inf, _with(shorter, place, tip), tip, own) for tip in others]

    def _gains(self, tips: Tips, games: float, by_learned: bool) -> Array:
        gains = self._estimates.gains(tips, games, by_learned)
        # A wild leaves the rest of a hand as it is, so up there these would just mean "lay a wild".
        above_wilds = next((n for n, tip in enumerate(tips, 1) if tip.bare == KEEP_WILDS), 0)
        gains[:above_wilds, [tip.trait.about == HAND for tip in self._additions]] = 0
        gains[:, :, 1:] *= _WITH_A_CONDITION
        return gains

    def _ranked(self, tips: Tips, gains: Array, removed: Tip | None) -> Iterator[TipChange]:
        """From the greatest gain down, each at the lowest of its best places."""
        best, places = gains.max(axis=0), len(gains) - 1 - gains[::-1].argmax(axis=0)
        uses = np.zeros(len(self._additions))
        while (believed := best * _FOR_A_FURTHER_USE ** uses[:, None]).max() > 0:
            n, condition = np.unravel_index(believed.argmax(), best.shape)
            tip = replace(self._additions[n], when=self._conditions[condition])
            longer = _with(tips, places[n, condition], tip)
            change, best[n, condition] = TipChange(best[n, condition], longer, tip, removed), 0
            if change.key not in self._beaten and all(each.name != tip.name for each in tips):
                uses[n] += 1
                yield change


def _with(tips: Tips, place: int, tip: Tip) -> Tips:
    return (*tips[:place], tip, *tips[place:])


_HEATS = ((24, 0.1), (7, 0.3), (2, 1.0))
"""How many lists run in each heat of a race, and its games as a share of the round's."""
_FOR_SCORES, _FOR_ROLLOUTS, _FOR_A_REPLACEMENT, _FOR_PRUNING = 0.04, 0.06, 0.008, 0.3
"""The games of the other steps, in the same way."""
_SPARE_TIPS, _SPARE_ROUNDS = 2, 4
"""A list first grows beyond what it may keep, since some tips gain only together."""
_FULL_SIZE_FROM = 8
"""The round. Earlier ones find gains that are plain to see, and take fewer games."""
LEAST_WORTH, _A_STEP_OF_EFFORT = 0.6, 0.07
"""What a tip must gain, and what a harder one must gain over an easier, in the measure's `margin`.

For wins, that is 0.3 and 0.035 in 100.
"""


def rounds_for(most: int) -> int:
    return most + min(most, _SPARE_TIPS + _SPARE_ROUNDS)


class Search:
    def __init__(self, trials: Races, most: int, counting: bool, games: int) -> None:
        """`games` are those that each list plays in the largest heats."""
        self._trials, self._most, self._games = trials, most, games
        self._beaten: set[tuple[Tip, Tip | None]] = set()
        self._changes = Changes(trials, counting, self._beaten)
        self._least_worth = _A_STEP_OF_EFFORT

    def best_list(self, after_a_round: Callable[[], object]) -> Tips:
        tips: Tips = (KEEP_WILDS,)
        for number in range(1, rounds_for(self._most) + 1):
            games = self._games * min(number / _FULL_SIZE_FROM, 1)
            tips = self._race(tips, self._shortlist(tips, games), games)
            if len(tips) > self._most + _SPARE_TIPS:
                tips = self._less_the_weakest(tips, _FOR_PRUNING * games)
            after_a_round()
        return self._simplified(tips)

    def _simplified(self, tips: Tips) -> Tips:
        """Drop the tips that are worth too little, and let others make up for them."""
        self._least_worth = LEAST_WORTH
        for _ in range(len(tips) + _SPARE_ROUNDS):
            while len(tips) > self._most:
                tips = self._less_the_weakest(tips, _FOR_PRUNING * self._games)
            shorter = zip(tips, without_each(tips), strict=True)
            changes = [TipChange(0, others, tip, tip) for tip, others in shorter]
            self._beaten.clear()
            changes += self._changes.exceptions(tips, _FOR_A_REPLACEMENT * self._games)
            changes += self._changes.replacements(tips, _FOR_A_REPLACEMENT * self._games, True)
            if (found := self._race(tips, self._usable(tips, changes), self._games)) == tips:
                break
            tips = found
        return tips

    def _shortlist(self, tips: Tips, games: float) -> list[TipChange]:
        """The surveys take turns to name a change."""
        rankings: list[Iterable[TipChange]] = [
            self._changes.additions(tips, _FOR_SCORES * games, by_learned=True),
            self._changes.replacements(tips, _FOR_A_REPLACEMENT * games, by_learned=True),
        ]
        rules, players = self._trials.context.rules, self._trials.context.players
        if (
            self._trials.measure is not usual_measure(rules)
            or judge_for(rules, players) is not LEARNED
        ):
            # `learned` plays badly or for another goal, so its scores would overlook some tips.
            rankings.append(self._changes.additions(tips, _FOR_ROLLOUTS * games, by_learned=False))
        return self._usable(tips, itertools.chain.from_iterable(itertools.zip_longest(*rankings)))

    def _usable(self, tips: Tips, changes: Iterable[TipChange | None]) -> list[TipChange]:
        """The first that make other lists, as many as a race takes."""
        found: dict[Tips, TipChange] = {}
        for change in changes:
            if change and change.tips != tips and not self._trials.stalls(change.tips):
                found.setdefault(change.tips, change)
            if len(found) == _HEATS[0][0]:
                break
        return list(found.values())

    def _effort(self, tips: Tips) -> float:
        effort = sum(self._least_worth + _A_STEP_OF_EFFORT * tip.effort for tip in tips)
        return effort * self._trials.measure.margin

    def _race(self, tips: Tips, shortlist: list[TipChange], games: float) -> Tips:
        """The winner of three heats, if it does better than the list as it is."""
        if not shortlist:
            return tips
        left, gains, played = shortlist, dict.fromkeys(shortlist, 0.0), 0.0

        def merit(change: TipChange) -> float:
            return gains[change] / played - self._effort(change.tips) + self._effort(tips)

        for runners, share in _HEATS:
            left, played = left[:runners], played + share
            result = self._trials.play([tips, *(change.tips for change in left)], share * games)
            for change, lead in zip(left, self._trials.leads(result)["value"], strict=True):
                gains[change] -= lead * share
            left.sort(key=merit, reverse=True)
            self._beaten.update(change.key for change in left if gains[change] < 0)
        if merit(left[0]) > 0:
            return left[0].tips
        self._beaten.update(change.key for change in shortlist)
        return tips

    def _less_the_weakest(self, tips: Tips, games: float) -> Tips:
        shorter = without_each(tips)
        losses = self._trials.leads(self._trials.play([tips, *shorter], games))["value"]
        return shorter[np.argmin(losses + [self._effort(each) for each in shorter])]
