"""The rows of the two tables within the rules: the deck's faces and Make a Rule's menu."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cardsim.rules.limits import MAX_COPIES, MAX_KINDS
from cardsim.rules.settings import ANY_CASE, LISTED, Name, Settings, Whole
from cardsim.support.errors import CardsimError

Amount = Annotated[Whole, Field(ge=0, le=50)]
Points = Annotated[Whole, Field(ge=0, le=1000)]
Names = Annotated[tuple[Name, ...], Field(max_length=MAX_KINDS), LISTED]


class SingleCard(Settings):
    """The keys in which one suit's card differs from the rest of its face."""

    suit: Name
    points: Points | None = None
    wild: bool | None = None
    skip: bool | None = None
    reverse: bool | None = None
    draw: Amount | None = None
    drinks: Amount | None = None
    gives: Amount | None = None
    again: bool | None = None
    answers: Names | None = None
    finishes: bool | None = None
    starts: bool | None = None
    on_own_face: bool | None = None
    swap: bool | None = None
    rotate: bool | None = None
    passes_on: bool | None = None


class Face(Settings):
    """One face of the deck. `copies` counts per suit, or in all for a face without suits."""

    face: Name
    copies: Annotated[Whole, Field(ge=0, le=MAX_COPIES)] = 1
    points: Points = 0
    suited: bool = True
    wild: bool = False
    skip: bool = False
    reverse: bool = False
    draw: Amount = 0
    """Cards for the next player."""
    drinks: Amount = 0
    """Drinks for the next player."""
    gives: Amount = 0
    """Drinks for a player of one's choice."""
    again: bool = False
    answers: Names = ()
    """The faces or cards against whose draw penalty or skip it may be laid."""
    finishes: bool = True
    starts: bool = True
    on_own_face: bool = True
    swap: bool = False
    rotate: bool = False
    passes_on: bool = False
    """As an answer to a draw penalty, it hands that on and doesn't cancel it."""
    cards: Annotated[tuple[SingleCard, ...], Field(max_length=4)] = ()

    def in_suit(self, suit: str | None) -> "Face":
        """The keys of this face's card in one suit."""
        own = (card for card in self.cards if card.suit == suit)
        keys = {key: value for card in own for key, value in card if value is not None}
        return self.model_copy(update={k: v for k, v in keys.items() if k != "suit"})

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if not self.suited and not self.wild:
            raise CardsimError("A face with suited = false must have wild = true.")
        return self


class TableRule(Settings):
    """A rule on the menu: its trigger, who drinks, and how many."""

    when: Annotated[Literal["played", "drawn", "reversed"], ANY_CASE]
    card: Name | None = None
    """With `played`: a face, a suit or one card."""
    who: Annotated[Literal["player", "next", "others"], ANY_CASE] = "player"
    drinks: Annotated[Whole, Field(ge=1, le=50)] = 1

    @model_validator(mode="after")
    def _has_its_card(self) -> Self:
        if (self.when == "played") != (self.card is not None):
            raise CardsimError('Give card (a face or a suit) exactly where when = "played".')
        return self

    def __str__(self) -> str:
        trigger = {
            "played": f"any {self.card} is played",
            "drawn": "a card is drawn",
            "reversed": "the direction flips",
        }[self.when]
        who = {"player": "that player", "next": "the next player", "others": "everyone else"}
        return f"when {trigger}, {who[self.who]} drinks {self.drinks}"
