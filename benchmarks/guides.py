"""How fast strategy files play, and how good guides are under rules of every kind."""

import numpy as np

import cardsim
from benchmarks.earlier import ROOT
from benchmarks.speed import simulating
from benchmarks.timing import figure, goal, one_core, rates
from cardsim.agents.tips.strategy import Strategy
from cardsim.agents.tips.tip import KEEP_WILDS, Tip, read_condition
from cardsim.rules.loading import PRESETS
from cardsim.runs.playing.trials import stalls
from cardsim.training.random_rules import random_rules

SEED, RANDOM_SETS = 2601, 20
GAMES, GAMES_TO_TEST = 20_000, 40_000
"""The first is about a fifth of a guide's usual size, so that all of these take some minutes."""
_TEN_TIPS = (
    Tip("most", "draws", read_condition("next_cards <= 2")),
    KEEP_WILDS,
    Tip("most", "again_with_card"),
    Tip("most", "can_follow"),
    Tip("least", "next_chances", read_condition("own_cards >= 3")),
    Tip("least", "face_kept"),
    Tip("most", "suits_held"),
    Tip("least", "unanswered"),
    Tip("most", "suit_kept"),
    Tip("most", "points"),
)
_GOALS = {"crazy-eights-2": 62.2, "last-card-2": 61, "uno-official-2": 62, "uno-official-4": 28.5}


def tips(_: str | None) -> None:
    agents = {"random": "random", "one tip": Strategy("one", [KEEP_WILDS])}
    agents |= {"ten tips": Strategy("ten", _TEN_TIPS)}
    with one_core():
        rate = rates({name: simulating(agent, "random") for name, agent in agents.items()})
    for name, value in rate.items():
        figure(name, value, "games/s")
    goal("one tip over random", rate["one tip"] / rate["random"], least=0.5)
    goal("ten tips over random", rate["ten tips"] / rate["random"], least=0.25)


def shipped(_: str | None) -> None:
    for path in sorted((ROOT / "agents" / "guides").glob("*.toml")):
        game, _, players = path.stem.rpartition("-")
        study = {"game": game, "players": int(players), "panel": ["save-the-eight"]}
        result = cardsim.run(
            study | {"agents": [path, "heuristic", "learned"]}, games=400_000, seed=SEED
        )
        rows = result.standings.set_index("agent")
        for agent in (path.stem, "heuristic", "learned"):
            row = 100 * rows.loc[agent, ["win_rate", "high"]]
            figure(agent, row["win_rate"], f"+/- {row['high'] - row['win_rate']:.2f}")
        if path.stem in _GOALS:
            goal(
                "  the guide's win rate", 100 * rows["win_rate"][path.stem], least=_GOALS[path.stem]
            )


def guides(_: str | None) -> None:
    others = [name for name in PRESETS if f"{name}-2" not in _GOALS]
    tables = [(cardsim.load_rules(name), (2, 4)[n % 2]) for n, name in enumerate(others)]
    random, baseline = np.random.default_rng(SEED), cardsim.load_agent("save-the-eight")
    while len(tables) < len(others) + RANDOM_SETS:
        players = (2, 4, 2, 3)[len(tables) % 4]
        rules = random_rules(random, players).change(target=None, hands=None)
        is_a_preset = rules == cardsim.load_rules(rules.name).change(max_players=20)
        if not is_a_preset and not stalls([baseline, baseline], rules, players):
            tables.append((rules, players))
    worse = dict.fromkeys(["save-the-eight", "heuristic"], 0)
    for rules, players in tables:
        guide = cardsim.guide(rules, players=players, games=GAMES, seed=SEED, progress=False)
        test = {"game": rules, "players": players, "games": GAMES_TO_TEST, "seed": SEED + 1}
        results = [cardsim.compare(guide.agent, other, against=baseline, **test) for other in worse]
        leads = " and ".join(f"{100 * result.difference:+.1f}" for result in results)
        print(f"  {rules.name}, {players} players, {len(guide.tips)} tips: {leads}", flush=True)
        for other, result in zip(worse, results, strict=True):
            worse[other] += result.verdict == "worse"
    goal("tables at which it is shown worse than save-the-eight", worse["save-the-eight"], most=0)
    goal("the same for heuristic", worse["heuristic"], most=2)
