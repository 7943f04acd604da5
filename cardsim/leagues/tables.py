"""What a league has beyond a tournament: its equilibrium and history, as tables and in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cardsim.results import tables, wording
from cardsim.results.columns import Columns, Table, from_rows, take
from cardsim.runs.planning.plan import LeagueState
from cardsim.runs.storing.folder import CellRecord
from cardsim.runs.sums.estimates import in_a_word, side_of
from cardsim.runs.sums.tally import FOLDS
from cardsim.stats.intervals import ALPHA, Estimate, critical_value
from cardsim.support.text import counted, figure, interval, listing, span


def state(record: CellRecord) -> LeagueState:
    assert record.plan.league is not None
    return record.plan.league


@Table
def equilibrium(record: CellRecord) -> Columns:
    from cardsim.stats.ratings import nash_average

    layout, names = record.layout, np.array(record.cell.names, object)
    found = nash_average(layout.pairs, record.tally.folds[..., layout.first_pair :], len(names))
    table = (
        {"agent": names}
        | dict(zip(("weight", "weight_low", "weight_high"), found.weight, strict=True))
        | {"support": found.support}
        | dict(zip(("share", "share_low", "share_high"), found.share, strict=True))
    )
    return take(table, np.lexsort((-table["share"], -table["weight"])))


@Table
def history(record: CellRecord) -> Columns:
    measure, listed = record.plan.measure, state(record).history
    gains = (change.gains.get(measure.name) for change in listed)
    rows = (
        (g.before, g.after, g.after - g.before, g.low, g.high) if g else [None] * 5 for g in gains
    )
    figures = from_rows(("before", "after", *tables.DIFFERENCE), rows, labels=0)
    gain, low, high = (figures[name] for name in tables.DIFFERENCE)
    widening = critical_value(FOLDS, ALPHA / max(len(listed), 1)) / critical_value(FOLDS)
    sides = side_of(Estimate(gain, *(gain + widening * (end - gain) for end in (low, high))))
    return {
        "agent": np.array([change.agent for change in listed], object),
        "version": np.array([change.version for change in listed], int),
        "rivals": np.array([len(change.rivals) for change in listed], int),
        **figures,
        "verdict": in_a_word(sides * measure.sign),
    }


def changes(record: CellRecord) -> pd.DataFrame:
    """The rows of the history that the latest call added."""
    return history(record).tail(state(record).changed).reset_index(drop=True)


def on_the_changes(record: CellRecord) -> Iterator[str]:
    measure, is_rate = record.plan.measure, record.plan.measure.is_rate
    for row in changes(record).to_dict("records"):
        start = f"Version {row['version']} of {row['agent']}"
        if not row["rivals"]:
            yield f"{start} can't be compared with the one before, as all its rivals changed too."
            continue
        if row["difference"] == 0:
            yield f"{start} has exactly the {measure.label} of the one before, on the same deals."
            continue
        size, low, high = (row[column] for column in tables.DIFFERENCE)
        verdict = (
            "can't be told from" if row["verdict"] == "undecided" else f"is {row['verdict']} than"
        )
        is_nearly_shown = row["verdict"] == "undecided" and (low > 0 or high < 0)
        allowing = ", allowing for the number of changes" if is_nearly_shown else ""
        rivals = "rival" if row["rivals"] == 1 else counted(row["rivals"], "rival")
        yield (
            f"{start} {verdict} the one before{allowing}. Against the same {rivals} on the same "
            f"deals, its {measure.label} went from {figure(row['before'], is_rate)} to "
            f"{figure(row['after'], is_rate)}: {figure(size, is_rate, True)} "
            f"{interval(low, high, is_rate, True)}."
        )


def on_the_mixture(record: CellRecord) -> Iterator[str]:
    table = equilibrium(record)
    mixed = table[table["weight"] > 0]
    parts = [
        f"{row.agent} {row.weight:.0%} ({row.weight_low:.0%} to {row.weight_high:.0%})"
        for row in mixed.itertuples()
    ]
    if table["support"].isna().any():
        yield "Too few games were won to say what the field's equilibrium is."
        return
    mixture = (
        f"mixes {listing(parts, most=5)}"
        if len(parts) > 1
        else f"is {mixed['agent'].iloc[0]} alone"
    )
    doubtful = list(table["agent"][table["support"].between(ALPHA, 1 - ALPHA)])
    text = f"So far the field's equilibrium, which no member beats in wins, {mixture}."
    if doubtful:
        text += f" More games may change whether {listing(doubtful, 'or', most=5)} belongs in it."
    yield text


def standings_as_text(record: CellRecord) -> dict[str, list[str]]:
    return {"rank": list(map(str, tables.standings(record)["rank"]))} | wording.main_table(record)


def failure_title(record: CellRecord, agent: str) -> str:
    """A member that has failed may still be in the standings."""
    league = state(record)
    if any(entrant.name == agent for entrant, _ in league.benched):
        return f"{agent} (its games are kept until it can play again)"
    return f"{agent} (its last good version stays)" if agent in league.members else agent


def mixture_columns(record: CellRecord) -> dict[str, list[str]]:
    """For the table of the standings."""
    table = equilibrium(record).set_index("agent").loc[tables.standings(record)["agent"]]
    is_known = table["support"].notna().all()
    weights = [f"{weight:.0%}" if is_known else "?" for weight in table["weight"]]
    shares = [figure(share, True) if is_known else "?" for share in table["share"]]
    return {"weight": weights, "v. mixture": shares}


def mixture_table(record: CellRecord) -> dict[str, list[str]]:
    table = equilibrium(record)

    def with_span(column: str) -> list[str]:
        rows = table[[column, f"{column}_low", f"{column}_high"]].to_numpy()
        return [
            figure(value, True) + (f" ({span(low, high, True)})" if high - low > 1e-5 else "")
            for value, low, high in rows
        ]

    return {
        "agent": list(table["agent"]),
        "weight": with_span("weight"),
        "resamples with weight": [f"{s:.0%}" if np.isfinite(s) else "?" for s in table["support"]],
        "share against the mixture": with_span("share"),
    }


def versions(record: CellRecord) -> pd.DataFrame:
    """The history, indexed by labels for a chart or a page."""
    table = history(record)
    labels = [f"{row.agent}, version {row.version}" for row in table.itertuples()]
    return table.set_axis(pd.Index(labels))
