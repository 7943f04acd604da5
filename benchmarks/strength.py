"""How `learned` does under house rules, and under random rules that it was not trained on."""

import tomllib
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

import cardsim
from benchmarks.earlier import ROOT
from benchmarks.timing import figure, goal
from cardsim.migrations.networks import RELEASED_WEIGHTS
from cardsim.rules.loading import PRESETS
from cardsim.training.random_rules import random_rules

SETS, GAMES, SEED = 200, 1000, 2006
_NEW_RULES = {
    "falls_on": ("uno", {"deck": {"0": {"draw": 2, "falls_on": "chosen"}}}),
    "discards_suit": ("uno", {"deck": {"0": {"discards_suit": True}}}),
    "multiplies": ("crazy-eights", {"deck": {"J": {"multiplies": 2}}, "target": 100}),
    "answers_in_suit": ("uno", {"deck": {"+2": {"answers": "+2, +4", "answers_in_suit": True}}}),
    "hand_limit": ("uno", {"hand_limit": 12}),
    "runs": ("crazy-eights", {"runs": True}),
    "jump_in": ("uno", {"jump_in": True}),
    "partners": ("uno", {"partners": True}),
    "makao": ("makao", {}),
}


def _edge(agent: str, rival: str, **options: Any) -> pd.Series:
    result = cardsim.compare(agent, rival, seed=SEED, progress=False, **options)
    return 100 * result.standings.set_index("agent").loc[agent, ["edge", "edge_low", "edge_high"]]


def unseen_rules(program: str | None) -> None:
    random, edges = np.random.default_rng(SEED), defaultdict(list)
    while len(edges["learned"]) < SETS:
        players = (2, 4, 2, 3)[len(edges["learned"]) % 4]
        rules = random_rules(random, players).change(target=None, hands=None)
        if rules.deck == cardsim.load_rules(rules.name).deck:
            continue  # Training meets presets with few changes again and again.
        for agent in ("learned", "heuristic"):
            edges[agent].append(_edge(agent, "random", game=rules, players=players, games=GAMES))
    for agent, found in edges.items():
        table = pd.DataFrame(found)
        figure(f"{agent} against random: its mean edge, in points", table["edge"].mean())
        figure("  its lowest", table["edge"].min())
        goal("  sets in which it is shown below its share", sum(table["edge_high"] < 0), most=0)


def new_rules(program: str | None) -> None:
    for name, (game, rules) in _NEW_RULES.items():
        for players in (4,) if "partners" in rules else (2, 4):
            edge = _edge("learned", "heuristic", game=game, rules=rules, players=players)
            goal(f"{name}, {players} players: its edge's low end", edge["edge_low"], least=0)


def earlier_weights(program: str | None) -> None:
    tables = {"crazy-eights": "crazy-eights", "last-card": "last-card", "uno-official": "family"}
    for game, name in tables.items():
        earlier = cardsim.load_agent("learned", weights=RELEASED_WEIGHTS / f"{name}-0.3.json")
        edge = _edge("learned", earlier(name="earlier"), game=game, games=400_000)
        goal(f"{game}: its win rate against release 0.3's", 50 + edge["edge"], least=49.7)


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
