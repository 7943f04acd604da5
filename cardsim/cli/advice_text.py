"""The table of `advise` as text, which the hints of `play` share."""

from typing import Any

from cardsim.support.text import figure, plain_table, span


def advice_as_text(table: Any) -> str:
    rows, is_rate = table.to_dict("records"), "win_rate" in table
    heading, key = ("chance of winning", "win_rate") if is_rate else ("mean place", "mean_place")
    behind = [
        f"{figure(r['behind'], is_rate)} +/- {figure(r['behind_error'], is_rate)}" for r in rows[1:]
    ]
    columns = {
        "move": [row["move"] for row in rows],
        heading: [figure(row[key], is_rate) for row in rows],
        "95% interval": [span(row["low"], row["high"], is_rate) for row in rows],
        "behind the first": ["", *behind],
    }
    return plain_table(columns, 1)
