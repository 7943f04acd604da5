"""A position for each tip, in which that tip decides and a reader can see why."""

import numpy as np

from cardsim.agents.tips.strategy import Strategy
from cardsim.agents.tips.trial import traced_decisions
from cardsim.coaching.guide.gains import Races, Tips
from cardsim.coaching.positions import known_of_rivals
from cardsim.coaching.reasons import tips_reason
from cardsim.coaching.rollouts import MovePlan
from cardsim.engine.native.records import Array
from cardsim.engine.sets import lowest
from cardsim.engine.state import CARDS, PLAY
from cardsim.games.trait_declarations import CARD, DECLINING
from cardsim.games.view import View, view_of_record
from cardsim.rules.cards import spell
from cardsim.rules.positions import BAD, GOOD, Mark, Position


def examples_for(trials: Races, tips: Tips) -> list[Position | None]:
    """None stands for a tip that decided nothing in these games."""
    players = Strategy("tips", tips), trials.compiled_rival
    records, traces = traced_decisions(*players, trials.context, trials.next_seed())
    examples: list[Position | None] = []
    for n, tip in enumerate(tips):
        chosen, shown = traces[:, -1], -1 if tip.trait.about == DECLINING else CARDS
        passed_over: Array = traces[:, n] & ~traces[:, n + 1] & shown
        decides = (np.bitwise_count(chosen) == 1) & (traces[:, n + 1] & CARDS == chosen & CARDS)
        if not len(rows := np.flatnonzero(decides & (passed_over != 0))):
            examples.append(None)
            continue
        wilds = trials.context.tables.wilds
        row = rows[np.argmin(_difficulty(records[rows], traces[rows], tips[: n + 1], wilds))]
        options = lowest(int(chosen[row])), lowest(int(passed_over[row]))
        examples.append(
            _example(view_of_record(trials.context, records[row]), tips[: n + 1], *options)
        )
    return examples


def _difficulty(records: Array, traces: Array, tips: Tips, wilds: int) -> Array:
    """A hand of about four, early in a game, with two cards to choose from, is easiest to read.

    No earlier tip should have a say, and what is known of a rival should hold for its whole hand.
    """
    hand_sizes = records["sizes"][np.arange(len(records)), records["seat"]]
    moves, is_play = traces[:, 0] & CARDS, records["phase"] == PLAY
    has_an_earlier_say = moves != traces[:, len(tips) - 1] & CARDS
    hides_a_suit = is_play & (moves & wilds != 0) & (CARD < tips[-1].trait.about < DECLINING)
    clues = records["clue_sizes"]
    is_partly_known = ((clues > 0) & (clues < records["sizes"][:, :, None])).any(axis=(1, 2))
    shape = abs(hand_sizes - 4) + np.bitwise_count(moves) + 2 * (hand_sizes <= 2)
    hurdles = 8 * hides_a_suit + 8 * has_an_earlier_say + 4 * is_partly_known + 4 * ~is_play
    return np.asarray(shape + records["pile_size"] / 3 + records["turns"] / 8 + hurdles)


def _example(view: View, tips: Tips, chosen: int, passed_over: int) -> Position:
    """It is for the last of these tips, and shows what any of them needs."""
    good, bad = (view._context.name_of(view._get("phase"), each) for each in (chosen, passed_over))
    notes = [known_of_rivals(view), *view._situation()]
    if any(tip.trait.needs_counting for tip in tips):
        notes[0] += f" Under the top card: {spell(view.discards) or 'nothing'}."
    notes += tips_reason(tips[-1], view, MovePlan(chosen), MovePlan(passed_over))
    return view._position([Mark(good, "yes", GOOD), Mark(bad, "no", BAD)], notes)
