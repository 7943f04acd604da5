"""What goes on a run's page, and in which order."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from cardsim import charts
from cardsim.results import plots, tables, wording
from cardsim.results.page_parts import Page, Picture, Section, draw_picture
from cardsim.rules.measures import Measure
from cardsim.runs.storing.folder import CellRecord
from cardsim.support.text import counted, figure, span


def paragraphs(records: Sequence[CellRecord]) -> list[str]:
    plan, cell = records[0].plan, records[0].cell
    seating = {
        "simulate": "The agents kept their seats, and every game had a deal of its own.",
        "compare": "One agent sat against a table of its rival.",
        "against": "Each of two agents sat against a table of the same rival, on the same deals.",
        "league": "Each member sat against a table of each other member, on the same deals.",
        "tournament": "Agents met in a round robin, or at mixed tables of three or more.",
    }[cell.mode]
    if cell.mode != "simulate":
        seating += " Each deal was played in every rotation of the seats."
        if any(each.rules.partners for each in plan.cells):
            seating += " With partners, an agent played both seats of a pair, and both won."
    if any(entrant.deal_seed is not None for each in plan.cells for entrant in each.entrants):
        seating += (
            " The exception is an agent that doesn't repeat: each of its games had a new deal."
        )
    if any(each.rules.is_match for each in plan.cells):
        seating += " Where the rules call for matches, a match is what is counted, won and rotated."
    text = [
        seating,
        "Figures are means for each seat played. Intervals are 95% ones, taken across deals, since "
        "games on one deal are not independent. A fair share is the table's total divided by its "
        "seats, and is tested deal by deal. Blocked and capped games are a win for nobody.",
    ]
    if any(each.rules.play_on for each in plan.cells):
        text.append(
            "Where play goes on for places, the first player out has won, whatever happens later. "
            "If play is then blocked or capped, those still in are placed by their cards."
        )
    if plan.margin is not None:
        text.append("The run could stop once decided, so its intervals are valid at every moment.")
    if len(records) > 1:
        text.append(
            "Cells with one seed share their deals, and the differences' intervals allow for that. "
            "They are not corrected for the number of cells, but the count in the conclusion is."
        )
    elif len(cell.entrants) > 2:
        text.append(
            "Ratings are Bradley-Terry on the Elo scale. Pairs' verdicts use Holm's correction."
        )
    return text


MOST_ROWS_IN_A_CHART = 60
_MOST_COLUMNS = 16
"""In the grid of pairs. A phone can't show the labels of more."""
_MOST_PAIRS = 100
"""In one table. With more, each agent has its own lists."""
_OPPOSITE = {"better": "worse", "worse": "better", "undecided": "undecided"}
_MET = {"better": "Beat", "worse": "Lost to", "undecided": "Too close to call with"}
_NOTABLE = {
    "longest": "The longest that was won",
    "highest_score": "The highest score",
    "blocked": "A blocked one",
    "capped": "A capped one",
}


@charts.colours_afresh()
def render(record: CellRecord) -> str:
    title, conclusion = record.plan.title or _title(record), wording.conclusion(record)
    sections = list(sections_of(record))
    return page_of([record], title, wording.heading(record), conclusion, sections).html()


def page_of(
    records: Sequence[CellRecord],
    title: str,
    subtitle: str,
    conclusion: Sequence[str],
    sections: Sequence[Section],
) -> Page:
    """A page that ends with the run's failures, games to watch, agents, rules and method."""
    plan = records[0].plan
    return Page(
        title,
        subtitle,
        conclusion,
        sections,
        entrants=[entrant for cell in plan.cells for entrant in cell.entrants],
        rules=records[plan.baseline].cell.rules,
        method=paragraphs(records),
        command=plan.command,
        repeats=not wording.unrepeatable(records),
        disqualified=[(failure.agent, failure.reason) for failure in plan.disqualified],
        not_entered=plan.not_entered,
        notable={_NOTABLE[kind]: game for kind, game in _notable(records).items()},
    )


def _title(record: CellRecord) -> str:
    cell = record.cell
    if cell.is_duel:
        return " against ".join(cell.names)
    if cell.mode == "against":
        return "{} or {}, against {}".format(*cell.names)
    kind = "Fixed seats" if cell.mode == "simulate" else "Tournament"
    return f"{kind}: {cell.rules.name}"


def _notable(records: Sequence[CellRecord]) -> dict[str, int]:
    best: dict[str, int] = {}
    for index, kind in enumerate(_NOTABLE):
        record = max(records, key=lambda each: int(each.tally.notable[index, 0]))
        best |= {k: game for k, game in tables.notable(record).items() if k == kind}
    return best


def _pictures(record: CellRecord, *kinds: str) -> list[Picture]:
    small = len(record.cell.entrants) <= MOST_ROWS_IN_A_CHART
    shown = [kind for kind in dict.fromkeys(kinds) if small or kind in ("lengths", "seats")]
    return [draw_picture(partial(plots.plot, record, kind)) for kind in shown]


def sections_of(record: CellRecord) -> Iterator[Section]:
    cell = record.cell
    small = len(cell.entrants) <= MOST_ROWS_IN_A_CHART
    fixed, pictures = cell.mode == "simulate", partial(_pictures, record)
    main = pictures(plots.default_kind(record), "win_rates")
    yield Section("Standings", "", main, wording.main_table(record), 1 + fixed)
    if cell.has_alternatives and small:
        text = "Each agent's mean less the other's. Verdicts are corrected for their number."
        gaps = difference_columns(
            tables.paired_differences(record), ("agent", "other"), record.plan.measure
        )
        yield Section("On the same deals", text, [], gaps, 2)
    grid = pictures("head_to_head") if len(cell.entrants) <= _MOST_COLUMNS else []
    yield Section(
        "Head to head",
        "Verdicts are corrected for the number of pairings." if len(cell.entrants) > 2 else "",
        grid + (pictures("ratings") if len(cell.entrants) > 2 else []),
        _pairs(record) if len(record.layout.pairs) <= _MOST_PAIRS else None,
        2,
    )
    if len(record.layout.pairs) > _MOST_PAIRS:
        yield wins_and_losses(record)
    if cell.rules.play_on:
        means = [] if plots.default_kind(record) == "place" else ["place"]
        yield Section("Places", "", pictures(*means, "places"))
    yield Section("Points", "", pictures("scores"))
    counters = [measure for measure in cell.measures if measure.is_counter]
    kinds = [kind for measure in counters for kind in plots.kinds_for(measure)]
    others = [kind for kind in kinds if kind != plots.default_kind(record)]
    yield Section(" and ".join(m.name for m in counters).capitalize(), "", pictures(*others))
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


def wins_and_losses(record: CellRecord) -> Section:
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


def difference_columns(
    table: pd.DataFrame, labels: Sequence[str], measure: Measure
) -> dict[str, list[str]]:
    gaps = table[list(tables.DIFFERENCE)].to_numpy()
    return {label: list(map(str, table[label])) for label in labels} | {
        measure.label: [wording.change(size, low, high, measure) for size, low, high in gaps],
        "verdict": list(table["verdict"]),
    }
