"""Growing a list of tips: shortlist some changes to it, race them, and take the winner."""

import itertools
from collections.abc import Iterator

import numpy as np

from cardsim.agents.tips.tip import KEEP_WILDS, Tip, plain_tips, read_condition
from cardsim.analysis.guide.racing import Tips, Trials, without_each
from cardsim.analysis.guide.survey import Survey
from cardsim.engine.native.records import Array
from cardsim.games.context import GameContext
from cardsim.games.traits.declaring import HAND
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
_HEATS = ((24, 0.1), (7, 0.3), (2, 1.0))
"""How many lists run in each heat of a race, and its games as a share of the round's."""
_FOR_SCORES, _FOR_ROLLOUTS, _FOR_A_REPLACEMENT = 0.04, 0.1, 0.01
"""The games of each kind of survey, in the same way."""
_SPARE_ROUNDS = 8
_FULL_SIZE_FROM = 8
"""The round. Earlier ones find gains that are plain to see, and take fewer games."""
_A_STEP_OF_EFFORT = 0.05
"""What a harder list must gain over an easier one, in the measure's `margin`."""
_CONDITION = 0.8


def rounds_for(most: int) -> int:
    return most + min(most, _SPARE_ROUNDS)


class Search:
    def __init__(self, trials: Trials, most: int, counting: bool, size: int) -> None:
        """`size` is the games that each list plays in the largest heats."""
        self._trials, self._most, self._size = trials, most, size
        self._additions = plain_tips(counting)
        texts = _CONDITIONS + (_AT_A_LARGER_TABLE if trials.players > 2 else ())
        self._conditions = [(), *map(read_condition, texts)]
        context = GameContext(trials.rules, trials.players)
        table = context, trials.rival, trials.measure
        self._survey = Survey(*table, self._additions, self._conditions, trials.workers)
        self._learned_has_the_goal = trials.measure is usual_measure(trials.rules)
        self._beaten: set[tuple[Tip, Tip | None]] = set()
        """Each tip that has lost a race, with the one that it was to replace."""

    def rounds(self) -> Iterator[Tips]:
        """The list after each round. The last one is the best that was found."""
        tips: Tips = (KEEP_WILDS,)
        for number in range(1, rounds_for(self._most) + 1):
            games = self._size * min(number / _FULL_SIZE_FROM, 1)
            tips = self._race(tips, self._shortlist(tips, games), games)
            if len(tips) > self._most:
                tips = self._less_the_weakest(tips, games)
            yield tips

    def _effort(self, tips: Tips) -> float:
        steps = sum(1 + tip.effort for tip in tips)
        return steps * _A_STEP_OF_EFFORT * self._trials.measure.margin

    def _shortlist(self, tips: Tips, games: float) -> dict[Tips, tuple[Tip, Tip | None]]:
        """Lists with one tip added or replaced. The surveys take turns to name one."""
        rankings = [self._additions_to(tips, self._gains(tips, _FOR_SCORES * games, True))]
        rankings.append(self._replacements_in(tips, _FOR_A_REPLACEMENT * games))
        if _FOR_ROLLOUTS:
            rankings.append(self._additions_to(tips, self._gains(tips, _FOR_ROLLOUTS * games, False)))
        found = {}
        for entry in itertools.chain.from_iterable(itertools.zip_longest(*rankings)):
            if entry and entry[0] != tips:
                found.setdefault(*entry)
            if len(found) == _HEATS[0][0]:
                break
        return found

    def _gains(self, tips: Tips, games: float, by_learned: bool) -> Array:
        seed = self._trials.next_seed()
        gains = self._survey.gains(tips, seed, max(int(games), 8), by_learned)
        # A wild leaves the rest of a hand as it is, so up there these would just mean "lay a wild".
        guard = tips.index(KEEP_WILDS) + 1 if KEEP_WILDS in tips else 0
        gains[:guard, [tip.trait.about == HAND for tip in self._additions]] = 0
        gains[:, :, 1:] *= _CONDITION  # A condition must earn its place.
        return gains

    def _additions_to(self, tips, gains, instead=None):
        for _, tip, longer in self._ranked(tips, gains, instead):
            yield longer, (tip, instead)

    def _replacements_in(self, tips, games):
        found = []
        for place, (tip, shorter) in enumerate(zip(tips, without_each(tips), strict=True)):
            if tip == KEEP_WILDS and len(tips) < 3:
                continue
            gains = self._gains(shorter, games, self._learned_has_the_goal)
            index = self._additions.index(Tip(tip.end, tip.name))
            now = gains[place, index, self._conditions.index(tip.when)]
            for gain, other, changed in itertools.islice(self._ranked(shorter, gains, tip), 3):
                found.append((gain - now, changed, (other, tip)))
            if tip.when:
                plain = Tip(tip.end, tip.name)
                if (plain, tip) not in self._beaten:
                    found.append((np.inf, (*shorter[:place], plain, *shorter[place:]), (plain, tip)))
        for _, changed, change in sorted(found, key=lambda each: -each[0]):
            yield changed, change

    def _ranked(self, tips: Tips, gains: Array, instead) -> Iterator[tuple[Tip, Tips]]:
        """From the greatest gain down: each trait's best use, and then its second best."""
        best, places = gains.max(axis=0), len(gains) - 1 - gains[::-1].argmax(axis=0)
        uses = np.zeros(len(self._additions))
        while (weighed := best * 0.4 ** uses[:, None]).max() > 0:
            n, condition = np.unravel_index(weighed.argmax(), best.shape)
            addition, place, gain = self._additions[n], places[n, condition], best[n, condition]
            tip = Tip(addition.end, addition.name, self._conditions[condition])
            best[n, condition] = 0
            if (tip, instead) not in self._beaten:
                uses[n] += 1
                after = tuple(each for each in tips[place:] if each != tip)
                yield gain, tip, (*tips[:place], tip, *after)

    def _race(self, tips: Tips, entries, games: float) -> Tips:
        """The winner of three heats, if it does better than the list as it is."""
        left, totals, played = list(entries), dict.fromkeys(entries, 0.0), 0

        def merit(entry: Tips) -> float:
            return totals[entry] / played - self._effort(entry) + self._effort(tips)

        for runners, share in _HEATS if entries else ():
            left, heat = left[:runners], max(int(share * games), 8)
            leads = self._trials.leads(self._trials.play([tips, *left], heat))
            for entry, lead in zip(left, leads["value"], strict=True):
                totals[entry] -= lead * heat
            played += heat
            left.sort(key=merit, reverse=True)
            self._beaten |= {entries[e] for e, high in zip(left, leads["low"]) if totals[e] < 0}
        if not entries or merit(left[0]) <= 0:
            self._beaten |= set(entries.values())
            return tips
        return left[0]

    def _less_the_weakest(self, tips: Tips, games: float) -> Tips:
        shorter = without_each(tips)
        losses = self._trials.leads(self._trials.play([tips, *shorter], max(int(games / 3), 8)))
        return shorter[np.argmin(losses["value"] + [*map(self._effort, shorter)])]
