"""The table of `advise` as text, which the hints of `play` share."""

from collections import Counter
from typing import Any

from cardsim.support.text import figure, plain_table, span


def advice_as_text(table: Any) -> str:
    rows, is_rate = table.to_dict("records"), "win_rate" in table
    heading, key = ("chance of winning", "win_rate") if is_rate else ("mean place", "mean_place")
    sharing = Counter(row["rank"] for row in rows)

    def behind(row: Any) -> str:
        if row["rank"] == 1:
            return "about equal"
        return f"{figure(row['behind'], is_rate)} +/- {figure(row['behind_error'], is_rate)}"

    columns = {
        "": [f"{row['rank']}{'=' if sharing[row['rank']] > 1 else ''}" for row in rows],
        "move": [row["move"] for row in rows],
        heading: [figure(row[key], is_rate) for row in rows],
        "95% interval": [span(row["low"], row["high"], is_rate) for row in rows],
        "behind the first": ["", *map(behind, rows[1:])],
    }
    note = (
        "\nMoves marked = are about equal, or too close to call in so many games."
        if len(sharing) < len(rows)
        else ""
    )
    return plain_table(columns, 2) + note


def assumptions(table: Any) -> str:
    about = table.attrs
    reading = (
        ", and reads their hands from what it knows of their choices"
        if about["weighs_choices"]
        else ""
    )
    return (
        f"The figures are for the {about['chance_of']}, if you play on as `{about['played_as']}` "
        f"would.\nThis assumes rivals like `{about['against']}`{reading}."
    )
