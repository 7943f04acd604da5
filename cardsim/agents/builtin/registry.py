"""Every built-in agent. The baselines' definitions are fixed, so that studies can be compared."""

from dataclasses import dataclass

from cardsim.agents.builtin import heuristic, search
from cardsim.agents.builtin.agent import BuiltIn, Trained
from cardsim.agents.builtin.network import layers
from cardsim.agents.interface import Agent, any_option
from cardsim.engine.decisions import BY_PHASE
from cardsim.engine.loop import Player
from cardsim.engine.native.jit import kernel
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sets import choose, lowest, only, pick, playable, rest
from cardsim.engine.state import DEMAND, GIVE, PLAY, SUIT, ViewRecord


@kernel
def dearest_card(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    cards, dearest, most = playable(view), 0, -1
    while cards:
        card, cards = lowest(cards), rest(cards)
        points = rules.points[card]
        dearest = (0 if points > most else dearest) | (only(card) if points >= most else 0)
        most = max(most, points)
    return pick(view, dearest)


@kernel
def plain_card_first(view: ViewRecord, rules: RuleTables, me: Player) -> int:
    plain = playable(view) & ~rules.wilds
    return pick(view, choose(plain, plain, playable(view)))


QUICK = ("random", "greedy", "save-the-eight", "heuristic")
"""The agents of a tournament that names none."""

_ALL_BUT_GIFTS = BY_PHASE.keys() - {GIVE}

LEARNED = Trained(
    "learned",
    "Scores each move with a small neural network, under any rules.",
    dict.fromkeys(_ALL_BUT_GIFTS, layers.best_option),
    {"weights": ""},
)

# With `prefers`, the loop makes the same random choice of a card itself, and saves the call.
BUILT_IN: dict[str, Agent] = {
    agent.name: agent
    for agent in (
        BuiltIn(
            "random",
            "Plays any playable card, and names any suit.",
            dict.fromkeys(_ALL_BUT_GIFTS, any_option),
            reads_clues=False,
            prefers=lambda rules: rules.deck,
        ),
        BuiltIn(
            "greedy",
            "Plays the card worth most points, so wilds first, and names its longest suit.",
            {PLAY: dearest_card},
            reads_clues=False,
        ),
        BuiltIn(
            "save-the-eight",
            "Plays a wild only when it has nothing else, and names its longest suit.",
            {PLAY: plain_card_first},
            reads_clues=False,
            prefers=lambda rules: rules.deck & ~rules.wilds,
        ),
        BuiltIn(
            "heuristic",
            "Scores each move by suit length, cards seen, rivals' draws and hand sizes, and wilds.",
            dict.fromkeys((PLAY, SUIT, DEMAND), heuristic.best_score),
            heuristic.WEIGHTS,
        ),
        LEARNED,
        Trained(
            "search",
            "Imagines the hidden cards, and improves on `learned` by playing them out. Slow.",
            dict.fromkeys(_ALL_BUT_GIFTS, search.best_by_search),
            search.DEFAULTS | {"weights": ""},
        ),
    )
}


@dataclass(frozen=True)
class BuiltInOrigin:
    """Lets another process find a built-in agent by its name."""

    name: str

    def load(self) -> Agent:
        return BUILT_IN[self.name]

    def __str__(self) -> str:
        return self.name


for _name, _agent in BUILT_IN.items():
    _agent._origin = BuiltInOrigin(_name)
