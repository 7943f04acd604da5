"""What goes on a review's page, and in which order."""

from functools import partial

from cardsim.results import wording
from cardsim.results.report.template import Section, by_description, draw_picture, fill_page
from cardsim.results.review import wording as review_wording
from cardsim.results.review.result import KINDS, Review
from cardsim.rules.words import sections as rule_sections

_METHOD = [
    "A decision's cost is what the reference would get by taking over just before it, less what it "
    "would get by taking over just after. The costs add up to the whole gap. They are means for "
    "each game played, with 95% intervals taken across deals.",
    "The worst mistakes were picked from a sample of the moves that depart from the reference's. "
    "Each was played out over hidden hands that agree with what the agent could see, and then "
    "measured again in new ones. So neither hindsight nor luck has chosen them.",
]


def render_review(review: Review) -> str:
    record = review._record
    cell, unit = record.cell, review_wording.unit_of(record)
    sections = [
        Section(f"By {words}", "", [draw_picture(partial(review.plot, kind))], review._table(kind))
        for kind, words in KINDS.items()
        if len(review._standard(kind))
    ]
    if len(review.mistakes):
        columns = review_wording.mistake_columns(review.mistakes, record.plan.measure, cell.rules)
        text = "Each cost is that of one move, in its own position."
        sections.insert(1, Section("The worst mistakes", text, [], columns, len(columns) - 1))
    return fill_page(
        title=f"Review of {cell.entrants[0].agent}",
        subtitle=f"{wording.heading(record)}. Costs are in {unit}.",
        conclusion=review._sentences(),
        sections=sections,
        disqualified=(),
        notable={},
        agents=by_description([*cell.entrants, review._reference]),
        method=_METHOD,
        rules_title="Rules",
        rules=rule_sections(cell.rules),
        command=review.command,
    )
