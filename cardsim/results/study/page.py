"""What goes on a study's page, and in which order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from cardsim import charts
from cardsim.results.report.page import MOST_ROWS_IN_A_CHART, page_of
from cardsim.results.report.template import Picture, Section, draw_picture
from cardsim.results.study import plots as study_plots, sweep
from cardsim.rules.measures import COUNTERS
from cardsim.runs.planning.plan import Plan
from cardsim.runs.storing.record import CellRecord

_WORTH_A_CHART = 0.001
"""The share of games without a winner."""


@charts.colours_afresh()
def render(records: Sequence[CellRecord], size: str) -> str:
    plan, conclusion = records[0].plan, [*sweep.conclusion(records), *sweep.warnings(records)]
    subtitle = ", ".join([*_common_to_all(plan), size])
    page = page_of(records, str(plan.title), subtitle, conclusion, list(_sections(records)))
    return replace(page, rules_title="Rules of the baseline cell").html()


def _common_to_all(plan: Plan) -> Iterator[str]:
    """The game and the table size, unless they are swept."""
    games = {cell.rules.name for cell in plan.cells}
    sizes = {f"{cell.players} players" for cell in plan.cells}
    return (each.pop() for each in (games, sizes) if len(each) == 1)


def _sections(records: Sequence[CellRecord]) -> Iterator[Section]:
    plan, table = records[0].plan, sweep.main_table(records)
    axes, cells, rows = len(plan.cells[0].coordinates), len(records), len(table["agent"])
    along = study_plots.points_on_a_line(records)

    def pictures(height: float, kind: str, *measures: str | None) -> list[Picture]:
        return [
            draw_picture(
                partial(study_plots.plot, records, kind, measure=measure, x=None, agents=None)
            )
            for measure in (measures if height <= MOST_ROWS_IN_A_CHART else ())
        ]

    main = pictures(rows / along, "sweep", None)
    if len({cell.players for cell in plan.cells}) > 1:
        rated = [] if any(cell.mode == "simulate" for cell in plan.cells) else ["rating"]
        main = pictures(rows / along, "sweep", "edge", *rated) + main
    if axes > 1 or rows > cells:
        main += pictures(max(rows / along, along), "heatmap", None)
    yield Section("Across the sweep", sweep.rivals(records), main, table, axes + 1)
    yield Section("What the changes mean", terms=sweep.meanings(records))
    text = f"The baseline cell: {sweep.label(plan.cells[plan.baseline].coordinates)}."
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
