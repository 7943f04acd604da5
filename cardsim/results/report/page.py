"""What goes on a run's page, and in which order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from cardsim import charts
from cardsim.results import league, plots, tables, wording
from cardsim.results.report import method
from cardsim.results.report.template import (
    Picture,
    Section,
    by_description,
    draw_picture,
    fill_page,
)
from cardsim.results.study import plots as study_plots, sweep
from cardsim.results.study.result import StudyResult
from cardsim.rules.measures import OF_DRINKS, Measure
from cardsim.rules.words import sections as rule_sections
from cardsim.runs.planning.plan import Plan
from cardsim.runs.storing.record import CellRecord
from cardsim.support.text import counted, figure, listing, span

_MOST_ROWS_IN_A_CHART = 60
_MOST_PAIRS = 100
"""In one table. With more, each agent has its own lists."""
_WORTH_A_CHART = 0.001
"""The share of games without a winner."""
_DRINKS_TITLE = " and ".join(measure.name for measure in OF_DRINKS).capitalize()
_OPPOSITE = {"better": "worse", "worse": "better", "undecided": "undecided"}
_MET = {"better": "Beat", "worse": "Lost to", "undecided": "Too close to call with"}
_NOTABLE = {
    "longest": "The longest that was won",
    "highest_score": "The highest score",
    "blocked": "A blocked one",
    "capped": "A capped one",
}


@charts.colours_afresh()
def render(records: Sequence[CellRecord]) -> str:
    plan = records[0].plan
    first = records[plan.baseline]
    if len(records) > 1:
        study = StudyResult(records)
        size = study._heading().removeprefix(f"{plan.title}: ")
        title, subtitle = plan.title, ", ".join([*_common_to_all(plan), size])
        conclusion = [*sweep.conclusion(records), *sweep.warnings(records)]
        sections = _of_study(records)
    else:
        title, subtitle = plan.title or _title(first), wording.heading(first)
        conclusion, sections = wording.conclusion(first), _of_cell(first)
    if plan.league:
        day = plan.league.date
        subtitle = f"Standings of {day.day} {day:%B %Y}. {subtitle}." if day else f"{subtitle}."
        conclusion, sections = [], _of_league(first)
    return fill_page(
        "page.html",
        folds=bool(plan.league),
        repeats=not wording.unrepeatable(records),
        title=title,
        subtitle=subtitle,
        conclusion=conclusion,
        sections=list(sections),
        disqualified=list(_failures(first)),
        not_entered=plan.not_entered,
        notable={_NOTABLE[kind]: game for kind, game in _notable(records).items()},
        agents=by_description(entrant for cell in plan.cells for entrant in cell.entrants),
        method=method.paragraphs(records),
        rules_title="Rules of the baseline cell" if len(records) > 1 else "Rules",
        rules=rule_sections(first.cell.rules),
        command=plan.command,
    )


def _failures(record: CellRecord) -> Iterator[tuple[str, str]]:
    """A league's page is published, so it leaves out the frames with their code and paths."""
    for failure in record.plan.disqualified:
        reason = failure.reason.partition("\n")[0] if record.plan.league else failure.reason
        yield wording.failure_title(record, failure.agent), reason


def _title(record: CellRecord) -> str:
    cell = record.cell
    if cell.is_duel:
        return " against ".join(cell.names)
    if cell.mode == "against":
        return "{} or {}, against {}".format(*cell.names)
    kind = {"simulate": "Fixed seats", "league": "League"}.get(cell.mode, "Tournament")
    return f"{kind}: {cell.rules.name}"


def _common_to_all(plan: Plan) -> Iterator[str]:
    """The game and the table size, unless they are swept."""
    games = {cell.rules.name for cell in plan.cells}
    sizes = {f"{cell.players} players" for cell in plan.cells}
    return (each.pop() for each in (games, sizes) if len(each) == 1)


def _notable(records: Sequence[CellRecord]) -> dict[str, int]:
    best: dict[str, int] = {}
    for index, kind in enumerate(_NOTABLE):
        record = max(records, key=lambda each: int(each.tally.notable[index, 0]))
        best |= {k: game for k, game in tables.notable(record).items() if k == kind}
    return best


def _pictures(record: CellRecord, *kinds: str) -> list[Picture]:
    small = len(record.cell.entrants) <= _MOST_ROWS_IN_A_CHART
    shown = [kind for kind in dict.fromkeys(kinds) if small or kind in ("lengths", "seats")]
    return [draw_picture(partial(plots.plot, record, kind)) for kind in shown]


def _of_league(record: CellRecord) -> Iterator[Section]:
    """This page gets published, so the standings come first and the rest is folded away."""
    standings, *others = _of_cell(record)
    ranking = {k: v for k, v in (standings.table or {}).items() if k not in league.OF_THE_MIXTURE}
    failed = dict.fromkeys(wording.failure_title(record, f.agent) for f in record.plan.disqualified)
    yield replace(standings, table=ranking, pictures=[])
    yield Section("Hand-ins that failed", sentences=[f"{listing(list(failed))}."] if failed else [])
    yield _wins_and_losses(record)
    in_short = [*wording.finding(record), *wording.on_other_measures(record)]
    yield Section("In short", "", standings.pictures, sentences=in_short)
    warnings = [*wording.caveats(record), *wording.unrepeatable([record])]
    equilibrium = Section(
        "Equilibrium",
        "No member beats this mixture. Weak members don't move it.",
        _pictures(record, "equilibrium"),
        league.mixture_table(record),
        sentences=list(league.on_the_mixture(record)),
    )
    for section in (
        *_history(record),
        Section("Warnings", sentences=warnings),
        equilibrium,
        *others,
    ):
        yield replace(section, is_folded=True)


def _of_cell(record: CellRecord) -> Iterator[Section]:
    cell = record.cell
    small = len(cell.entrants) <= _MOST_ROWS_IN_A_CHART
    fixed, pictures = cell.mode == "simulate", partial(_pictures, record)
    main = pictures(plots.default_kind(record), "win_rates")
    yield Section("Standings", "", main, wording.main_table(record), wording.label_columns(record))
    if cell.has_alternatives and small:
        text = "Each agent's mean less the other's. Verdicts are corrected for their number."
        gaps = _differences(
            tables.paired_differences(record), ("agent", "other"), record.plan.measure
        )
        yield Section("On the same deals", text, [], gaps, 2)
    yield Section(
        "Head to head",
        "Verdicts are corrected for the number of pairs." if len(cell.entrants) > 2 else "",
        pictures("head_to_head") + (pictures("ratings") if len(cell.entrants) > 2 else []),
        _pairs(record) if len(record.layout.pairs) <= _MOST_PAIRS else None,
        2,
    )
    if len(record.layout.pairs) > _MOST_PAIRS and not record.plan.league:
        yield _wins_and_losses(record)
    if cell.rules.play_on:
        means = [] if plots.default_kind(record) == "place" else ["place"]
        yield Section("Places", "", pictures(*means, "places"))
    yield Section("Points", "", pictures("scores"))
    if cell.rules.drinks:
        kinds = [kind for measure in OF_DRINKS for kind in plots.kinds_for(measure)]
        others = [kind for kind in kinds if kind != plots.default_kind(record)]
        yield Section(_DRINKS_TITLE, "", pictures(*others))
    yield Section("Length, and games that nobody won", wording.lengths(record), pictures("lengths"))
    text = "The agents kept their seats, so this is not the seats' effect alone." if fixed else ""
    yield Section("Seat advantage", text, pictures("seats"))
    yield Section("As the games accumulated", "", pictures("convergence"))


def _pairs(record: CellRecord) -> dict[str, list[str]]:
    """Each pair from the side of the agent that stands higher, in the order of the standings."""
    ranked = dict.fromkeys([*tables.standings(record)["agent"], *record.cell.names])
    rank = {name: index for index, name in enumerate(ranked)}
    rows = tables.pairs(record).to_dict("records")
    for row in rows:
        if rank[row["agent"]] > rank[row["rival"]]:
            row.update(agent=row["rival"], rival=row["agent"], verdict=_OPPOSITE[row["verdict"]])
            row.update(share=1 - row["share"], low=1 - row["high"], high=1 - row["low"])
    rows.sort(key=lambda row: (rank[row["agent"]], rank[row["rival"]]))
    return {
        "agent": [row["agent"] for row in rows],
        "rival": [row["rival"] for row in rows],
        "share": [figure(row["share"], True) for row in rows],
        "95% interval": [span(row["low"], row["high"], True) for row in rows],
        "verdict": [row["verdict"] for row in rows],
    }


def _wins_and_losses(record: CellRecord) -> Section:
    found: dict[str, dict[str, list[tuple[float, str]]]] = {
        name: {verdict: [] for verdict in _MET}
        for name in sorted(record.cell.names, key=str.casefold)
    }
    for row in tables.pairs(record).dropna().to_dict("records"):
        found[row["agent"]][row["verdict"]].append((row["share"], row["rival"]))
        found[row["rival"]][_OPPOSITE[row["verdict"]]].append((1 - row["share"], row["agent"]))
    picker = {
        name: {
            f"{_MET[verdict]} {counted(len(rivals), 'rival')}": ", ".join(
                f"{rival} ({share:.0%})" for share, rival in sorted(rivals, reverse=True)
            )
            for verdict, rivals in met.items()
            if rivals
        }
        for name, met in found.items()
    }
    text = "Each figure is the chosen agent's share of the wins between the two. "
    text += "With so many pairs, only a wide gap counts as a win or a loss."
    return Section("Who beat whom", text, picker=picker)


def _history(record: CellRecord) -> Iterator[Section]:
    table = league.history(record)
    fits = 0 < table.dropna()["agent"].isin(record.cell.names).sum() <= _MOST_ROWS_IN_A_CHART
    pictures = [draw_picture(partial(plots.plot, record, "history"))] if fits else []
    if len(table):
        text = "Each version's gain on the one before, with the same rivals and deals. "
        text += "Verdicts are corrected for their number."
        columns = _differences(table, ("agent", "version", "rivals"), record.plan.measure)
        news = list(league.on_the_changes(record))
        yield Section("Changes", text, pictures, columns, sentences=news)


def _differences(
    table: pd.DataFrame, labels: Sequence[str], measure: Measure
) -> dict[str, list[str]]:
    gaps = table[list(tables.DIFFERENCE)].to_numpy()
    return {label: list(map(str, table[label])) for label in labels} | {
        measure.label: [wording.change(size, low, high, measure) for size, low, high in gaps],
        "verdict": list(table["verdict"]),
    }


def _of_study(records: Sequence[CellRecord]) -> Iterator[Section]:
    plan, table = records[0].plan, sweep.main_table(records)
    axes, cells, rows = len(plan.cells[0].coordinates), len(records), len(table["agent"])
    along = study_plots.points_on_a_line(records)

    def pictures(height: float, kind: str, *measures: str | None) -> list[Picture]:
        return [
            draw_picture(
                partial(study_plots.plot, records, kind, measure=measure, x=None, agents=None)
            )
            for measure in (measures if height <= _MOST_ROWS_IN_A_CHART else ())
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
    if any(cell.rules.drinks for cell in plan.cells):
        drinks = pictures(cells / along, "sweep", *(f"{m.name}_per_seat" for m in OF_DRINKS))
        yield Section(_DRINKS_TITLE, "", drinks)
