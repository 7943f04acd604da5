"""Replayed decisions as a table, and as arrays to learn from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cardsim.agents.loading import AgentLike
from cardsim.engine import loop
from cardsim.engine.native.records import Array
from cardsim.engine.state import WON, ViewRecord
from cardsim.games.context import GameContext
from cardsim.games.views import Views
from cardsim.rules.cards import spell
from cardsim.rules.measures import OUTCOMES
from cardsim.runs.replaying.jobs import DecisionsJob, Replayed
from cardsim.runs.replaying.replay import replay_rows
from cardsim.runs.replaying.selection import game_numbers, parts_of
from cardsim.runs.storing.folder import CellRecord

_COLUMNS = (
    "game", "turn", "seat", "agent", "decision", "hand", "top", "suit", "hand_sizes",
    "legal_moves", "choice", "view", "hand_number", "result", "final_points", "final_drinks",
    "final_place",
)  # fmt: skip
"""The last four aren't named as in `per_game`, so that the two tables merge without a clash."""
_AS_TEXT: dict[str, Any] = {
    "legal_moves": lambda moves: list(map(str, moves)),
    "choice": str,
    "view": str,
}


class Decisions(pd.DataFrame):
    """A DataFrame whose moves and views are written to Parquet and Feather as their text."""

    @property
    def _constructor(self) -> type["Decisions"]:
        return Decisions

    def to_parquet(self, *args: Any, **options: Any) -> Any:
        return self._as_text().to_parquet(*args, **options)

    def to_feather(self, *args: Any, **options: Any) -> None:
        self._as_text().to_feather(*args, **options)

    def _as_text(self) -> pd.DataFrame:
        objects = [name for name in _AS_TEXT if name in self and self[name].dtype == object]
        texts = {name: self[name].map(_AS_TEXT[name], na_action="ignore") for name in objects}
        return pd.DataFrame(self).assign(**texts)


def replay_decisions(
    records: Sequence[CellRecord], games: int | Iterable[int], agents: Sequence[AgentLike]
) -> list[Replayed]:
    """These games with their decisions, in the order given."""
    numbers = game_numbers(games if isinstance(games, Iterable) else [games], records)
    assert numbers is not None
    parts, found = [part for record in records for part in parts_of(record, numbers)], {}
    for part, piece in replay_rows(DecisionsJob, records[0], parts, agents, None):
        in_the_run = part.numbers_in_the_run(np.array([game.number for game in piece]))
        for number, game in zip(in_the_run.tolist(), piece, strict=True):
            found[number] = replace(game, number=number)
    return [found[number] for number in numbers.tolist()]


def decision_table(games: Iterable[Replayed], as_text: bool) -> pd.DataFrame:
    rows = []
    for game in games:
        for view, move in game.choices:
            seat, outcome = view.seat, game.row[loop.OUTCOME]
            who = game.number, view.turn, seat, game.agents[seat], view.decision
            seen = spell(view.hand), str(view.top), view.suit, view.hand_sizes, view.legal_moves
            result = "lost" if _sign(game, seat) < 0 else OUTCOMES[outcome]
            ends = game.seat_rows[seat].tolist()
            place = ends[loop.PLACE] if view.rules.play_on else None
            totals = ends[loop.POINTS], ends[loop.DRINKS] if view.rules.drinks else 0
            rows.append((*who, *seen, move, view, view._get("games"), result, *totals, place))
    table = Decisions(rows, columns=list(_COLUMNS))
    if table["final_place"].isna().all():
        del table["final_place"]
    return table._as_text() if as_text else table


def decision_arrays(games: Iterable[Replayed], context: GameContext) -> dict[str, Array]:
    records, options, results, numbers, agents = [ViewRecord.many(0)], [], [], [], []
    for game in games:
        for view, move in game.choices:
            records.append(view._records)
            options.append(context.option(view._get("phase"), view._legal, move))
            results.append(_sign(game, view.seat))
            numbers.append(game.number)
            agents.append(game.agents[view.seat])
    joined = np.frombuffer(bytearray().join(map(bytes, records)), ViewRecord.dtype)
    views = Views(context.rules, context.players, joined)
    return {
        "observations": views.observation,
        "masks": views.legal,
        "moves": views._moves(np.array(options, np.int64)),
        "results": np.array(results, np.float32),
        "games": np.array(numbers, np.int64),
        "agents": np.array(agents, str),
    }


def _sign(game: Replayed, seat: int) -> int:
    """1 for a win, -1 for a loss, and 0 if nobody won."""
    return 0 if game.row[loop.OUTCOME] != WON else 1 if game.row[loop.WINNERS] >> seat & 1 else -1
