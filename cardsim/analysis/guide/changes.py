"""The changes to a list of tips that a survey finds most promising."""

import itertools
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from cardsim.agents.tips.tip import KEEP_WILDS, Tip, plain_tips, read_condition
from cardsim.analysis.guide.racing import Races, Tips, without_each
from cardsim.analysis.guide.survey import PositionSurvey
from cardsim.engine.native.records import Array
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
        self._conditions = [(), *map(read_condition, texts)]
        self._survey = PositionSurvey(trials, self._additions, self._conditions)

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
        gains = self._survey.gains(tips, games, by_learned)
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
