"""Training a network: the settings, the rounds and the learning curve."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from cardsim import api
from cardsim.agents.builtin.network.layers import INPUTS, SECOND, WIDE, Network
from cardsim.agents.builtin.network.weights import Weights
from cardsim.agents.builtin.registry import BUILT_IN, LEARNED
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike, listed, load_agent
from cardsim.agents.repeating import NotRepeating
from cardsim.agents.seating import Roster
from cardsim.engine.native.records import Array
from cardsim.engine.rng import settle_seed
from cardsim.games.context import GameContext
from cardsim.results.base import Part, Shown, as_csv, sentences
from cardsim.rules import GameLike, Rules, rules_for
from cardsim.rules.measures import MEASURES, shared_measure
from cardsim.rules.model import check_table
from cardsim.runs.planning.plan import MAX_GAMES
from cardsim.runs.planning.request import CellRequest, Request, RunOptions, count_workers
from cardsim.runs.playing.trials import refuse_stalling, stalls
from cardsim.runs.run import Run
from cardsim.runs.storing.copies import with_stored_weights
from cardsim.runs.storing.folder import RunFolder
from cardsim.support.errors import CardsimError, located, whole_number
from cardsim.support.files import claim_folder, unless_in_use, user_path, write_whole
from cardsim.support.notices import progress_bar
from cardsim.support.text import figure, interval
from cardsim.training import checkpoint
from cardsim.training.trainer import (
    GAMES_A_ROUND,
    Adam,
    TrainingSetup,
    TrainingState,
    first_weights,
    train_round,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RIVALS = ("heuristic", "save-the-eight", "random")
_RATE, _RATE_FROM_TRAINED = 3e-3, 1e-3
_POINTS_ON_CURVE = 16
_GAMES_A_POINT = 10_000
_GAMES_A_RIVAL = 400
_CHECKPOINT_SECONDS = 5.0


@dataclass(frozen=True, repr=False)
class Training(Shown):
    """What `train` made."""

    agent: Agent
    curve: pd.DataFrame
    """The objective against `rival` as training went on, on deals that it didn't train on."""
    rival: str
    objective: str
    games: int
    seed: int
    weights: Path | None
    """The file that names the agent from now on, if there was an output folder."""

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the learning curve."""
        from cardsim import charts
        from cardsim.results.plots import axis_label

        sizes = self.curve.groupby("players")
        lines = {f"{players} players": part.set_index("games") for players, part in sizes}
        label = (
            f"{axis_label(MEASURES[self.objective], 'game')} against {charts.shorten(self.rival)}"
        )
        return charts.bands(
            lines, "Games trained on", label, percent=self.objective == "wins", ax=ax
        )

    def _summary(self) -> dict[str, Any]:
        weights = self.weights and self.weights.as_posix()
        about = {key: getattr(self, key) for key in ("games", "seed", "objective", "rival")}
        return about | {"weights": weights, "curve": self.curve}

    def _parts(self) -> Iterator[Part]:
        lines = [f"Trained on {self.games:,} games, seed {self.seed}. Against {self.rival}:"]
        is_rate, name = MEASURES[self.objective].is_rate, MEASURES[self.objective].label
        for row in self.curve.groupby("players").tail(1).to_dict("records"):
            lines.append(
                f"  {row['players']} players: {name} {figure(row['value'], is_rate)} "
                f"{interval(row['low'], row['high'], is_rate)}"
            )
        yield sentences([*lines, f"Enter it as: {self.weights}" if self.weights else ""])


def train(
    game: GameLike = "crazy-eights",
    players: int | Sequence[int] = 2,
    *,
    rules: Mapping[str, Any] | None = None,
    variants: Sequence[Mapping[str, Any] | str] = (),
    objective: str | None = None,
    games: int = 1_000_000,
    rivals: Sequence[AgentLike] = RIVALS,
    self_play: bool = True,
    start: AgentLike | None = None,
    inputs: Sequence[str] | None = None,
    widths: Sequence[int] | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Training:
    """Train a network against `rivals` and, with `self_play`, itself and its earlier versions.

    Several table sizes are taken in turn, so one that is listed twice gets twice the games.
    Each table draws its rules from `variants`, which are changes to the rules, or "random" for any
    rules and deck of the family. `start` is a trained agent to go on from. Otherwise the network
    has these `inputs` of the catalogue, and two layers of these `widths`. With `out`, the same
    call resumes.
    """
    played = rules_for(game, rules)
    sizes = [
        check_table(played, n) for n in (players if isinstance(players, Sequence) else [players])
    ]
    changes: list[Any] = listed([variants])
    varied = [None if each == "random" else rules_for(played, each) for each in changes]
    opponents = [load_agent(rival) for rival in listed([rivals])]
    if not sizes or not opponents:
        raise CardsimError("Training needs at least one table size and one rival.")
    for size in set(sizes):
        Roster(GameContext(played, size), opponents)
    first = None if start is None else load_agent(start)
    if first is not None and not isinstance(first, type(LEARNED)):
        raise CardsimError(f"{first.name} has no weights. Start from learned, or a weights file.")
    origin = first.weights_for(played, sizes[0]) if first else None
    network = _network(origin, inputs, widths)

    folder = None if out is None else user_path(out)
    stored = checkpoint.load(folder) if folder else None
    started_from = origin and origin.checksum
    if folder and stored:
        opponents = _as_stored(opponents, played, sizes[0], RunFolder(folder / "rivals"))
        if first is LEARNED:  # It may have improved since.
            started_from = stored[0].get("start") or started_from
    else:
        for rival in opponents:
            refuse_stalling([BUILT_IN["heuristic"], rival], played, sizes[0])
        if first:
            with located(f"Training can't start from {first.name}"):
                refuse_stalling([first, first], played, sizes[0])
    setup = TrainingSetup(
        rules=played,
        players=sizes,
        objective=shared_measure(objective, [played, *filter(None, varied)]),
        rivals=opponents,
        self_play=self_play,
        seed=settle_seed(stored[0].get("seed") if stored and seed is None else seed),
        rounds=-(-whole_number("games", games, 1, MAX_GAMES) // GAMES_A_ROUND),
        rate=_RATE_FROM_TRAINED if origin else _RATE,
        variants=varied,
    )
    settings = {
        "rules": played.model_dump(mode="json"),
        "variants": [
            each and each.model_dump(mode="json", exclude_defaults=True) for each in varied
        ],
        "players": sizes,
        "objective": setup.objective.name,
        "rivals": [rival.name for rival in opponents],
        "self_play": self_play,
        "start": started_from,
        "seed": setup.seed,
    }
    # Python agents hold the GIL, and a module's own state isn't safe across threads.
    threads = count_workers(workers) if all(r._is_compiled for r in opponents) else 1
    with claim_folder(folder, checkpoint.NAME) if folder else contextlib.nullcontext():
        if folder and stored:
            checkpoint.check_same(folder, stored[0], settings)
            if (inputs or widths) and stored[1].network != network:
                raise CardsimError(f"{folder} holds a network of another shape. Use another --out.")
            _check_rivals(setup, folder)
            _, state, curve = stored
        else:
            random = np.random.default_rng(setup.seed)
            weights = origin.values.copy() if origin else first_weights(network.shape, random)
            state = TrainingState(network, weights, Adam.starting_at(weights))
            curve = _measure(setup, state, workers)
        curve = _run(setup, state, curve, folder, settings, threads, progress)
        return _finish(setup, state, curve, folder)


def _network(
    origin: Weights | None, inputs: Sequence[str] | None, widths: Sequence[int] | None
) -> Network:
    if origin and (inputs or widths):
        raise CardsimError("A network that training starts from has its own inputs and widths.")
    if widths and len(widths) != 2:
        raise CardsimError(f"widths are those of two layers, such as {WIDE},{SECOND}.")
    names = tuple(inputs or INPUTS)
    return origin.network if origin else Network(names, *widths or ()).checked()


def _run(
    setup: TrainingSetup,
    state: TrainingState,
    curve: pd.DataFrame,
    folder: Path | None,
    settings: dict[str, Any],
    workers: int,
    progress: bool | None,
) -> pd.DataFrame:
    marks = {round(setup.rounds * (n / _POINTS_ON_CURVE) ** 2) for n in range(_POINTS_ON_CURVE + 1)}
    total, done = setup.rounds * GAMES_A_ROUND, state.rounds * GAMES_A_ROUND
    saved_at = -np.inf
    with contextlib.ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        bar = stack.enter_context(progress_bar(total, "game", progress, done))
        threads = ThreadPoolExecutor(workers)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)  # Ctrl-C waits for none.
        while state.rounds < setup.rounds:
            train_round(setup, state, threads)
            bar.update(GAMES_A_ROUND)
            if state.rounds in marks:
                point = _measure(setup, state, workers)
                curve = pd.concat([curve, point], ignore_index=True)
                bar.set_postfix_str(f"{setup.objective.name} {point['value'].iloc[0]:.3f}")
            due = time.monotonic() - saved_at > _CHECKPOINT_SECONDS
            if folder and (due or state.rounds == setup.rounds):
                with unless_in_use("Training goes on without this checkpoint."):
                    checkpoint.save(folder, settings, state, curve)
                if state.rounds == 1:
                    _check_rivals(setup, folder)
                saved_at = time.monotonic()
    return curve.astype({"games": int, "players": int})


def _as_stored(rivals: list[Agent], rules: Rules, players: int, folder: RunFolder) -> list[Agent]:
    """The rivals, with the weights that they had when training began."""
    manifest, found = folder.manifest(), list(rivals)
    for n, entrant in enumerate(manifest.plan.cells[0].entrants[: len(rivals)] if manifest else ()):
        seated = rivals[n]._at_table(rules, players)
        if (earlier := with_stored_weights(seated, entrant, folder)) is not seated:
            found[n] = earlier
    return found


def _check_rivals(setup: TrainingSetup, folder: Path) -> None:
    """Store a short run of the rivals, or take it up again, which refuses any that has changed."""
    cell = CellRequest("compare", setup.rules, setup.players[0], setup.rivals, panel=["random"])
    options = RunOptions(
        _GAMES_A_RIVAL, setup.seed, out=folder / "rivals", workers=1, progress=False
    )
    with contextlib.suppress(NotRepeating):  # Such a rival is known by its code and data alone.
        Run(Request([cell], options), lambda records, folder: None).carry_out()


def _measure(setup: TrainingSetup, state: TrainingState, workers: int | None) -> pd.DataFrame:
    """A point of the learning curve for each table size."""
    agent, rows = LEARNED.with_weights(state.frozen(setup), "trained"), []
    games = min(_GAMES_A_POINT, setup.rounds * GAMES_A_ROUND // 10)
    for players in sorted(set(setup.players)):
        if stalls([agent, setup.rivals[0]], setup.rules, players):
            message = (
                "After %s games, most games with %d players are capped, so there is no figure."
            )
            logging.getLogger("cardsim").warning(
                message, f"{state.rounds * GAMES_A_ROUND:,}", players
            )
            rows.append([state.rounds * GAMES_A_ROUND, players, np.nan, np.nan, np.nan])
            continue
        result = api.compare(
            agent,
            setup.rivals[0],
            game=setup.rules,
            players=players,
            games=games,
            seed=setup.seed,
            workers=workers,
            progress=False,
        )
        figures = [float(result._own(column)) for column in setup.objective.columns]
        rows.append([state.rounds * GAMES_A_ROUND, players, *figures])
    return pd.DataFrame(rows, columns=checkpoint.CURVE)


def _changes(rules: Rules, variant: Rules | None) -> object:
    if variant is None:
        return "random"
    usual = rules.model_dump(mode="json")
    return {
        key: value for key, value in variant.model_dump(mode="json").items() if value != usual[key]
    }


def _holds(path: Path, values: Array) -> bool:
    try:
        return np.array_equal(Weights.load(path).values, values)
    except CardsimError:
        return False


def _finish(
    setup: TrainingSetup, state: TrainingState, curve: pd.DataFrame, folder: Path | None
) -> Training:
    games = state.rounds * GAMES_A_ROUND
    rivals = [rival.name for rival in setup.rivals]
    made = {"games": games, "seed": setup.seed, "players": list(setup.players), "rivals": rivals}
    made["self_play"] = setup.self_play
    if setup.variants:
        made["variants"] = [_changes(setup.rules, each) for each in setup.variants]
    weights = Weights.of(state.network, state.weights, setup.rules.name, setup.objective.name, made)
    agent = LEARNED.with_weights(weights, "trained")
    result = Training(agent, curve, rivals[0], setup.objective.name, games, setup.seed, None)
    if folder is None:
        return result
    from cardsim import charts

    path = folder / "weights.json"
    if not _holds(path, state.weights):
        write_whole(path, weights.text.encode())
    with unless_in_use("The weights are saved. For the curve, close it and run this again."):
        write_whole(folder / "curve.csv", as_csv(curve))
        write_whole(folder / "curve.png", charts.saved(result.plot, "png", dpi=150)[0])
    return replace(result, agent=load_agent(path), weights=path)
