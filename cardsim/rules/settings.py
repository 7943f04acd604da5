"""The base of every table of settings that users write: forgiving on form, strict on meaning."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from cardsim.support.errors import CardsimError, brief, nearest, unknown
from cardsim.support.files import plain_key, plain_keys
from cardsim.support.text import is_a_printable_name

_A_MISSPELLING = 0.75
"""How alike two names must be. Below this, `partners` would be taken for `starter_acts`."""


_SEVEN_ZERO = "deck={7={swap=true},0={rotate=true}}, which the preset uno-party has"
_USUAL_NAMES = {
    "seven_zero seven_o seven_oh sevens_and_zeros 7_0 7_o zero_seven": _SEVEN_ZERO,
    "swap_hands trade_hands": "deck={7={swap=true}}",
    "rotate_hands pass_hands": "deck={0={rotate=true}}",
    "draw_until_playable draw_until_play draw_until_match draw_to_match draw_to_play "
    "keep_drawing unlimited_draw": "draw_limit=none, with voluntary_draw=no if the game has that",
    "draw_one draw_once": "draw_limit=1",
    "force_play forced_play must_play": "voluntary_draw=no, with play_drawn=must",
    "progressive stack_draws stack_draw_cards stack_penalties": "stacking=yes",
    "challenge challenges bluff bluffing": "wild_draw=challenge",
    "no_bluffing no_bluff": "wild_draw=restricted",
    "multiples doubles multi_play play_multiple multiple_cards": "lay_several=yes",
    "sequences straights ladders": "runs=yes",
    "cut_in slap_in identical_cards interception": "jump_in=yes",
    "demand request_rank": "deck={J={demands=true}}, which the preset makao has",
    "teams team_play pairs partnerships two_vs_two 2v2": "partners=yes",
    "mercy mercy_rule no_mercy knockout knock_out elimination max_hand max_cards": "hand_limit=25",
    "uno_call call_uno call_last_card uno_penalty knock": "forget_call=0.1, with call_penalty=2",
    "discard_all": "deck={0={discards_suit=true}}",
    "everyone_draws all_draw": 'deck={0={draw=1,falls_on="others"}}',
    "double_points double_score": "deck={J={multiplies=2}}",
    "starting_cards starting_hand cards_dealt": "hand_size=7",
    "reshuffle": "refill=at-once",
    "play_to points_to_win winning_score": "target=500",
    "rounds": "hands=5",
    "jokers joker": "deck={joker={copies=2,suited=false,wild=true}}",
}
"""What players call a house rule, with an example of the setting that plays it."""
_SETTING_FOR = {name: setting for names, setting in _USUAL_NAMES.items() for name in names.split()}


def unknown_rule(
    kind: str, name: object, known: Iterable[str], of_a_card: bool = False
) -> CardsimError:
    """A misspelt name gets the right one, and a rule's usual name gets its setting."""
    names, start = list(known), f"Unknown {kind} {brief(name)}."
    usual = _SETTING_FOR | ({"doubles": _SETTING_FOR["double_score"]} if of_a_card else {})
    guess = nearest(name, [*names, *usual], _A_MISSPELLING)
    if guess in usual:
        setting = usual[guess]
        quoting = " In a shell, put it in single quotes." if "{" in setting else ""
        return CardsimError(f"{start} That rule is played with a setting like {setting}.{quoting}")
    if guess := guess or next(
        (each for each in names if each.startswith(str(name)[:-1] or " ")), None
    ):
        return CardsimError(f"{start} Did you mean {guess!r}?")
    return CardsimError(
        f"{start} cardsim knows no rule by that name. The manual's \"Play your family's rules\" "
        "goes from rules as people say them to settings, and lists what can't be played."
    )


def _not_yes_or_no(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def or_none(*words: str) -> BeforeValidator:
    """Let a number be `none`, or one of these words that mean the same for it."""

    def read(value: object) -> object:
        word = plain_key(value) if isinstance(value, str) else None
        if value is False or (word in ("auto", "unlimited", "no") and word not in words):
            raise ValueError(f"should be a whole number or {[*words, 'none'][0]}")
        return None if word == "none" or word in words else value

    return BeforeValidator(read)


def _word(value: object) -> object:
    return plain_key(value).replace("_", "-") if isinstance(value, str) else value


def _name(value: object) -> object:
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) < 10**9:
        return str(value)
    if isinstance(value, str) and not (len(value) <= 80 and is_a_printable_name(value)):
        raise ValueError("should be 1 to 80 printable characters")
    return value.strip() if isinstance(value, str) else value


def _listed(value: object) -> object:
    """Let a list of names be written as "7, wild", and an empty one as "none"."""
    if isinstance(value, str):
        return [] if plain_key(value) in ("", "none") else value.split(",")
    return [value] if isinstance(value, int) else value or []


Whole = Annotated[int, BeforeValidator(_not_yes_or_no)]
Number = Annotated[float, BeforeValidator(_not_yes_or_no)]
Name = Annotated[str, BeforeValidator(_name)]
ANY_CASE = BeforeValidator(_word)
LISTED = BeforeValidator(_listed)


class Settings(BaseModel):
    """Frozen settings whose keys may be in any letter case."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            data = plain_keys(data)
            for key in data:
                if key not in cls.model_fields:
                    raise cls._unknown_key(key)
        return data

    @classmethod
    def _unknown_key(cls, key: object) -> CardsimError:
        return unknown("option", key, cls.model_fields)

    @classmethod
    def _checked(cls, data: object) -> Self:
        """Validate `data`, and put the first fault into one sentence."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise CardsimError(_explain(error, data)) from None


def _explain(error: ValidationError, data: Any) -> str:
    fault = error.errors()[0]
    path = []
    for step in fault["loc"]:
        if isinstance(step, int):
            data = data[step] if isinstance(data, list | tuple) else None
            named = data.get("face") or data.get("suit") if isinstance(data, Mapping) else None
            path.append(str(named or f"entry {step + 1}"))
        else:
            data = data.get(step) if isinstance(data, Mapping) else None
            path.append(step)
    where = ".".join(path)
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, CardsimError):
        return f"{where}: {cause}" if where else str(cause)
    if fault["type"] == "missing":
        return f"{where} is missing. Add it."
    demand = _DEMANDS.get(fault["type"]) or _DEMANDS.get(fault["type"].split("_")[0])
    demand = demand.format(**fault.get("ctx", {})) if demand else f"is wrong: {fault['msg']}"
    return f"{where or 'This'} {demand}, not {brief(fault['input'])}."


_DEMANDS = {
    "bool": "should be yes or no",
    "int": "should be a whole number",
    "float": "should be a number",
    "string": "should be text",
    "tuple": "should be a list",
    "list": "should be a list",
    "model": "should be a table",
    "dict": "should be a table",
    "finite_number": "should be a finite number",
    "greater_than_equal": "should be greater than or equal to {ge}",
    "less_than_equal": "should be less than or equal to {le}",
    "less_than": "should be less than {lt}",
    "too_short": "should have at least {min_length} items",
    "too_long": "should have at most {max_length} items",
    "string_too_long": "should have at most {max_length} characters",
    "literal_error": "should be {expected}",
    "value_error": "{error}",
}
"""What to say for each of pydantic's types of error, or for the first word of the type."""
