"""Every key of a card, declared once: its name in a game file, its default, checks and words.

`Card`, the faces of a game file, the engine's tables and `cardsim rules` all follow from this.
A new key's default must leave every game as it was.
"""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from pydantic import Field

from cardsim.rules.declarations import Key, Need, a_card_that, key
from cardsim.rules.settings import ANY_CASE, LISTED, Name, Whole
from cardsim.support.text import counted, listing

Amount = Annotated[Whole, Field(ge=0, le=50)]
Points = Annotated[Whole, Field(ge=0, le=1000)]
Names = Annotated[tuple[Name, ...], Field(max_length=60), LISTED]
Victims = Literal["next", "previous", "others", "fewest", "chosen"]

_DRINKS = Need(lambda rules: rules.drinks, "drinks = yes")
_A_PENALTY = Need(
    lambda card: card.draws or card.drinks, "draw or drinks, as a skip is always the next player's"
)
_AN_ATTACK = Need(
    lambda card: any(c._penalty or c.skips or c.reverses or c.passes_on for c in card.answers),
    "a card to answer that skips the next player, or makes them draw",
)
_VICTIMS = {
    "next": "the next player",
    "previous": "the player before",
    "others": "everyone else",
    "fewest": "each rival who has the fewest cards",
    "chosen": "a rival of the player's choice",
}


def _wild(face: Any, rules: Any) -> str:
    return "" if not face.wild else "is wild" if face.suited else "fits any card"


def _penalty(face: Any, rules: Any) -> str:
    """Drinks, cards and the lost turn share a phrase where they fall on the same player."""
    deeds = [f"take {counted(face.drinks, 'drink')}"] if rules.drinks and face.drinks else []
    deeds += [f"draw {counted(face.draw, 'card')}"] if face.draw else []
    if face.falls_on != "next":
        at_once = [f"makes {_VICTIMS[face.falls_on]} {listing(deeds)} at once"] if deeds else []
        return ", and ".join(at_once + ["makes the next player lose the turn"] * face.skip)
    deeds += ["lose the turn"] if (rules.penalty_ends_turn if face.draw else face.skip) else []
    return f"makes the next player {listing(deeds)}" if deeds else ""


def _gift(face: Any, rules: Any) -> str:
    gift = f"lets the player give {counted(face.gives, 'drink')} to another"
    return gift if rules.drinks and face.gives else ""


def _answers(face: Any, rules: Any) -> str:
    passing = " to hand a draw penalty on" if face.passes_on else ""
    names = [rules._face_called(name) or name for name in face.answers]
    return f"may be laid in answer to {listing(names, 'or')}{passing}" if names else ""


def _without_answers(face: Any) -> str | None:
    fix = "List in answers the cards whose penalty it passes on."
    return None if face.answers else f"has passes_on, but no answers. {fix}"


def _demand(face: Any, rules: Any) -> str:
    if not face.demands:
        return ""
    return (
        f"has its player demand {listing(rules._ordinary_faces, 'or')}: until that player's next "
        "turn is over, only that face and cards that demand may be laid"
    )


def _without_a_suit(face: Any) -> str | None:
    return None if face.suited else "has discards_suit, but no suit. Give it suited = true."


def _bars(face: Any, rules: Any) -> str:
    bars = {"a player's last card": face.finishes, "the starter": face.starts}
    bars["laid on its own face"] = face.on_own_face
    barred = [what for what, is_allowed in bars.items() if not is_allowed]
    return f"can't be {listing(barred, 'or')}" if barred else ""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False, repr=False)
class CardKeys:
    """What a card does. The rules are put into words in this order."""

    points: int = key("points", Points, 0, is_effect=False, is_plain=True)
    is_wild: bool = key("wild", bool, False, _wild, is_plain=True, table="wilds")
    reverses: bool = key(
        "reverse", bool, False, "flips the direction", is_action=True, is_plain=True
    )
    swaps: bool = key(
        "swap", bool, False, "has the player swap hands with another of their choice",
        not_with=("rotate",), is_action=True, is_plain=True,
    )  # fmt: skip
    rotates: bool = key(
        "rotate", bool, False, "moves every hand one seat in the direction of play",
        is_action=True, is_plain=True,
    )  # fmt: skip
    skips: bool = key("skip", bool, False, is_action=True, is_plain=True)
    draws: int = key("draw", Amount, 0, _penalty, is_action=True, is_plain=True)
    """Cards for whoever it `falls_on`."""
    drinks: int = key("drinks", Amount, 0, needs=_DRINKS, is_plain=True, table="next_drinks")
    """Drinks for the same players."""
    falls_on: Victims = key(
        "falls_on", Annotated[Victims, ANY_CASE], "next",
        card_needs=_A_PENALTY, not_with=("answers",), is_effect=False,
    )  # fmt: skip
    """Anyone but the next player takes them at once, and keeps their turn."""
    gives: int = key("gives", Amount, 0, _gift, needs=_DRINKS, is_plain=True)
    """Drinks for a player of one's choice."""
    discards_suit: bool = key(
        "discards_suit", bool, False,
        "makes the player discard all their other cards of its {suit}, wilds aside",
        check=_without_a_suit, is_action=True,
    )  # fmt: skip
    demands: bool = key(
        "demands", bool, False, _demand, is_action=True,
        not_with=("wild", "skip", "reverse", "draw", "again", "swap", "rotate"),
    )  # fmt: skip
    again: bool = key(
        "again", bool, False, "gives the player another turn",
        not_with=("skip", "draw"), is_action=True, is_plain=True,
    )  # fmt: skip
    answers: tuple[Any, ...] = key("answers", Names, (), _answers, card_needs=_AN_ATTACK)
    """The cards against whose draw penalty or skip it may be laid, apart from `stacking`."""
    answers_in_suit: bool = key(
        "answers_in_suit", bool, False, "is an answer only in the {suit} in force, or on its face",
        needs=a_card_that("has answers", lambda card: card.answers), is_effect=False,
    )  # fmt: skip
    passes_on: bool = key(
        "passes_on", bool, False,
        not_with=("draw", "again", "swap", "rotate"), check=_without_answers, table="passers",
    )  # fmt: skip
    """As an answer to a draw penalty, it hands that on and doesn't cancel it."""
    multiplies: int = key(
        "multiplies", Annotated[Whole, Field(ge=1, le=100)], 1,
        "multiplies the game's points by {value} if a player goes out on it", is_plain=True,
    )  # fmt: skip
    finishes: bool = key("finishes", bool, True, _bars, is_effect=False, table="finishers")
    starts: bool = key("starts", bool, True, is_effect=False, is_plain=True, table="starters")
    on_own_face: bool = key("on_own_face", bool, True, is_effect=False, is_plain=True)

    @property
    def _penalty(self) -> int:
        """The cards that the next player will owe."""
        return self.draws if self.falls_on == "next" else 0


KEYS: dict[str, Key] = {each.name: each.metadata["key"] for each in fields(CardKeys)}
"""By their names in `Card`."""
