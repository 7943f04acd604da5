"""The mean of a user's own statistic over groups of rows, with an interval by deal."""

import ast
import contextlib
import re
from collections.abc import Callable, Sequence, Set
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cardsim.results.columns import with_cells
from cardsim.rules.measures import SEAT_COUNTS
from cardsim.runs.storing.folder import CellRecord
from cardsim.stats import intervals
from cardsim.support.errors import CardsimError, brief, unknown

Key: TypeAlias = "str | Callable[[pd.DataFrame], Any] | pd.Series[Any] | NDArray[Any]"
"""A column's name, an expression, a function from the rows to a value for each, or such values."""
Keys: TypeAlias = "Key | Sequence[Key] | None"


def listed_keys(by: Keys) -> list[Key]:
    """One key or several as a list, with no name in it twice."""
    given: list[Any] = [*by] if isinstance(by, list | tuple | Set) else [] if by is None else [by]
    return list({key if isinstance(key, str) else n: key for n, key in enumerate(given)}.values())


def groups_of(rows: pd.DataFrame, by: Keys) -> "list[pd.Series[Any]]":
    """For each key, every row's group."""
    return [_groups(rows, key) for key in listed_keys(by)]


def _groups(rows: pd.DataFrame, key: Any) -> "pd.Series[Any]":
    if isinstance(key, str):
        if key in rows:
            return rows[key]
        if key.isidentifier():
            raise unknown("column", key, map(str, rows.columns))
    try:
        values = _evaluated(key, rows) if callable(key) or isinstance(key, str) else key
        if np.shape(values) != (len(rows),):
            raise ValueError(f"give an array with one value for each row, {len(rows):,} in all")
        found: pd.Series[Any] = pd.Series(values, rows.index)
    except Exception as error:
        raise CardsimError(f"Can't group by {brief(key)}: {error}.") from error
    found.name = key if isinstance(key, str) else "group" if found.name is None else found.name
    return found


Statistic: TypeAlias = str | Callable[[pd.DataFrame], Any]
Rows: TypeAlias = Callable[[], pd.DataFrame]


def estimate_from_the_run(
    statistic: Statistic,
    by: Keys,
    records: Sequence[CellRecord],
    per_game: Rows | None,
    counts: Rows,
) -> pd.DataFrame:
    """Use the rows that were kept, if they will do. A function shows what it needs by failing."""
    texts = [each for each in (statistic, *listed_keys(by)) if isinstance(each, str)]
    if per_game and not any(map(_names_a_count, texts)):
        try:
            return estimate(statistic, by, records, per_game())
        except CardsimError as error:
            if not _names_a_count(str(error.__cause__)):
                raise
    return estimate(statistic, by, records, counts())


def _names_a_count(text: str) -> bool:
    return not set(re.findall(r"\w+", text)).isdisjoint(SEAT_COUNTS)


def estimate(
    statistic: Statistic, by: Keys, records: Sequence[CellRecord], rows: pd.DataFrame
) -> pd.DataFrame:
    deals = _deals(rows, records)
    keys = groups_of(rows, by) or [pd.Series("all", rows.index, name="rows")]
    values = _values(statistic, rows)
    is_rate = bool(values.dropna().isin((0, 1)).all())
    method = intervals.rate_interval if is_rate else intervals.mean_interval

    by_deal = values.groupby([*keys, deals], observed=True)
    x, y = by_deal.sum(), by_deal.count().astype(float)
    terms = pd.DataFrame({"x": x, "y": y, "xx": x * x, "xy": x * y, "yy": y * y})
    sums = terms.groupby(level=list(range(len(keys))), observed=True).sum()
    critical = max((each.multiplier for each in records if each.multiplier), default=None)
    table = pd.DataFrame(method(sums.to_numpy().T, critical)._asdict(), sums.index)
    table["count"] = sums["y"].astype(int)
    return table.reset_index(allow_duplicates=True)


def estimate_by_cell(
    statistic: Statistic, by: Keys, records: Sequence[CellRecord], rows: pd.DataFrame
) -> pd.DataFrame:
    """For a study. The table starts with each cell's number and coordinates."""
    _deals(rows, records)
    if "cell" not in rows and "game" not in rows:
        raise CardsimError("A study's rows need the column cell or game. Keep one of them.")
    cells = rows["cell"] if "cell" in rows else (rows["game"] % len(records)).rename("cell")
    front = {"cell"} | {axis for axis in records[0].cell.coordinates if f"cell_{axis}" not in rows}
    keys = [key for key in listed_keys(by) if not (isinstance(key, str) and key in front)]
    table = estimate(statistic, [cells, *keys], records, rows)
    sizes = table.pop("cell").value_counts().sort_index()
    return with_cells([records[n] for n in sizes.index], sizes.tolist(), table, is_long=False)


def _deals(rows: pd.DataFrame, records: Sequence[CellRecord]) -> "pd.Series[Any]":
    if not isinstance(rows, pd.DataFrame) or not {"deal", "game"} & set(rows.columns):
        raise CardsimError(
            "rows must be a table with the column deal or game, as counts() and events() give."
        )
    if "deal" in rows:
        return rows["deal"]
    cells = records[0].layout.cells
    sizes = {record.layout.index: record.layout.games_a_deal for record in records}
    return rows["game"] // cells // (rows["game"] % cells).map(sizes)


def _evaluated(statistic: Statistic, rows: pd.DataFrame) -> Any:
    """Compute as on paper: narrow integers don't wrap round, and true plus true is 2."""
    whole = [name for name in rows if pd.api.types.is_integer_dtype(rows[name])]
    if not isinstance(statistic, str):
        narrow = [name for name in whole if str(rows[name].dtype)[-2:] != "64"]
        return statistic(rows.astype({n: "Int64" if rows[n].hasnans else "int64" for n in narrow}))
    rows = rows.astype({name: float for name in whole if str(name) in statistic})
    with contextlib.suppress(SyntaxError):  # Only pandas reads a name in backticks.
        tree = ast.parse(statistic.strip(), mode="eval")
        for node in list(ast.walk(tree)):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
                node.left, node.right = map(_as_a_number, (node.left, node.right))
            elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
                raise ValueError("write a power with **, and not with ^")
            elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
                node.operand = _as_a_number(node.operand)
        statistic = ast.unparse(tree)
    return rows.eval(statistic)


def _as_a_number(node: ast.expr) -> ast.expr:
    return node if isinstance(node, ast.Constant) else ast.BinOp(node, ast.Mult(), ast.Constant(1))


def _values(statistic: Statistic, rows: pd.DataFrame) -> "pd.Series[float]":
    try:
        found: Any = _evaluated(statistic, rows)
        if np.ndim(found) != 1:
            raise ValueError("it is not one value for each row")
        values = pd.Series(found, index=rows.index).astype(float)
        if np.isinf(values).any():
            raise ValueError("some values are infinite")
    except Exception as error:
        columns = ", ".join(map(str, rows.columns))
        raise CardsimError(
            f"Can't evaluate {brief(statistic)}: {error}. Columns: {columns}."
        ) from error
    return values
