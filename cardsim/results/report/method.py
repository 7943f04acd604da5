"""The report's account of how its figures were made."""

from collections.abc import Sequence

from cardsim.runs.storing.record import CellRecord


def paragraphs(records: Sequence[CellRecord]) -> list[str]:
    plan, cell = records[0].plan, records[0].cell
    seating = {
        "simulate": "The agents kept their seats, and every game had a deal of its own.",
        "compare": "One agent sat against a table of its rival.",
        "against": "Each of two agents sat against a table of the same rival, on the same deals.",
        "league": "Each member sat against a table of each other member, on the same deals.",
        "tournament": "Every pair met, or with more than two players agents sat at mixed tables.",
    }[cell.mode]
    if cell.mode != "simulate":
        seating += " Each deal was played in every rotation of the seats."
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
