"""Growing a list of tips: shortlist some changes to it, race them, and take the winner."""

import itertools
from collections.abc import Callable, Iterable

import numpy as np

from cardsim.agents.tips.tip import KEEP_WILDS, Tip
from cardsim.analysis.guide.changes import Changes, TipChange
from cardsim.analysis.guide.racing import Races, Tips, without_each
from cardsim.rules.measures import usual_measure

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
