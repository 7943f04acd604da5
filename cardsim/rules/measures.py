"""What is counted of a game, and the measures by which play is judged."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from cardsim.rules.options import HouseRules
from cardsim.support.errors import CardsimError, one_of

OUTCOMES = ("won", "blocked", "capped")

SEAT_COUNTS = (
    "plays", "wilds_played", "attacks_played", "drawn", "penalty_cards", "passes",
    "times_on_one_card", "wilds_dealt", "longest_suit_dealt", "cards_left", "points_left",
    "refills",
)  # fmt: skip
"""What a replay counts for each game and seat."""


class Cause(NamedTuple):
    """A reason for which a counter goes up."""

    name: str
    in_a_chart: str
    in_a_transcript: str


@dataclass(frozen=True)
class Measure:
    """Something that each seat gets from a game. Sums, tables and charts all follow from this."""

    name: str
    field: str = ""
    """The array of the engine's view that counts it by seat. Wins have none."""
    spread_plot: str = ""
    """The name of the chart of its distribution."""
    needs: str = ""
    """The option without which it isn't counted."""
    sign: int = 0
    """1 if more is better, and -1 if less is. With 0 it is unranked, and has no more fields."""
    phrase: str = ""
    """How a sentence gives an agent's mean."""
    margin: float = 0
    """The default of `--margin`."""
    reward_scale: float = 1.0
    """What training multiplies it by, to bring it near 1."""
    is_counter: bool = False
    """Whether it is tallied beside the score. A counter also has a mean over all seats."""
    causes: tuple[Cause, ...] = ()
    """A counter with causes is also told in detail: by cause, by median and in finished games."""

    @property
    def is_rate(self) -> bool:
        return not self.field

    @property
    def columns(self) -> tuple[str, str, str]:
        """Its columns in a table: the mean, and the ends of the interval."""
        means = f"mean_{self.name}", f"{self.name}_low", f"{self.name}_high"
        return ("win_rate", "low", "high") if self.is_rate else means

    @property
    def causes_plot(self) -> str:
        return f"{self.name.removesuffix('s')}_causes"

    @property
    def label(self) -> str:
        return self.columns[0].replace("_", " ")


WINS = Measure("wins", sign=1, phrase="wins {mean} of its {games}", margin=0.005)
POINTS = Measure(
    "points", field="scores", spread_plot="scores",
    sign=1, phrase="scores {mean} points a {game}", margin=0.25, reward_scale=1 / 100,
)  # fmt: skip
PENALTY_POINTS = replace(POINTS, sign=-1, phrase="is charged {mean} points a {game}")
PLACE = Measure(
    "place", field="places", spread_plot="places", needs="play_on",
    sign=-1, phrase="has a mean place of {mean}", margin=0.01,
)  # fmt: skip
DRINKS = Measure(
    "drinks", field="drinks", spread_plot="drink_counts", needs="drinks",
    sign=-1, phrase="takes {mean} drinks a {game}", margin=0.1, reward_scale=1 / 20,
    is_counter=True,
    causes=(
        Cause("match", "card matched", "their card was matched"),
        Cause("call", "a rival's call", "the call"),
        Cause("caught", "forgot to call", "caught"),
        Cause("no_play", "nothing to play", "nothing to play"),
        Cause("skip", "skipped", "the card"),
        Cause("gift", "given by a rival", "a gift"),
        Cause("draw_card", "draw penalty", "the penalty"),
        Cause("draw_wild", "wild draw penalty", "the penalty"),
        Cause("table_rule", "table rule", "a table rule"),
    ),
)  # fmt: skip
SHOTS = Measure("shots", field="shots", spread_plot="shot_counts", needs="drinks", is_counter=True)

COUNTED = (POINTS, PLACE, DRINKS, SHOTS)
"""The measures in a seat's row of a finished game. A row ends with the last that it needs."""
COUNTERS = tuple(measure for measure in COUNTED if measure.is_counter)
(IN_DETAIL,) = (measure for measure in COUNTERS if measure.causes)
"""The counter whose causes a game's state and a run's sums keep."""
CAUSES = tuple(cause.name for cause in IN_DETAIL.causes)
MEASURES = {measure.name: measure for measure in (WINS, *COUNTED)}
"""By name. Whether more points are better depends on the rules: see `measure_under`."""


def measure_under(rules: HouseRules, name: str) -> Measure:
    return PENALTY_POINTS if name == "points" and rules.scoring == "penalty" else MEASURES[name]


def measures_of(rules: HouseRules) -> list[Measure]:
    """The measures that these rules count."""
    names = (name for name, m in MEASURES.items() if not m.needs or getattr(rules, m.needs))
    return [measure_under(rules, name) for name in names]


def usual_measure(*rules: HouseRules) -> Measure:
    """What players under all of these rules are trying for."""
    return PLACE if all(each.play_on for each in rules) else WINS


def ranked_measure(name: str, rules: HouseRules | None = None) -> Measure:
    """The measure that a user named as the one to do well at. The rules must count it."""
    measure = MEASURES[one_of("measure", name, (m.name for m in MEASURES.values() if m.sign))]
    if rules is None:
        return measure
    if measure.needs and not getattr(rules, measure.needs):
        raise CardsimError(
            f"{rules.name} counts no {measure.field}. "
            f"Use wins or points, or set the rule {measure.needs}=yes."
        )
    return measure_under(rules, measure.name)


def shared_measure(name: str | None, rules: Iterable[HouseRules]) -> Measure:
    """The same for several sets of rules. With no name, it is their usual one."""
    tables = list(rules)
    found = {ranked_measure(name or usual_measure(*tables).name, each) for each in tables}
    if len(found) > 1:
        raise CardsimError(
            "More points are better under scoring=winner, and fewer under scoring=penalty, so "
            "points can't rank both. Use wins, or keep to one scoring."
        )
    return found.pop()
