"""What is counted of a game, and the measures by which play is judged."""

from dataclasses import dataclass

from cardsim.rules.options import HouseRules
from cardsim.support.errors import CardsimError, one_of

OUTCOMES = ("won", "blocked", "capped")
CAUSES = (
    "match", "call", "caught", "no_play", "skip", "gift", "draw_card", "draw_wild", "table_rule",
)  # fmt: skip
"""Why a drink is taken."""


@dataclass(frozen=True)
class Measure:
    """Something that each seat gets from a game. Sums, tables and charts all follow from this."""

    name: str
    field: str = ""
    """The array of the engine's view that counts it by seat. Wins have none."""
    spread_plot: str = ""
    """The name of the chart of its distribution."""
    needs_drinks: bool = False
    sign: int = 0
    """1 if more is better, and -1 if less is. With 0 it is unranked, and has no more fields."""
    phrase: str = ""
    """How a sentence gives an agent's mean."""
    margin: float = 0
    """The default of `--margin`."""
    reward_scale: float = 1.0
    """What training multiplies it by, to bring it near 1."""

    @property
    def is_rate(self) -> bool:
        return not self.field

    @property
    def columns(self) -> tuple[str, str, str]:
        """Its columns in a table: the mean, and the ends of the interval."""
        means = f"mean_{self.name}", f"{self.name}_low", f"{self.name}_high"
        return ("win_rate", "low", "high") if self.is_rate else means

    @property
    def label(self) -> str:
        return self.columns[0].replace("_", " ")


WINS = Measure("wins", sign=1, phrase="wins {mean} of its {games}", margin=0.005)
POINTS = Measure(
    "points", field="scores", spread_plot="scores",
    sign=1, phrase="scores {mean} points a {game}", margin=0.25, reward_scale=1 / 100,
)  # fmt: skip
DRINKS = Measure(
    "drinks", field="drinks", spread_plot="drink_counts", needs_drinks=True,
    sign=-1, phrase="takes {mean} drinks a {game}", margin=0.1, reward_scale=1 / 20,
)  # fmt: skip
SHOTS = Measure("shots", field="shots", spread_plot="shot_counts", needs_drinks=True)

COUNTED = (POINTS, DRINKS, SHOTS)
"""The measures in a seat's row of a finished game. Those that need drinks come last."""
OF_DRINKS = tuple(measure for measure in COUNTED if measure.needs_drinks)
"""These also have a mean over all seats."""
MEASURES = {measure.name: measure for measure in (WINS, *COUNTED)}


def measures_of(rules: HouseRules) -> list[Measure]:
    """The measures that these rules count."""
    return [measure for measure in MEASURES.values() if rules.drinks or not measure.needs_drinks]


def ranked_measure(name: str, rules: HouseRules | None = None) -> Measure:
    """The measure that a user named as the one to do well at. The rules must count it."""
    measure = MEASURES[one_of("measure", name, (m.name for m in MEASURES.values() if m.sign))]
    if rules and measure not in measures_of(rules):
        raise CardsimError(
            f"{rules.name} counts no drinks. Use wins or points, or set the rule drinks=yes."
        )
    return measure
