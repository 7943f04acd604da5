"""Growing a list of tips: shortlist some changes to it, race them, and take the winner."""

import itertools
from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from cardsim.agents.tips.tip import KEEP_WILDS, Tip, plain_tips, read_condition
from cardsim.coaching.guide.gains import GainEstimates, Races, Tips, without_each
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
_REPLACEMENTS_A_TIP = 3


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
        self._trials, self._beaten, self._additions = trials, beaten, plain_tips(counting)
        texts = _CONDITIONS + (_AT_A_LARGER_TABLE if trials.context.players > 2 else ())
        texts += _WITH_PARTNERS if trials.context.rules.partners else ()
        self._conditions = [(), *map(read_condition, texts)]
        self._estimates = GainEstimates(trials, self._additions, self._conditions)

    def additions(self, tips: Tips, games: float, by_learned: bool) -> Iterator[TipChange]:
        return self._ranked(tips, self._gains(tips, games, by_learned), None)

    def replacements(self, tips: Tips, games: float, by_learned: bool) -> list[TipChange]:
        """A tip may give way to another, move, or change its condition. To lose one comes first."""
        found = []
        for place, (tip, shorter) in enumerate(zip(tips, without_each(tips), strict=True)):
            if tip == KEEP_WILDS:
                continue
            gains, bare = self._gains(shorter, games, by_learned), Tip(tip.end, tip.name)
            now = gains[place, self._additions.index(bare), self._conditions.index(tip.when)]
            for change in itertools.islice(self._ranked(shorter, gains, tip), _REPLACEMENTS_A_TIP):
                found.append(change._replace(gain=change.gain - now))
            if tip.when and (bare, tip) not in self._beaten:
                found.append(TipChange(np.inf, _with(shorter, place, bare), bare, tip))
        return sorted(found, key=lambda change: -change.gain)

    def _gains(self, tips: Tips, games: float, by_learned: bool) -> Array:
        gains = self._estimates.gains(tips, games, by_learned)
        # A wild leaves the rest of a hand as it is, so up there these would just mean "lay a wild".
        above_wilds = tips.index(KEEP_WILDS) + 1 if KEEP_WILDS in tips else 0
        gains[:above_wilds, [tip.trait.about == HAND for tip in self._additions]] = 0
        gains[:, :, 1:] *= _WITH_A_CONDITION
        return gains

    def _ranked(self, tips: Tips, gains: Array, removed: Tip | None) -> Iterator[TipChange]:
        """From the greatest gain down, each at the lowest of its best places."""
        best, places = gains.max(axis=0), len(gains) - 1 - gains[::-1].argmax(axis=0)
        uses = np.zeros(len(self._additions))
        while (believed := best * _FOR_A_FURTHER_USE ** uses[:, None]).max() > 0:
            n, condition = np.unravel_index(believed.argmax(), best.shape)
            tip = Tip(self._additions[n].end, self._additions[n].name, self._conditions[condition])
            longer = _with(tips, places[n, condition], tip)
            change, best[n, condition] = TipChange(best[n, condition], longer, tip, removed), 0
            if change.key not in self._beaten and _reads_well(longer):
                uses[n] += 1
                yield change


def _with(tips: Tips, place: int, tip: Tip) -> Tips:
    return (*tips[:place], tip, *(each for each in tips[place:] if each != tip))


def _reads_well(tips: Tips) -> bool:
    """No advice comes with two conditions, and no trait comes back once it has had its say."""
    advice = [(tip.end, tip.name) for tip in tips if tip.when]
    pairs = itertools.combinations(tips, 2)
    comes_back = any(first.name == later.name and not first.when for first, later in pairs)
    return len(set(advice)) == len(advice) and not comes_back


_HEATS = ((24, 0.1), (7, 0.3), (2, 1.0))
"""How many lists run in each heat of a race, and its games as a share of the round's."""
_FOR_SCORES, _FOR_ROLLOUTS, _FOR_A_REPLACEMENT, _FOR_PRUNING = 0.04, 0.06, 0.008, 0.3
"""The games of the other steps, in the same way."""
_SPARE_ROUNDS = 8
_FULL_SIZE_FROM = 8
"""The round. Earlier ones find gains that are plain to see, and take fewer games."""
_A_STEP_OF_EFFORT = 0.07
"""What a harder list must gain over an easier one, in the measure's `margin`."""


def rounds_for(most: int) -> int:
    return most + min(most, _SPARE_ROUNDS)


class Search:
    def __init__(self, trials: Races, most: int, counting: bool, games: int) -> None:
        """`games` are those that each list plays in the largest heats."""
        self._trials, self._most, self._games = trials, most, games
        self._beaten: set[tuple[Tip, Tip | None]] = set()
        self._changes = Changes(trials, counting, self._beaten)

    def best_list(self, after_a_round: Callable[[], object]) -> Tips:
        tips: Tips = (KEEP_WILDS,)
        for number in range(1, rounds_for(self._most) + 1):
            games = self._games * min(number / _FULL_SIZE_FROM, 1)
            tips = self._race(tips, self._shortlist(tips, games), games)
            if len(tips) > self._most:
                tips = self._less_the_weakest(tips, _FOR_PRUNING * games)
            after_a_round()
        return tips

    def _shortlist(self, tips: Tips, games: float) -> list[TipChange]:
        """The surveys take turns to name a change."""
        rankings: list[Iterable[TipChange]] = [
            self._changes.additions(tips, _FOR_SCORES * games, by_learned=True),
            self._changes.replacements(tips, _FOR_A_REPLACEMENT * games, by_learned=True),
        ]
        if self._trials.measure is not usual_measure(self._trials.context.rules):
            # `learned` plays for another goal, so its scores would overlook some tips.
            rankings.append(self._changes.additions(tips, _FOR_ROLLOUTS * games, by_learned=False))
        found: dict[Tips, TipChange] = {}
        for change in itertools.chain.from_iterable(itertools.zip_longest(*rankings)):
            if change and change.tips != tips and not self._trials.stalls(change.tips):
                found.setdefault(change.tips, change)
            if len(found) == _HEATS[0][0]:
                break
        return list(found.values())

    def _effort(self, tips: Tips) -> float:
        steps = sum(1 + tip.effort for tip in tips)
        return steps * _A_STEP_OF_EFFORT * self._trials.measure.margin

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
