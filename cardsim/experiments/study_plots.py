"""The plots across a study's cells."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from cardsim import charts
from cardsim.errors import CardsimError, one_of, unknown
from cardsim.experiments import plots, sweep
from cardsim.experiments.frames import COLUMNS

KINDS = ("sweep", "heatmap", "differences")


def plot(
    records: sweep.Records,
    kind: str | None,
    ax: Axes | None,
    measure: str | None,
    x: str | None,
    agent: str | None,
) -> Axes:
    plan = records[0].plan
    baseline, axes = records[plan.baseline], list(plan.cells[0].place)
    kind = kind or ("sweep" if axes else plots.default_kind(baseline))
    kind = one_of("plot", kind, [*KINDS, *plots.kinds(baseline)])
    if kind not in KINDS:
        return plots.plot(baseline, kind, ax)
    if not axes or (kind == "differences" and len(records) == 1):
        raise CardsimError("This study sweeps nothing. Plot win_rates, or add a [sweep].")
    if x is not None and x not in axes:
        raise unknown("axis", x, axes)

    if kind == "differences":
        table = sweep.stacked(records, lambda record: sweep.differences(record, baseline))
    else:
        table = sweep.stacked(records, sweep.estimates)
    measure = measure or plan.rank_by
    measure = one_of("measure", COLUMNS.get(measure, [measure])[0], table["measure"].unique())
    table = table[table["measure"] == measure].rename(columns={"difference": "value"})
    if agent is not None:
        if agent not in set(table["agent"]):
            raise unknown("agent for this measure", agent, table["agent"].dropna().unique())
        table = table[table["agent"] == agent]

    places = [plan.cells[index].place for index in table["cell"]]
    numeric = [axis for axis in axes if all(_is_number(place[axis]) for place in places)]
    along = x or max(numeric or axes, key=lambda axis: len({str(p[axis]) for p in places}))
    names = list(table["agent"].fillna(""))
    # An agent that is swept under one name, or is the only one, needs no mention in each label.
    shown = names if len(table) > table["cell"].nunique() else [""] * len(names)
    title, percent = measure.replace("_", " ").capitalize(), measure.endswith("rate")
    if len(set(names)) == 1 and names[0]:
        title += f" of {charts.shorten(names[0])}"
    agent_colours = charts.colours_for(name for name in names if name)

    def labels(without: str | None) -> list[str]:
        rest = [sweep.label({k: v for k, v in place.items() if k != without}) for place in places]
        return [", ".join(filter(None, pair)) for pair in zip(rest, shown, strict=True)]

    if kind == "heatmap":
        columns = [sweep.label({along: place[along]}) for place in places]
        table = table.assign(row=[label or title for label in labels(along)], column=columns)
        grid = table.pivot_table("value", "row", "column", sort=False, dropna=False)
        return charts.matrix(
            grid.T if len(grid.columns) > 8 else grid, title, percent=percent, ax=ax
        )
    if kind == "sweep" and along in numeric:
        table = table.assign(line=labels(along), at=[place[along] for place in places])
        lines = {
            str(k): part.set_index("at").sort_index()
            for k, part in table.groupby("line", sort=False)
        }
        colours = charts.colours_for(lines) if len(axes) > 1 else agent_colours
        colours = colours | {"": agent_colours.get(names[0], charts.NEUTRAL)}
        return charts.bands(lines, along, title, colours=colours, percent=percent, ax=ax)
    colours = {
        row: agent_colours[name] for row, name in zip(labels(None), names, strict=True) if name
    }
    reference = None
    if kind == "differences":
        title, reference = f"{title}, less the baseline's", ("baseline", 0.0)
    rows = table.set_axis(pd.Index(labels(None)))
    return charts.intervals(
        rows, title, colours=colours, reference=reference, percent=percent, ax=ax
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
