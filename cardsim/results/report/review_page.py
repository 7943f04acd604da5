"""What goes on a review's page, and in which order."""

from functools import partial

from cardsim.results import wording
from cardsim.results.report.template import Section, by_description, draw_picture, fill_page
from cardsim.results.review import wording as review_wording
from cardsim.results.review.result import IN_THE_TEXT, KINDS, Review
from cardsim.rules.words import sections as rule_sections

_METHOD = [
    "A decision's cost is what the reference would get by taking over just before it, less what it "
    "would get by taking over just after. The costs add up to the whole gap. They are means for "
    "each game played, with 95% intervals taken across deals.",
    "A suggestion's cost is that of the decisions at which the reference followed it and the agent "
    "did not. No decision counts for two. A tip is suggested only if it also helps a list of tips "
    "in games of its own: the agent's, or else that of save-the-eight.",
    "The worst mistakes were picked from a sample of the early moves unlike the reference's. "
    "Each was played out over hidden hands that agree with what the agent could see, and then "
    "measured again in new ones. So neither hindsight nor luck has chosen them.",
]


def render_review(review: Review) -> str:
    record = review._record
    cell, unit = record.cell, review_wording.unit_of(record)
    first, *later = review._sentences()
    on_mistakes = "Each cost is that of one move, in its own position."
    sections = [
        Section("What to change", examples=review._what_to_change()),
        Section("The worst mistakes", on_mistakes, examples=review._worst_mistakes()),
        Section(
            "Where the gap comes from",
            sentences=[each for each in later if each not in review.warnings],
        ),
    ]
    for kind, words in KINDS.items():
        if len(review._standard(kind)):
            chart, is_folded = draw_picture(partial(review.plot, kind)), kind not in IN_THE_TEXT
            sections.append(
                Section(f"By {words}", "", [chart], review._table(kind), is_folded=is_folded)
            )
    return fill_page(
        "page.html",
        folds=False,
        not_entered={},
        repeats=not review.warnings,
        title=f"Review of {cell.entrants[0].agent}",
        subtitle=f"{wording.heading(record)}. Costs are in {unit}.",
        conclusion=[first, *review.warnings],
        sections=sections,
        disqualified=(),
        notable={},
        agents=by_description([*cell.entrants, review._reference]),
        method=_METHOD,
        rules_title="Rules",
        rules=rule_sections(cell.rules),
        command=review.command,
    )


def render_fault(agent: str, reason: str) -> str:
    """The page of an agent that could not be reviewed."""
    return fill_page("fault.html", title=f"Review of {agent}", reason=reason)
