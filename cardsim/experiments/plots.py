"""Which tables and which chart make up each kind of plot of a cell."""

from collections.abc import Callable

import pandas as pd
from matplotlib.axes import Axes

from cardsim import charts
from cardsim.errors import CardsimError, one_of
from cardsim.experiments import frames, wording
from cardsim.experiments.frames import COLUMNS
from cardsim.experiments.record import CellRecord
from cardsim.rules.words import plural

_MOST_LINES = 12
_CAUSES = {
    "match": "card matched",
    "call": "a rival's call",
    "caught": "forgot to call",
    "no_play": "nothing to play",
    "skip": "skipped",
    "gift": "given by a rival",
    "draw_card": "draw penalty",
    "draw_wild": "wild draw penalty",
    "table_rule": "table rule",
}
_WITH_DRINKS = ("drinks", "shots", "drink_causes", "drink_counts", "shot_counts")


def axis_label(measure: str, noun: str) -> str:
    return "Win rate" if measure == "wins" else f"{measure.capitalize()} a {noun}"


def kinds(record: CellRecord) -> list[str]:
    """The plots that this cell has."""
    return [k for k in _PLOTS if record.layout.cell.rules.drinks or k not in _WITH_DRINKS]


def default_kind(record: CellRecord) -> str:
    return {"wins": "win_rates"}.get(record.plan.rank_by, record.plan.rank_by)


def plot(record: CellRecord, kind: str | None, ax: Axes | None) -> Axes:
    kind = one_of("plot", kind or default_kind(record), _PLOTS)
    if kind not in kinds(record):
        raise CardsimError(
            f"{record.layout.cell.rules.name} counts no drinks, so has no such plot."
        )
    return _PLOTS[kind](record, ax)


def _noun(record: CellRecord) -> str:
    return wording.unit(record.layout.cell.rules)


def colours(record: CellRecord) -> dict[str, str]:
    entrants = record.layout.cell.entrants
    fixed_seats = record.layout.cell.mode == "simulate"
    keys = {entrant.name: entrant.agent if fixed_seats else entrant.name for entrant in entrants}
    of_key = charts.colours_for(keys.values())
    return {name: of_key[key] for name, key in keys.items()}


def _order(record: CellRecord) -> pd.DataFrame:
    fixed_seats = record.layout.cell.mode == "simulate"
    return frames.entrants(record) if fixed_seats else frames.standings(record)


def _estimates(table: pd.DataFrame, label: str, columns: tuple[str, ...]) -> pd.DataFrame:
    return table.set_index(label)[list(columns)].set_axis(["value", "low", "high"], axis=1)


def fair_share(record: CellRecord) -> float:
    counts = frames.outcomes(record)
    return counts["won"] / sum(counts.values()) / record.layout.cell.players


def _means(measure: str) -> Callable[[CellRecord, Axes | None], Axes]:
    def draw(record: CellRecord, ax: Axes | None) -> Axes:
        return charts.intervals(
            _estimates(_order(record), "agent", COLUMNS[measure]),
            axis_label(measure, _noun(record)),
            colours=colours(record),
            reference=("fair share", fair_share(record)) if measure == "wins" else None,
            percent=measure == "wins",
            ax=ax,
        )

    return draw


def _spread(measure: str) -> Callable[[CellRecord, Axes | None], Axes]:
    def draw(record: CellRecord, ax: Axes | None) -> Axes:
        table = frames.distributions(record)
        table = table[table["measure"] == measure]
        label = f"{measure.capitalize()} in one {_noun(record)}"
        if measure == "points":  # The losers' zeros would flatten the rest.
            table = table[table["value"] > 0]
            label = f"Points in the {plural(_noun(record))} where it scored"
        names = _order(record)["agent"]
        counts = {name: table[table["agent"] == name].set_index("value")["games"] for name in names}
        return charts.ridges(counts, label, colours=colours(record), ax=ax)

    return draw


def _head_to_head(record: CellRecord, ax: Axes | None) -> Axes:
    label = "The row's share of the wins against the column"
    return charts.matrix(frames.head_to_head(record), label, centre=0.5, percent=True, ax=ax)


def _ratings(record: CellRecord, ax: Axes | None) -> Axes:
    table = _estimates(frames.elo(record), "agent", ("rating", "low", "high"))
    mean = ("mean", 1500)
    return charts.intervals(table, "Elo rating", colours=colours(record), reference=mean, ax=ax)


def _seats(record: CellRecord, ax: Axes | None) -> Axes:
    table = frames.seats(record)
    names = [f"seat {seat}" for seat in table["seat"]]
    estimates = _estimates(table.assign(seat=names), "seat", COLUMNS["wins"])
    reference = ("fair share", fair_share(record))
    return charts.intervals(estimates, "Win rate by seat", reference=reference, percent=True, ax=ax)


def _lengths(record: CellRecord, ax: Axes | None) -> Axes:
    counts = frames.length_counts(record).groupby("turns")["games"].sum()
    return charts.histogram(counts, f"Turns in one {_noun(record)}", ax=ax)


def _convergence(record: CellRecord, ax: Axes | None) -> Axes:
    cell, measure, table = record.layout.cell, record.plan.rank_by, frames.running(record)
    names = cell.names[:1] if cell.is_duel else frames.standings(record)["agent"][:_MOST_LINES]
    return charts.bands(
        {
            name: _estimates(table[table["agent"] == name], "games", COLUMNS[measure])
            for name in names
        },
        f"{plural(_noun(record)).capitalize()} played",
        axis_label(measure, _noun(record)),
        colours=colours(record),
        reference=("fair share", fair_share(record)) if measure == "wins" else None,
        percent=measure == "wins",
        logarithmic=True,
        ax=ax,
    )


def _drink_causes(record: CellRecord, ax: Axes | None) -> Axes:
    table = frames.drinks_by_cause(record).pivot(index="agent", columns="cause", values="mean")
    table = table.loc[_order(record)["agent"], list(_CAUSES)].rename(columns=_CAUSES)
    return charts.stacks(table, f"Drinks a {_noun(record)}, by cause", ax=ax)


_PLOTS: dict[str, Callable[[CellRecord, Axes | None], Axes]] = {
    "win_rates": _means("wins"),
    "head_to_head": _head_to_head,
    "ratings": _ratings,
    "points": _means("points"),
    "scores": _spread("points"),
    "drinks": _means("drinks"),
    "drink_causes": _drink_causes,
    "drink_counts": _spread("drinks"),
    "shots": _means("shots"),
    "shot_counts": _spread("shots"),
    "lengths": _lengths,
    "seats": _seats,
    "convergence": _convergence,
}
