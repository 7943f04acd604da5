"""The charts across a study's cells, and its page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from cardsim import charts
from cardsim.results import plots, tables
from cardsim.results.columns import Columns, Table, from_rows
from cardsim.results.page import MOST_ROWS_IN_A_CHART, page_of
from cardsim.results.page_parts import Picture, Section, draw_picture
from cardsim.rules.measures import COUNTED, COUNTERS, IN_DETAIL, MEASURES
from cardsim.rules.words import unit
from cardsim.runs.planning.plan import Plan
from cardsim.runs.storing.folder import CellRecord
from cardsim.stats.ratings import MEAN_RATING
from cardsim.studies import sweep, wording
from cardsim.support.errors import CardsimError, one_of, unknown
from cardsim.support.files import plain_key
from cardsim.support.text import in_words

KINDS = ("sweep", "heatmap", "differences")

_RELATIVE = {"edge": ("fair share", 0.0), "rating": ("mean", float(MEAN_RATING))}
"""Measures that set an agent against its table, each with the level of an average agent."""
_TITLES = {
    "rating": "Elo rating",
    "mean_turns_finished": "Mean turns when finished",
    "blocked_rate": "Share blocked",
    "capped_rate": "Share capped",
    "blocked_hand_rate": "Share of hands blocked",
    "capped_hand_rate": "Share of hands capped",
    f"{IN_DETAIL.name}_per_seat_finished": f"{IN_DETAIL.name.capitalize()} a seat when finished",
} | {f"{measure.name}_per_seat": f"{measure.name.capitalize()} a seat" for measure in COUNTED}


@dataclass(frozen=True)
class _Points:
    """One measure across the cells: a row of the table for each point, and where it belongs."""

    table: pd.DataFrame
    records: list[CellRecord]
    agents: list[str]
    """Empty names for a measure of the whole table."""
    measure: str

    @property
    def percent(self) -> bool:
        is_edge_in_wins = self.measure == "edge" and self.records[0].plan.measure.is_rate
        return is_edge_in_wins or self.measure.endswith("rate")

    @property
    def title(self) -> str:
        title = _TITLES.get(self.measure, self.measure.replace("_", " ").capitalize())
        if self.measure == "edge":
            title += f" in {self.records[0].plan.measure.label}"
        if len(set(self.agents)) == 1 and self.agents[0]:
            title += f" of {charts.shorten(self.agents[0])}"
        units = {unit(record.cell.rules) for record in self.records}
        return f"{title}, in matches" if units == {"match"} else title

    def at(self, axis: str) -> list[Any]:
        return [record.cell.coordinates[axis] for record in self.records]

    def labels(self, without: str | None = None) -> list[str]:
        """Each point's coordinates, and its agent if cells have more than one."""
        shared = len(self.table) > self.table["cell"].nunique()
        labels = []
        for record, agent in zip(self.records, self.agents, strict=True):
            others = {k: v for k, v in record.cell.coordinates.items() if k != without}
            labels.append(", ".join(filter(None, [agent if shared else "", wording.label(others)])))
        return labels

    def colours(self, labels: list[str]) -> dict[str, str]:
        cells = {record.layout.index: record for record in self.records}
        colours = {index: plots.colours(record) for index, record in cells.items()}
        return {
            label: colours[record.layout.index].get(agent, charts.NEUTRAL)
            for label, record, agent in zip(labels, self.records, self.agents, strict=True)
        }

    def fair_shares(self) -> list[float]:
        """Those of the points, if they are win rates."""
        return [plots.fair_share(each) for each in self.records if self.measure == "win_rate"]


def plot(
    records: sweep.Records,
    kind: str | None,
    ax: Axes | None,
    measure: str | None,
    x: str | None,
    agents: str | Sequence[str] | None,
) -> Axes:
    plan = records[0].plan
    baseline, axes = records[plan.baseline], list(plan.cells[0].coordinates)
    kind = kind or ("sweep" if axes else plots.default_kind(baseline))
    kind = one_of("plot", kind, [*KINDS, *plots.kinds(baseline)])
    if kind not in KINDS:
        return plots.plot(baseline, kind, ax, agents)
    if not axes or (kind == "differences" and len(records) == 1):
        raise CardsimError("This study sweeps nothing. Plot win_rates, or add a [sweep].")
    if x is not None and x not in axes:
        raise unknown("axis", x, axes)

    if kind == "differences":
        is_by_size = measure is None and sweep.comparisons(records)
        table = sweep.differences(records, sweep.baselines(records) if is_by_size else ())
        table = table.rename(columns={"difference": "value"})
    elif plain_key(measure) in _RELATIVE:
        table = _relative.stacked(records)
    else:
        table = sweep.estimates.stacked(records)
    points = _select(records, table, measure or plan.rank_by, agents, kind != "differences")
    numeric = [axis for axis in axes if _are_numbers(points.at(axis))]
    along = x or max(numeric or axes, key=lambda axis: len(set(map(str, points.at(axis)))))
    if kind == "heatmap":
        return _heatmap(points, along, ax)
    if kind == "sweep" and along in numeric:
        return _lines(points, along, ax)
    return _rows(points, kind == "differences", ax)


@Table
def _relative(record: CellRecord) -> Columns:
    """Rows like those of `estimates`, for the measures that mean the same at any table size."""
    agents, elo = tables.contenders.columns(record), tables.elo.columns(record)
    edges = zip(*(agents[name] for name in ("agent", "edge", "edge_low", "edge_high")), strict=True)
    ratings = {row[0]: row for row in zip(*elo.values(), strict=True)}
    rows = [("edge", *row) for row in edges]
    rows += [("rating", *ratings[name]) for name in agents["agent"]]
    return from_rows(("measure", "agent", "value", "low", "high"), rows, labels=2)


def points_on_a_line(records: sweep.Records) -> int:
    """How many cells the default sweep strings together. Without a numeric axis, one."""
    cells = [record.cell.coordinates for record in records]
    axes = ({cell[axis] for cell in cells} for axis in cells[0])
    return max((len(values) for values in axes if _are_numbers(values)), default=1)


def _select(
    records: sweep.Records,
    table: pd.DataFrame,
    measure: str,
    agents: str | Sequence[str] | None,
    may_be_relative: bool,
) -> _Points:
    column = MEASURES[measure].columns[0] if measure in MEASURES else measure
    measure = one_of(
        "measure",
        column,
        dict.fromkeys([*table["measure"], *(_RELATIVE if may_be_relative else ())]),
    )
    table = table[table["measure"] == measure]
    if agents is not None:
        if table["agent"].isna().all():
            raise CardsimError(f"{measure} is a measure of the whole table. Leave out agent.")
        table = table[table["agent"].isin(plots.chosen(agents, list(table["agent"].unique())))]
    names = list(table["agent"].fillna(""))
    return _Points(table, [records[index] for index in table["cell"]], names, measure)


def _rows(points: _Points, are_differences: bool, ax: Axes | None) -> Axes:
    labels, shares = points.labels(), points.fair_shares()
    title, reference = points.title, _RELATIVE.get(points.measure)
    if are_differences:
        title, reference = f"{title}: change from the baseline", ("baseline", 0.0)
    elif _are_alike(shares):
        reference = ("fair share", shares[0])
    return charts.intervals(
        points.table.set_axis(pd.Index(labels)),
        title,
        colours=points.colours(labels),
        reference=reference,
        percent=points.percent,
        signed=are_differences or points.measure == "edge",
        ax=ax,
    )


def _lines(points: _Points, along: str, ax: Axes | None) -> Axes:
    labels, xs = points.labels(without=along), points.at(along)
    parts = points.table.set_axis(pd.Index(xs)).groupby(pd.Index(labels), sort=False)
    lines = {str(label): part.sort_index() for label, part in parts}
    colours = points.colours(labels)
    if len(set(colours.values())) == 1 < len(lines):
        colours = {}  # With one agent, colours are free to tell the lines apart.
    reference: tuple[str, Any] | None = _RELATIVE.get(points.measure)
    if shares := points.fair_shares():
        by_x = pd.Series(shares, xs).groupby(level=0)
        if all(_are_alike(list(part)) for _, part in by_x):
            reference = ("fair share", by_x.mean())
    return charts.bands(
        lines,
        along,
        points.title,
        colours=colours,
        reference=reference,
        percent=points.percent,
        ax=ax,
    )


def _heatmap(points: _Points, along: str, ax: Axes | None) -> Axes:
    rows, columns = points.labels(without=along), [in_words(at) for at in points.at(along)]
    table = points.table.assign(row=rows, column=columns)
    grid = table.pivot_table("value", "row", "column", sort=False, dropna=False)
    grid = grid.loc[list(dict.fromkeys(rows)), list(dict.fromkeys(columns))]
    title = f"{points.title}, by {along}"
    if not _are_numbers(points.at(along)) and len(grid.columns) > len(grid):
        grid = grid.T  # Words read best in rows.
    _, centre = _RELATIVE.get(points.measure, ("", None))
    return charts.matrix(grid, title, centre=centre, percent=points.percent, ax=ax)


def _are_numbers(values: Iterable[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _are_alike(shares: list[float]) -> bool:
    """Whether one line can stand for these fair shares, which unfinished games set apart."""
    return bool(shares) and max(shares) - min(shares) < 0.005


_MOST_LINES = 8
"""In one chart. The bands of more hide one another, so those get a heat map."""
_WORTH_A_CHART = 0.001
"""The share of games without a winner."""


@charts.colours_afresh()
def render(records: Sequence[CellRecord], size: str) -> str:
    plan, conclusion = records[0].plan, [*wording.conclusion(records), *wording.warnings(records)]
    subtitle = ", ".join([*_common_to_all(plan), size])
    page = page_of(records, str(plan.title), subtitle, conclusion, list(_sections(records)))
    return replace(page, rules_title="Rules of the baseline cell").html()


def _common_to_all(plan: Plan) -> Iterator[str]:
    """The game and the table size, unless they are swept."""
    games = {cell.rules.name for cell in plan.cells}
    sizes = {f"{cell.players} players" for cell in plan.cells}
    return (each.pop() for each in (games, sizes) if len(each) == 1)


def _sections(records: Sequence[CellRecord]) -> Iterator[Section]:
    plan, table = records[0].plan, wording.main_table(records)
    axes, cells, rows = len(plan.cells[0].coordinates), len(records), len(table["agent"])
    along = points_on_a_line(records)

    def pictures(height: float, kind: str, *measures: str | None) -> list[Picture]:
        return [
            draw_picture(partial(plot, records, kind, measure=measure, x=None, agents=None))
            for measure in (measures if height <= MOST_ROWS_IN_A_CHART else ())
        ]

    kind = "heatmap" if along > 1 and rows / along > _MOST_LINES else "sweep"
    main = pictures(rows / along, kind, None)
    if len({cell.players for cell in plan.cells}) > 1:
        rated = [] if any(cell.mode == "simulate" for cell in plan.cells) else ["rating"]
        main = pictures(rows / along, kind, "edge", *rated) + main
    if kind == "sweep" and (axes > 1 or rows > cells):
        main += pictures(max(rows / along, along), "heatmap", None)
    yield Section("Across the sweep", wording.rivals(records), main, table, axes + 1)
    yield Section("What the changes mean", terms=wording.meanings(records))
    if sweep.comparisons(records):
        text = f"Each bar is the change from {wording.name_of_baseline(records)}."
        yield Section("Against the baseline", text, pictures(rows, "differences", None))
    worst = sweep.estimates.stacked(records).groupby("measure")["value"].max()
    rates = "blocked_rate", "capped_rate", "blocked_hand_rate", "capped_hand_rate"
    common = [rate for rate in rates if worst.get(rate, 0) >= _WORTH_A_CHART]
    yield Section(
        "Length",
        "Blocked and capped games are left out of the turns. The table above counts them.",
        pictures(cells / along, "sweep", "mean_turns_finished", *common),
    )
    counters = [each for each in COUNTERS if any(each in cell.measures for cell in plan.cells)]
    per_seat = pictures(cells / along, "sweep", *(f"{each.name}_per_seat" for each in counters))
    yield Section(" and ".join(each.name for each in counters).capitalize(), "", per_seat)
