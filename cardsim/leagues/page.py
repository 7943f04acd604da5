"""A league's charts and its page. The page gets published, so it starts with the standings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from cardsim import charts
from cardsim.leagues import tables as league
from cardsim.results import plots, tables, wording
from cardsim.results.page import (
    MOST_ROWS_IN_A_CHART,
    difference_columns,
    page_of,
    sections_of,
    wins_and_losses,
)
from cardsim.results.page_parts import Section, draw_picture
from cardsim.results.plots import as_estimates, colours, only
from cardsim.runs.storing.folder import CellRecord
from cardsim.support.errors import CardsimError
from cardsim.support.text import listing

_ON_THE_EQUILIBRIUM = (
    "The equilibrium is the one of most entropy in the game of head-to-head shares (Nash "
    "averaging). Its intervals come from resampling the deals."
)


def plot(
    record: CellRecord, kind: str | None, ax: Axes | None, agents: str | Sequence[str] | None = None
) -> Axes:
    known = plots.PLOTS | {"equilibrium": _equilibrium, "history": _history}
    return plots.plot(record, kind, ax, agents, known)


def _equilibrium(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
    table = only(league.equilibrium(record), shown)
    table = as_estimates(table, "agent", ("weight", "weight_low", "weight_high"))
    label = "Weight in the equilibrium"
    return charts.intervals(table, label, colours=colours(record), percent=True, ax=ax)


def _history(record: CellRecord, shown: list[str], ax: Axes | None) -> Axes:
    measure, table = record.plan.measure, only(league.versions(record), shown).dropna()
    if table.empty:
        raise CardsimError("These members have no new version to plot. Edit one, and update it.")
    inks = colours(record)
    return charts.intervals(
        table[list(tables.DIFFERENCE)].set_axis(["value", "low", "high"], axis=1),
        f"Change in {measure.label}",
        colours={str(label): inks[name] for label, name in table["agent"].items()},
        reference=("the version before", 0),
        percent=measure.is_rate,
        signed=True,
        ax=ax,
    )


@charts.colours_afresh()
def render(record: CellRecord) -> str:
    title, day = record.plan.title or f"League: {record.cell.rules.name}", league.state(record).date
    dated = f"Standings of {day.day} {day:%B %Y}. " if day else ""
    page = page_of(
        [record], title, f"{dated}{wording.heading(record)}.", [], list(_sections(record))
    )
    # The later lines of a reason show students' code and paths.
    failures = [
        (league.failure_title(record, agent), reason.partition("\n")[0])
        for agent, reason in page.disqualified
    ]
    method = [*page.method, _ON_THE_EQUILIBRIUM]
    return replace(page, folds=True, disqualified=failures, method=method).html()


def _sections(record: CellRecord) -> Iterator[Section]:
    standings, *others = sections_of(record)
    failed = dict.fromkeys(league.failure_title(record, f.agent) for f in record.plan.disqualified)
    yield Section(standings.title, table=league.standings_as_text(record), labels=2)
    yield Section("Hand-ins that failed", sentences=[f"{listing(list(failed))}."] if failed else [])
    yield wins_and_losses(record)
    in_short = [*wording.finding(record), *wording.on_counters(record)]
    yield Section("In short", "", standings.pictures, sentences=in_short)
    warnings = [*wording.caveats(record), *wording.unrepeatable([record])]
    fits = len(record.cell.entrants) <= MOST_ROWS_IN_A_CHART
    equilibrium = Section(
        "Equilibrium",
        "No member beats this mixture. Weak members don't move it.",
        [draw_picture(partial(plot, record, "equilibrium"))] if fits else [],
        league.mixture_table(record),
        sentences=list(league.on_the_mixture(record)),
    )
    later = [*_changes(record), Section("Warnings", sentences=warnings), equilibrium, *others]
    yield from (replace(section, is_folded=True) for section in later if not section.picker)


def _changes(record: CellRecord) -> Iterator[Section]:
    table = league.history(record)
    fits = 0 < table.dropna()["agent"].isin(record.cell.names).sum() <= MOST_ROWS_IN_A_CHART
    pictures = [draw_picture(partial(plot, record, "history"))] if fits else []
    if len(table):
        text = "Each version's gain on the one before, with the same rivals and deals. "
        text += "Verdicts are corrected for their number."
        columns = difference_columns(table, ("agent", "version", "rivals"), record.plan.measure)
        news = list(league.on_the_changes(record))
        yield Section("Changes", text, pictures, columns, sentences=news)
