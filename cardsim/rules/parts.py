"""The rows of the two tables within the rules: the deck's faces and Make a Rule's menu."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cardsim.rules.limits import MAX_COPIES
from cardsim.rules.settings import ANY_CASE, Name, Settings, Whole
from cardsim.support.errors import CardsimError

Amount = Annotated[Whole, Field(ge=0, le=50)]


class Face(Settings):
    """One face of the deck. `copies` counts per suit, or in all for a face without suits."""

    face: Name
    copies: Annotated[Whole, Field(ge=0, le=MAX_COPIES)] = 1
    points: Annotated[Whole, Field(ge=0, le=1000)] = 0
    suited: bool = True
    wild: bool = False
    skip: bool = False
    reverse: bool = False
    draw: Amount = 0
    """Cards for the next player, who also loses the turn."""
    drinks: Amount = 0
    """Drinks for the next player."""
    gives: Amount = 0
    """Drinks for a player of one's choice."""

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
