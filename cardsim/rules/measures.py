"""What is counted of a game, and the measures by which play is judged."""

from cardsim.errors import CardsimError, one_of
from cardsim.rules.model import Rules

OUTCOMES = ("won", "blocked", "capped")
CAUSES = (
    "match", "call", "caught", "no_play", "skip", "gift", "draw_card", "draw_wild", "table_rule",
)  # fmt: skip
"""Why a drink is taken."""

SIGNS = {"wins": 1, "points": 1, "drinks": -1}
"""Whether more of a measure is better (1) or worse (-1)."""


def check_measure(measure: str, rules: Rules) -> str:
    """Return the measure's name, if these rules count it."""
    name = one_of("measure", measure, SIGNS)
    if name == "drinks" and not rules.drinks:
        raise CardsimError(
            f"{rules.name} counts no drinks. Use wins or points, or set the rule drinks=yes."
        )
    return name
