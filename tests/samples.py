"""Small results for the tests of charts and pages, each played once."""

import functools

import cardsim

MARKUP = "<script>alert(1)</script> $x^$ <b>&amp;"
QUICK = ["random", "greedy", "save-the-eight", "heuristic"]
TWELVE = QUICK + [
    f"heuristic(hold_wilds={wilds}, suit_length={length}, cards_seen=0.25)"
    for wilds in (-5, 0, 5, 30)
    for length in (0.1, 3)
]


@cardsim.agent(name=MARKUP)
def marked_up(view):
    """Plays <i>any</i> card."""
    return view.rng.choice(view.playable)


def _study(**keys):
    return cardsim.run({"games": 200, "seed": 1} | keys)


_MAKERS = {
    "two": lambda: cardsim.compare("save-the-eight", "random", games=2000, seed=1),
    "four": lambda: cardsim.tournament(games=1000, seed=1),
    "twelve": lambda: cardsim.tournament(TWELVE, game="last-card", players=4, games=1000, seed=1),
    "matches": lambda: cardsim.simulate(QUICK[:3], rules={"target": 100}, games=100, seed=1),
    "one game": lambda: cardsim.simulate(QUICK[:2], game="last-card", games=1, seed=1),
    "no winner": lambda: cardsim.tournament(rules={"max_turns": 1}, games=10, seed=1),
    "markup": lambda: cardsim.tournament(marked_up, *QUICK[:2], games=20, seed=1, workers=1),
    "grid": lambda: _study(agents=QUICK[2:], sweep={"hand_size": [3, 5, 7], "players": [2, 3]}),
    "tables": lambda: _study(mode="compare", agents=["heuristic", "random"], players=[2, 3, 4]),
    "rules": lambda: _study(
        title=MARKUP,
        game="last-card",
        mode="compare",
        agents=["heuristic", "random"],
        sweep={"rules": [{}, {"stacking": True}, {"draw_limit": 1, "max_turns": 30}]},
    ),
}


@functools.cache
def sample(name):
    return _MAKERS[name]()
