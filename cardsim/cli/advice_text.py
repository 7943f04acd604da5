"""The table of `advise` as text, which the hints of `play` share."""

from typing import Any

from cardsim.support.text import figure, plain_table, span


def advice_as_text(table: Any) -> str:
    rows = table.to_dict("records")
    behind = [
        f"{figure(r['behind'], True)} +/- {figure(r['behind_error'], True)}" for r in rows[1:]
    ]
    columns = {
        "move": [row["move"] for row in rows],
        "chance of winning": [figure(row["win_rate"], True) for row in rows],
        "95% interval": [span(row["low"], row["high"], True) for row in rows],
        "behind the first": ["", *behind],
    }
    return plain_table(columns, 1)
