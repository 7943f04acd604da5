"""What goes on the page, and in which order."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
import matplotlib
from matplotlib.axes import Axes

from cardsim import charts
from cardsim.experiments import frames, plots, study_plots, sweep, wording
from cardsim.experiments.record import CellRecord
from cardsim.experiments.study_result import StudyResult
from cardsim.report import method
from cardsim.rules.words import sections as rule_sections
from cardsim.version import __version__

_MOST_ROWS_IN_A_CHART = 60
_MOST_PAIRS = 500
_NOTABLE = {
    "longest": "The longest that was won",
    "highest_score": "The highest score",
    "blocked": "A blocked one",
    "capped": "A capped one",
}


@dataclass
class Picture:
    source: str
    description: str


@dataclass
class Section:
    title: str
    text: str = ""
    pictures: list[Picture] = field(default_factory=list)
    table: Mapping[str, Sequence[str]] | None = None
    labels: int = 1
    """How many of the table's columns are names and not figures."""


def render(records: Sequence[CellRecord]) -> str:
    plan = records[0].plan
    first = records[plan.baseline]
    if len(records) > 1:
        study = StudyResult(records)
        title, subtitle = plan.title, study._heading().removeprefix(f"{plan.title}: ")
        conclusion, sections = [*sweep.conclusion(records), *study.warnings], _of_study(records)
    else:
        title, subtitle = plan.title or _title(first), wording.heading(first)
        conclusion, sections = wording.conclusion(first), _of_cell(first)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        conclusion=conclusion,
        sections=list(sections),
        disqualified=plan.disqualified,
        notable={_NOTABLE[kind]: game for kind, game in _notable(records).items()},
        entrants={e.agent: e for cell in plan.cells for e in cell.entrants}.values(),
        method=method.paragraphs(records),
        rules_title="Rules of the baseline cell" if len(records) > 1 else "Rules",
        rules=rule_sections(first.layout.cell.rules),
        command=plan.command,
        version=__version__,
        zip=zip,
    )


def _title(record: CellRecord) -> str:
    cell = record.layout.cell
    if cell.is_duel:
        return " against ".join(cell.names)
    return f"{'Fixed seats' if cell.mode == 'simulate' else 'Tournament'}: {cell.rules.name}"


def _notable(records: Sequence[CellRecord]) -> dict[str, int]:
    best: dict[str, int] = {}
    for place, kind in enumerate(_NOTABLE):
        record = max(records, key=lambda each: int(each.tally.notable[place, 0]))
        best |= {k: game for k, game in frames.notable(record).items() if k == kind}
    return best


def _picture(draw: Callable[[Axes], Axes]) -> Picture:
    ax, file = draw(charts.detached_axes()), io.BytesIO()
    # Text stays text, so the reader's fonts supply whatever letters ours lack.
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "cardsim"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph")
        ax.figure.figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}"
    return Picture(source, f"Chart: {ax.get_ylabel()} {ax.get_xlabel()}".replace("\n", " "))


def _of_cell(record: CellRecord) -> Iterator[Section]:
    cell = record.layout.cell
    small = len(cell.entrants) <= _MOST_ROWS_IN_A_CHART
    fixed = cell.mode == "simulate"

    def pictures(*kinds: str) -> list[Picture]:
        shown = [kind for kind in dict.fromkeys(kinds) if small or kind in ("lengths", "seats")]
        return [_picture(lambda ax: plots.plot(record, kind, ax)) for kind in shown]  # noqa: B023

    main = pictures(plots.default_kind(record), "win_rates")
    yield Section("Standings", "", main, wording.main_table(record), 1 + fixed)
    yield Section(
        "Head to head",
        "Verdicts are corrected for the number of pairs." if len(cell.entrants) > 2 else "",
        pictures("head_to_head") + (pictures("ratings") if len(cell.entrants) > 2 else []),
        _pairs(record) if len(record.layout.pairs) <= _MOST_PAIRS else None,
        2,
    )
    yield Section("Points", "", pictures("scores"))
    if cell.rules.drinks:
        means = [] if record.plan.rank_by == "drinks" else ["drinks"]
        yield Section(
            "Drinks and shots",
            "",
            pictures(*means, "drink_causes", "drink_counts", "shots", "shot_counts"),
        )
    yield Section("Length, and games that nobody won", wording.lengths(record), pictures("lengths"))
    text = "The agents kept their seats, so this is not the seats' effect alone." if fixed else ""
    yield Section("Seat advantage", text, pictures("seats"))
    yield Section("As the games accumulated", "", pictures("convergence"))


def _pairs(record: CellRecord) -> dict[str, list[str]]:
    rows = frames.pairs(record).to_dict("records")
    return {
        "agent": [row["agent"] for row in rows],
        "rival": [row["rival"] for row in rows],
        "share": [wording.figure(row["share"], True) for row in rows],
        "95% interval": [wording.span(row["low"], row["high"], True) for row in rows],
        "verdict": [row["verdict"] for row in rows],
    }


def _of_study(records: Sequence[CellRecord]) -> Iterator[Section]:
    plan, table = records[0].plan, sweep.main_table(records)
    axes, rows = len(plan.cells[0].place), len(table["agent"])

    def pictures(count: int, *charted: tuple[str, str | None]) -> list[Picture]:
        return [
            _picture(lambda ax: study_plots.plot(records, kind, ax, measure, None, None))  # noqa: B023
            for kind, measure in (charted if count <= _MOST_ROWS_IN_A_CHART else ())
        ]

    kinds = ["sweep", *(["heatmap"] if axes > 1 or rows > len(records) else [])]
    yield Section(
        "Across the sweep", "", pictures(rows, *((k, None) for k in kinds)), table, axes + 1
    )
    baseline = sweep.label(plan.cells[plan.baseline].place)
    yield Section(
        "Against the baseline",
        f"The baseline is {baseline}.",
        pictures(rows, ("differences", None)),
    )
    text = "Blocked and capped games are left out here. The table above counts them."
    yield Section("Length", text, pictures(len(records), ("sweep", "mean_turns_finished")))
    if any(cell.rules.drinks for cell in plan.cells):
        drinks = pictures(len(records), ("sweep", "drinks_per_seat"), ("sweep", "shots_per_seat"))
        yield Section("Drinks and shots", "", drinks)
