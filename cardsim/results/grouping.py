"""The ways in which users say how to group a table's rows."""

from collections.abc import Callable, Sequence, Set
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cardsim.support.errors import CardsimError, brief, unknown

Key: TypeAlias = "str | Callable[[pd.DataFrame], Any] | pd.Series[Any] | NDArray[Any]"
"""A column's name, a function from the rows to a value for each, or such values."""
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
        if key not in rows:
            raise unknown("column", key, map(str, rows.columns))
        return rows[key]
    try:
        values = key(rows) if callable(key) else key
        if np.shape(values) != (len(rows),):
            raise ValueError(f"give an array with one value for each row, {len(rows):,} in all")
        found: pd.Series[Any] = pd.Series(values, rows.index)
    except Exception as error:
        raise CardsimError(f"Can't group by {brief(key)}: {error}.") from error
    return found.rename("group") if found.name is None else found
