"""Trains all the weights of `learned`, from nothing: python experiments/train_learned.py FOLDER

It takes about three hours of one core, and the same command resumes. Name some steps after
the folder to run only those. A step whose name ends in a number only leads to another. Each other
step's weights.json is shipped under the step's name, in cardsim/agents/builtin/network/trained.
Afterwards, see with `make bench ONLY=hands` whether the model of hands must be trained again.
"""

import os
import sys
from pathlib import Path

import cardsim
from cardsim.agents.builtin.network.layers import INPUTS

# An input was left out if an earlier network's moves hardly changed when it was replaced by what
# the other inputs predict of it.
FOR_CRAZY_EIGHTS = """
    bias heads_up table_size my_few i_have_two next_few next_has_one next_has_two second_few
    last_few stock_few pile next_wilds other_wilds naming late next_known next_has_named
    i_have_three
    is_wild in_suit none_in_suit one_in_suit longest suits_held lone_suits wilds isolated paired
    next_fit_share next_stuck drawable answered drawn_answered unseen_face next_lacks second_lacks
    last_lacks same_suit next_named next_named_spent next_avoided next_left next_chose stuck_after
    stuck_after_draw entries_here next_entries_here dead_ends longest_other entry_to_longest
""".split()  # noqa: SIM905
LEFT_OUT_OF_THE_FAMILY = (
    "next_face", "next_no_fit", "next_fits", "covered", "unseen_in_suit", "next_twin",
    "next_length", "entry_by_draw", "longest_other", "entry_to_longest",
)  # fmt: skip


def weights_of(step: str) -> Path:
    return Path(step, "weights.json")


UNO = cardsim.load_rules("uno-official").model_dump()
MAKAO = cardsim.load_rules("makao", max_players=6).model_dump()
SLIGHT_CHANGES = (
    {"hand_size": 7}, {"hand_size": 7, "refill": "when-needed"}, {"decks": 2},
    {"wild_keeps_rank": True, "pass_on_empty_stock": True},
)  # fmt: skip
STEPS = {
    "crazy-eights-1": {
        "variants": [*[{}] * 16, *SLIGHT_CHANGES],
        "players": [2, 2, 2, 2, 3, 2, 2, 2, 4, 2, 2, 2, 2, 2, 2, 2, 5],
        "rivals": ["save-the-eight", "heuristic"],
        "inputs": FOR_CRAZY_EIGHTS,
        "widths": (64, 32),
        "games": 20_000_000,
    },
    "crazy-eights-2": {
        "variants": [*[{}] * 36, *SLIGHT_CHANGES],
        "players": [*[2] * 10, 3, *[2] * 10, 4, *[2] * 10, 5],
        "rivals": [
            *[f"learned(weights={str(weights_of('crazy-eights-1'))!r})"] * 3,
            "save-the-eight",
        ],
        "start": weights_of("crazy-eights-1"),
        "games": 12_000_000,
    },
    "crazy-eights": {
        "variants": [*[{}] * 60, *SLIGHT_CHANGES],
        "players": [*[2] * 16, 3, *[2] * 16, 4, *[2] * 16, 5],
        "rivals": [f"learned(weights={str(weights_of('crazy-eights-2'))!r})"],
        "start": weights_of("crazy-eights-2"),
        "games": 12_000_000,
    },
    "family-1": {
        "game": "last-card",
        "variants": [{}, {}, UNO, *["random"] * 5],
        "players": [2, 2, 4, 2, 3, 2, 4, 2, 2, 4, 2, 2, 6],
        "rivals": ["heuristic", "save-the-eight", "heuristic", "save-the-eight", "random"],
        "inputs": [name for name in INPUTS if name.rstrip("_123") not in LEFT_OUT_OF_THE_FAMILY],
        "games": 9_000_000,
    },
    "family": {
        "game": "last-card",
        "variants": [{}, {}, {}, UNO, MAKAO, *["random"] * 4],
        "players": [2, 2, 4, 2, 3, 2, 4, 2, 2, 4, 2, 2, 6],
        "rivals": ["heuristic", "heuristic", "save-the-eight"],
        "start": weights_of("family-1"),
        "games": 4_000_000,
    },
    "places": {
        "rules": {"play_on": True},
        "variants": [{}, *["random"] * 3],
        "players": [4, 3, 4, 5, 4, 2, 4, 5],
        "rivals": ["heuristic", "save-the-eight"],
        "start": weights_of("family-1"),
        "games": 600_000,
    },
    "penalty-1": {
        "game": "uno-official",
        "rules": {"scoring": "penalty", "target": 250},
        "variants": [{}, {"target": 100}, "random", "random"],
        "players": [4, 2, 4, 3, 2, 4, 2, 6],
        "rivals": ["greedy", "heuristic", "save-the-eight"],
        "start": weights_of("family-1"),
        "games": 500_000,
    },
    "own-points-1": {
        "game": "uno-official",
        "rules": {"scoring": "penalty", "target": 100},
        "objective": "points",
        "variants": [{}, {}, "random"],
        "players": [4, 4, 2, 4, 3],
        "rivals": ["heuristic", "greedy"],
        "start": weights_of("penalty-1"),
        "games": 250_000,
    },
    "penalty": {
        "game": "uno-official",
        "rules": {"scoring": "penalty", "target": 100},
        "variants": [{}, {}, {"target": 250}, "random"],
        "players": [2, 2, 3, 2, 2, 4],
        "rivals": ["heuristic", "greedy", "heuristic", "save-the-eight"],
        "start": weights_of("penalty-1"),
        "games": 900_000,
    },
    "own-points": {
        "game": "uno-official",
        "rules": {"scoring": "penalty", "target": 100},
        "objective": "points",
        "variants": [{}, {}, {}, "random"],
        "players": [4, 4, 4, 5],
        "rivals": ["heuristic", "heuristic", "greedy"],
        "start": weights_of("own-points-1"),
        "games": 700_000,
    },
}

if __name__ == "__main__":
    os.makedirs(sys.argv[1], exist_ok=True)
    os.chdir(sys.argv[1])  # weights name their rivals' files, and should not name this folder
    for step in sys.argv[2:] or STEPS:
        print(step, cardsim.train(**STEPS[step], seed=1, out=step, workers=1))
