"""Which tables and which chart make up each kind of plot of a cell."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes

from cardsim import charts
from cardsim.results import tables
from cardsim.rules.measures import COUNTED, IN_DETAIL, MEASURES, PLACE, POINTS, WINS, Measure
from cardsim.rules.model import sides_at
from cardsim.rules.words import unit
from cardsim.runs.storing.folder import CellRecord
from cardsim.support.errors import CardsimError, one_of, unknown
from cardsim.support.text import ordinal, plural

Plot = Callable[[CellRecord, list[str], Axes | None], Axes]
"""Draws a cell's chart for the entrants of these names."""

_OF_THE_WHOLE_TABLE = ("lengths", "seats")
_MOST_LINES = 12


def axis_label(measure: Measure, noun: str) -> str:
    if measure in (WINS, PLACE):
        return measure.label.capitalize()
    return f"{measure.name.capitalize()} a {noun}"


def kinds(record: CellRecord) -> list[str]:
    """The plots that this cell has."""
    lacking = _not_counted(record)
    absent = {kind for measure in lacking for kind in kinds_for(measure)}
    return [kind for kind in PLOTS if kind not in absent]


def _not_counted(record: CellRecord) -> list[Measure]:
    counted = {measure.name for measure in record.cell.measures}
    return [measure for measure in COUNTED if measure.name not in counted]


def kinds_for(measure: Measure) -> list[str]:
    """A measure's plots, with that of its means first."""
    causes = [measure.causes_plot] if measure.causes else []
    return ["win_rates"] if measure.is_rate else [measure.name, *causes, measure.spread_plot]


def default_kind(record: CellRecord) -> str:
    return kinds_for(record.plan.measure)[0]


def plot(
    record: CellRecord,
    kind: str | None,
    ax: Axes | None,
    agents: str | Sequence[str] | None = None,
    known: Mapping[str, Plot] | None = None,
) -> Axes:
    known = known or PLOTS
    kind = one_of("plot", kind or default_kind(record), known)
    if lacking := [measure for measure in _not_counted(record) if kind in kinds_for(measure)]:
        raise CardsimError(
            f"{record.cell.rules.name} counts no {lacking[0].field}, so has no such plot. "
            f"Play it with the rule {lacking[0].needs}=yes."
        )
    if agents is None:
        return known[kind](record, record.cell.names, ax)
    if kind in _OF_THE_WHOLE_TABLE:
        raise CardsimError(f"The plot {kind} is of the whole table. Leave out agents.")
    return known[kind](record, chosen(agents, list(_order(record)["agent"])), ax)


def chosen(agents: str | Sequence[str], known: Sequence[str]) -> list[str]:
    """The names that a user gave, which must be among the known."""
    given = agents if isinstance(agents, Iterable) and not isinstance(agents, str) else [agents]
    names = [getattr(each, "name", each) for each in given]
    if not names:
        raise CardsimError("agents is empty. Name some, or leave it out.")
    if strays := [name for name in names if name not in known]:
        raise unknown("agent", strays[0], known)
    return [str(name) for name in names]


def _noun(record: CellRecord) -> str:
    return unit(record.cell.rules)


def colours(record: CellRecord) -> dict[str, str]:
    entrants = record.cell.entrants
    fixed_seats = record.cell.mode == "simulate"
    keys = {entrant.name: entrant.agent if fixed_seats else entrant.name for entrant in entrants}
    of_key = charts.colours_for(keys.values())
    return {name: of_key[key] for name, key in keys.items()}


def _order(record: CellRecord) -> pd.DataFrame:
    fixed_seats = record.cell.mode == "simulate"
    return tables.entrants(record) if fixed_seats else tables.standings(record)


def only(table: pd.DataFrame, shown: list[str]) -> pd.DataFrame:
    return table[table["agent"].isin(shown)]


def as_estimates(table: pd.DataFrame, label: str, columns: tuple[str, ...]) -> pd.DataFrame:
    return table.set_index(label)[list(columns)].set_axis(["value", "low", "high"], axis=1)


def fair_share(record: CellRecord) -> float:
    counts = tables.outcomes(record)
    return counts["won"] / sum(counts.values()) / sides_at(record.cell.rules, record.cell.players)


def _means(measure: Measure) -> Plot:
    def draw(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
        return charts.intervals(
            as_estimates(only(_order(record), shown), "agent", measure.columns),
            axis_label(measure, _noun(record)),
            colours=colours(record),
            reference=("fair share", fair_share(record)) if measure.is_rate else None,
            percent=measure.is_rate,
            ax=ax,
        )

    return draw


def _spread(measure: Measure) -> Plot:
    def draw(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
        table = tables.distributions(record)
        table = table[table["measure"] == measure.name]
        label = f"{measure.name.capitalize()} in one {_noun(record)}"
        if measure is POINTS:  # The zeros, for a loss or for going out, would flatten the rest.
            table = table[table["value"] > 0]
            label = f"Points in the {plural(_noun(record))} where it scored"
        names = only(_order(record), shown)["agent"]
        counts = {name: table[table["agent"] == name].set_index("value")["games"] for name in names}
        return charts.ridges(counts, label, colours=colours(record), ax=ax)

    return draw


def _places(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
    table = tables.distributions(record)
    counts = table[table["measure"] == PLACE.name].pivot(
        index="agent", columns="value", values="games"
    )
    names, places = only(_order(record), shown)["agent"], range(1, record.cell.players + 1)
    counts = counts.reindex(index=names, columns=places).fillna(0).rename(columns=ordinal)
    return charts.ranked_shares(counts, "Share of games in each place", ax=ax)


def _head_to_head(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
    label = "The row's share of the wins against the column"
    table = tables.head_to_head(record)
    rivals = table.columns.isin(shown) | bool(record.cell.panel)
    table = table.loc[table.index.isin(shown), rivals]
    return charts.matrix(table, label, centre=0.5, percent=True, ax=ax)


def _ratings(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
    table = as_estimates(only(tables.elo(record), shown), "agent", ("rating", "low", "high"))
    mean = ("mean", 1500)
    return charts.intervals(table, "Elo rating", colours=colours(record), reference=mean, ax=ax)


def _seats(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
    table = tables.seats(record)
    table = table.assign(seat=[f"seat {seat}" for seat in table["seat"]])
    if record.plan.measure is PLACE:
        places = as_estimates(table, "seat", PLACE.columns)
        mean = ("the table's mean", float(places["value"].mean()))
        return charts.intervals(places, "Mean place by seat", reference=mean, ax=ax)
    estimates = as_estimates(table, "seat", WINS.columns)
    reference = ("fair share", fair_share(record))
    return charts.intervals(estimates, "Win rate by seat", reference=reference, percent=True, ax=ax)


def _lengths(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
    counts = tables.length_counts(record).groupby("turns")["games"].sum()
    return charts.histogram(counts, f"Turns in one {_noun(record)}", ax=ax)


def _convergence(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
    cell, measure, table = record.cell, record.plan.measure, tables.running(record)
    names = list(only(tables.standings(record), shown)["agent"])[:_MOST_LINES]
    names = cell.names[:1] if cell.is_duel and len(names) > 1 else names
    return charts.bands(
        {
            name: as_estimates(table[table["agent"] == name], "games", measure.columns)
            for name in names
        },
        f"{plural(_noun(record)).capitalize()} played",
        axis_label(measure, _noun(record)),
        colours=colours(record),
        reference=("fair share", fair_share(record)) if measure.is_rate else None,
        percent=measure.is_rate,
        logarithmic=True,
        ax=ax,
    )


def _causes(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
    labels = {cause.name: cause.in_a_chart for cause in IN_DETAIL.causes}
    table = tables.by_cause(record).pivot(index="agent", columns="cause", values="mean")
    table = table.loc[only(_order(record), shown)["agent"], list(labels)].rename(columns=labels)
    return charts.stacks(table, f"{axis_label(IN_DETAIL, _noun(record))}, by cause", ax=ax)


PLOTS: dict[str, Plot] = {
    **{kinds_for(measure)[0]: _means(measure) for measure in MEASURES.values()},
    **{measure.spread_plot: _spread(measure) for measure in COUNTED},
    "places": _places,
    "head_to_head": _head_to_head,
    "ratings": _ratings,
    IN_DETAIL.causes_plot: _causes,
    "lengths": _lengths,
    "seats": _seats,
    "convergence": _convergence,
}
