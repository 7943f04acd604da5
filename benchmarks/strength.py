"""How `learned` does under house rules, and under random rules that it was not trained on."""

import tomllib

import numpy as np

import cardsim
from benchmarks.earlier import ROOT
from benchmarks.timing import figure, goal
from cardsim.rules.loading import PRESETS
from cardsim.training.random_rules import random_rules

SETS, GAMES, SEED = 100, 4000, 2006


def unseen_rules(program: str | None) -> None:
    random, edges, shares = np.random.default_rng(SEED), [], []
    while len(edges) < SETS:
        players = (2, 4, 2, 3)[len(edges) % 4]
        rules = random_rules(random, players).change(target=None, hands=None)
        preset = cardsim.load_rules(rules.name)
        if rules.deck == preset.deck:  # Training meets presets with few changes again and again.
            continue
        options = {"game": rules, "players": players, "games": GAMES, "seed": SEED}
        result = cardsim.compare("learned", "heuristic", **options)
        edges.append(result.standings.set_index("agent").loc["learned", ["edge", "edge_high"]])
        shares += [result.pairs["share"][0]] * (players == 2)
    lowest = min(edges, key=lambda edge: edge["edge"])
    goal("the lowest edge, in points", 100 * lowest["edge"], least=-1)
    figure("the upper end of its interval", 100 * lowest["edge_high"])
    figure(
        "sets in which it is shown to be below its share", sum(e["edge_high"] < 0 for e in edges)
    )
    goal("its mean share of the won games with two players, in %", 100 * np.mean(shares), least=56)
    figure("the half-width of that mean's interval", 196 * np.std(shares) / len(shares) ** 0.5)


def house_rules(program: str | None) -> None:
    lows = []
    for name in ("house-rules", "house-rules-last-card"):
        study = tomllib.loads((ROOT / "experiments" / f"{name}.toml").read_text("utf-8"))
        study["sweep"] |= {"players": [2, 4]}
        for rival in ("heuristic", "save-the-eight"):
            found = cardsim.run(
                study | {"agents": ["learned"], "panel": [rival]}, games=8000, seed=SEED
            )
            lows += [
                (row.edge_low, name, row.rules, row.players, rival)
                for row in found.standings.query("agent == 'learned'").itertuples()
            ]
    goal("the lowest end of an edge's interval, in points", 100 * min(lows)[0], least=0)
    print("  at", *min(lows)[1:], f"({sum(low[0] <= 0 for low in lows)} of {len(lows)} reach 0)")
    for players, most in ((2, 1), (5, 3)):
        tables = (
            cardsim.simulate(["learned"] * players, game=g, games=2000, seed=SEED) for g in PRESETS
        )
        capped = max(table.outcomes["capped"] / table.games for table in tables)
        goal(
            f"the most games capped against itself, {players} players, in %",
            100 * capped,
            most=most,
        )
