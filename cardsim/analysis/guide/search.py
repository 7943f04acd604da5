"""Growing a list of tips: shortlist some additions, race them, and drop what no longer helps."""

from collections.abc import Iterator

import numpy as np

from cardsim.agents.tips.tip import KEEP_WILDS, Tip, plain_tips, read_condition
from cardsim.analysis.guide.racing import Tips, Trials, without_each
from cardsim.analysis.guide.survey import Survey
from cardsim.engine.native.records import Array
from cardsim.engine.players import MAX_TIPS
from cardsim.games.context import GameContext
from cardsim.games.traits.declaring import HAND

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
_HEATS = ((24, 0.06), (8, 0.2), (3, 0.7))
"""How many lists run in each heat of a race, and its games as a share of the search's `size`."""
_SURVEYS = ((True, 0.03), (False, 0.3))
"""Whether each goes by `learned`'s scores, and its games in the same way."""
_SPARE_ROUNDS, _SPARE_TIPS = 6, 2
_FULL_SIZE_FROM = 6
"""The round. Earlier ones find gains that are plain to see, and take fewer games."""
_A_STEP_OF_EFFORT = 0.06
"""What a harder tip must gain over an easier one, in the measure's `margin`."""


class Search:
    def __init__(self, trials: Trials, most: int, counting: bool, size: int) -> None:
        """`size` is the games that each list plays in the largest trials."""
        self._trials, self._most, self._size = trials, most, size
        self._additions = plain_tips(counting)
        texts = _CONDITIONS + (_AT_A_LARGER_TABLE if trials.players > 2 else ())
        self._conditions = [(), *map(read_condition, texts)]
        context = GameContext(trials.rules, trials.players)
        table = context, trials.rival, trials.measure
        self._survey = Survey(*table, self._additions, self._conditions, trials.workers)
        self._beaten: set[Tip] = set()
        """Those that have lost a race against the present list."""

    def rounds(self) -> Iterator[Tips]:
        """The list after each round. The last one is the best that was found."""
        tips: Tips = (KEEP_WILDS,)
        rounds = rounds_for(self._most)
        for number in range(1, rounds + 1):
            games = self._size * min(number / _FULL_SIZE_FROM, 1)
            tips = self._race(tips, self._shortlist(tips, games), games)
            room = self._most + (_SPARE_TIPS if number < rounds - _SPARE_TIPS else 0)
            if len(tips) > min(room, MAX_TIPS - 1) or number in (_FULL_SIZE_FROM, rounds):
                tips = self._pruned(tips, min(room, MAX_TIPS - 1), games)
            yield tips

    def _handicap(self, tip: Tip) -> float:
        return _A_STEP_OF_EFFORT * self._trials.measure.margin * (1 + tip.effort)

    def _shortlist(self, tips: Tips, games: float) -> list[tuple[Tip, Tips]]:
        """Each addition with the list that it makes. The surveys take turns to name one."""
        rankings = [
            self._ranked(tips, self._survey.gains(tips, self._trials.next_seed(), n, by_learned))
            for by_learned, n in ((by, max(int(share * games), 8)) for by, share in _SURVEYS)
        ]
        found: dict[Tips, Tip] = {}
        for _ in range(_HEATS[0][0]):
            for tip, longer in filter(None, (next(ranking, None) for ranking in rankings)):
                found.setdefault(longer, tip)
        return [(tip, longer) for longer, tip in found.items()][: _HEATS[0][0]]

    def _ranked(self, tips: Tips, gains: Array) -> Iterator[tuple[Tip, Tips]]:
        """From the greatest gain down: each trait's best use, and then its second best."""
        # A wild leaves the rest of a hand as it is, so up there these would just mean "lay a wild".
        guard = tips.index(KEEP_WILDS) + 1 if KEEP_WILDS in tips else 0
        gains[:guard, [tip.trait.about == HAND for tip in self._additions]] = 0
        gains[:, :, 1:] *= 0.9  # A condition must earn its place.
        best, places = gains.max(axis=0), len(gains) - 1 - gains[::-1].argmax(axis=0)
        uses = np.zeros(len(self._additions))
        while (weighed := best * 0.4 ** uses[:, None]).max() > 0:
            n, condition = np.unravel_index(weighed.argmax(), best.shape)
            addition, place = self._additions[n], places[n, condition]
            tip, best[n, condition] = (
                Tip(addition.end, addition.name, self._conditions[condition]),
                0,
            )
            if tip not in self._beaten:
                uses[n] += 1
                before, after = tips[:place], tuple(each for each in tips[place:] if each != tip)
                yield tip, (*before, tip, *after)

    def _race(self, tips: Tips, entries: list[tuple[Tip, Tips]], games: float) -> Tips:
        """The winner of three heats, if it does better than the list as it is."""
        totals, played = np.zeros(len(entries)), 0
        handicaps, left = np.array([self._handicap(tip) for tip, _ in entries]), range(len(entries))
        for runners, share in _HEATS if entries else ():
            left, heat = left[:runners], max(int(share * games), 8)
            leads = self._trials.leads(
                self._trials.play([tips, *(entries[n][1] for n in left)], heat)
            )
            totals[left] -= leads["value"].to_numpy() * heat
            played += heat
            left = sorted(left, key=lambda n: handicaps[n] - totals[n] / played)
            self._beaten |= {entries[n][0] for n in left if totals[n] < 0}
        if not entries or totals[left[0]] / played <= handicaps[left[0]]:
            self._beaten |= {tip for tip, _ in entries}
            return tips
        return entries[left[0]][1]

    def _pruned(self, tips: Tips, room: int, games: float) -> Tips:
        """Drop the tip that is worth least, while the list is too long or that one is no help."""
        while tips:
            result = self._trials.play([tips, *without_each(tips)], max(int(games / 2), 8))
            worths = self._trials.leads(result)["value"].to_numpy() - [*map(self._handicap, tips)]
            if len(tips) <= room and worths.min() > 0:
                break
            tips = without_each(tips)[worths.argmin()]
            if len(tips) <= room and np.sum(worths <= 0) <= 1:
                break
        return tips


def rounds_for(most: int) -> int:
    return most + min(most, _SPARE_ROUNDS)
