"""Every option, declared once: its type, its default, its checks and its words.

Game files, `--rule`, studies, the engine's tables and `cardsim rules` all follow from this.
A new option's default must leave every game as it was.
"""

import functools
import itertools
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from cardsim.rules import cards as limits  # In HouseRules, `cards` is a property.
from cardsim.rules.card_keys import KEYS, Amount, Names
from cardsim.rules.cards import FRENCH_SUITS, Card, Pack
from cardsim.rules.decks import Face, TableRule, face_in, pack_from
from cardsim.rules.declarations import (
    CALL,
    CARDS,
    DEAL,
    DRAWING,
    DRINKS,
    END,
    PLAY,
    Need,
    Option,
    a_card_that,
    in_terms_of,
)
from cardsim.rules.settings import (
    ANY_CASE,
    LISTED,
    Name,
    Number,
    Settings,
    Whole,
    or_none,
    unknown_rule,
)
from cardsim.support.errors import CardsimError
from cardsim.support.text import counted

_PLAIN = Option(is_plain=True)
"""For an option whose words are part of another's."""

_WILDS = a_card_that("is wild", lambda card: card.is_wild)
_PENALTIES = a_card_that("makes the next player draw", lambda card: card._penalty)
_REVERSALS = a_card_that("reverses", lambda card: card.reverses)
_DRAWING_WILDS = a_card_that("is wild and draws", lambda card: card.is_wild and card.draws)
_ACTIONS = a_card_that(
    "has an effect", lambda c: c.skips or c.draws or c.reverses or c.drinks or c.gives
)
_CALLS = Need(lambda rules: rules.forget_call, "forget_call above 0")
_A_MATCH = Need(lambda rules: rules.is_match, "target or hands")


def _declining(rules: Any) -> str:
    if rules.voluntary_draw:
        return "A player who could play may draw instead, and pass once drawing is over."
    if rules.wild_optional:
        return "A player who can play must, unless only wilds are playable: then they may draw."
    return "A player who can play must."


def _several(rules: Any) -> str:
    if not rules.lay_several:
        return ""
    adding_up = "draws and drinks" if rules.drinks else "draws"
    return (
        "Having laid a card, the player may go on with others of its face. "
        f"Their {adding_up} add up, and any other effect is the last card's."
    )


def _yes_or_faces(value: object) -> object:
    word = str(value).strip().casefold() if isinstance(value, str | bool) else None
    return {"yes": True, "true": True, "no": (), "false": ()}.get(word or "", value)


def faces_of_runs(rules: Any) -> list[str]:
    """The faces in the order of a run. One that is wild or has no cards leaves a gap."""
    faces = [face.face for face in rules.deck]
    if rules.runs is True:
        return faces
    return [face_in(rules.deck, rules.suits, name, "runs") for name in rules.runs]


def _check_runs(rules: Any) -> str | None:
    faces = faces_of_runs(rules)
    fix = "runs is yes, or a list of two faces or more that names none twice."
    return fix if len(faces) < 2 or len(set(faces)) < len(faces) else None


def _runs(rules: Any) -> str:
    if not rules.runs:
        return ""
    in_play = {card.face for card in rules.cards if not card.is_wild}
    stretches = itertools.groupby(faces_of_runs(rules), in_play.__contains__)
    orders = [list(faces) for are_in_play, faces in stretches if are_in_play]
    order = ", or ".join("-".join(faces) for faces in orders if len(faces) > 1)
    run = in_terms_of(rules, "Having laid a card, the player may go on with a run in its {suit}")
    return f"{run}, a step up or down at a time within {order}. Only its last card has an effect."


def _has_copies(rules: Any) -> bool:
    return rules.decks != 1 or any(face.copies > 1 and not face.wild for face in rules.deck)


def _draw_limit(rules: Any) -> str:
    if rules.draw_limit in (0, 1):
        deed = "draws one card" if rules.draw_limit else "passes"
        return f"A player with nothing playable {deed}."
    limit = "with no limit" if rules.draw_limit is None else f"at most {rules.draw_limit} a turn"
    return f"A player with nothing playable draws one card at a time, {limit}."


def _locked_hand(rules: Any) -> str:
    which = "card" if rules.play_drawn == "never" else "other card"
    return f"After drawing, no {which} may be laid in that turn." if rules.draw_locks_hand else ""


def _stacking(rules: Any) -> str:
    if rules.stacking:
        return "A draw penalty may be passed on, added up, with a card of the same face."
    return "" if any(card.answers for card in rules.cards) else "Penalties don't stack."


def _drawing_wilds(rules: Any) -> str:
    has_a_victim = any(card.is_wild and card._penalty for card in rules.cards)
    kind = "free" if rules.wild_draw == "challenge" and not has_a_victim else rules.wild_draw
    text = {
        "free": "A drawing wild is playable at any time.",
        "restricted": "A drawing wild needs a hand without the {suit} in force.",
        "must-change": "A drawing wild must name another {suit}.",
        "challenge": "A drawing wild is playable at any time, but its victim may challenge it. "
        "If its player held the {suit} in force, that player takes the penalty; if not, the "
        "victim takes it with two more cards.",
    }[kind]
    if kind == "challenge" and (rules.stacking or any(c.answers for c in rules.cards)):
        text += " A challenge is for all that is owed. Only a victim who accepts may then answer."
    return in_terms_of(rules, text)


def _last_card(rules: Any) -> str:
    last_cards = (card for card in rules.cards if card.finishes)
    if not any(c.skips or c.draws or c.reverses or c.drinks or c.gives for c in last_cards):
        return ""
    which = "A player's last card" if rules.play_on else "The card that ends the game"
    return f"{which} has {'its' if rules.last_card_acts else 'no'} effect."


def _drinks(rules: Any) -> str:
    if not rules.drinks:
        return ""
    stuck = " Drawing to the limit and finding nothing playable costs a drink."
    return (
        "Whoever's card is covered by the same face takes a drink; by the very same card, a shot."
        + (stuck if rules.draw_limit else "")
    )


def _menu(rules: Any) -> str:
    who, menu = " or ".join(rules.make_a_rule), "; ".join(map(str, rules.rule_menu))
    return who and f"Whoever plays {who} picks a rule for the rest of the game: {menu}."


def _check_menu(rules: Any) -> str | None:
    if not rules.drinks:
        return "make_a_rule deals out drinks, but drinks is no. Turn it on."
    for name in rules.make_a_rule:
        pack_of(rules).all_called(name, "make_a_rule")
    for rule in (rule for rule in rules.rule_menu if rule.card is not None):
        pack_of(rules).all_called(rule.card, "rule_menu")
    return None if rules.rule_menu else "make_a_rule needs a rule_menu with at least one rule."


def _forgotten_call(rules: Any) -> str:
    cost = counted(rules.call_penalty, "card") + (" and a drink" if rules.drinks else "")
    return (
        f"The call is forgotten with probability {rules.forget_call:g}, and then caught with "
        f"probability {rules.catch_call:g}, which costs {cost}."
    )


def _partners(rules: Any) -> str:
    if not rules.partners:
        return ""
    points = "pays for both hands" if rules.scoring == "penalty" else "gets the points"
    return (
        "Players sit in pairs, with partners opposite and their hands hidden. A pair wins when "
        f"either partner goes out, and each partner {points}."
    )


def _check_partners(rules: Any) -> str | None:
    if other := "play_on" if rules.play_on else "hand_limit" if rules.hand_limit else None:
        return f"With {other} single seats leave the game, so it can't go with partners. Drop one."
    return (
        "partners needs four players or more. Raise max_players." if rules.max_players < 4 else None
    )


def _hand_limit(rules: Any) -> str:
    if not rules.hand_limit:
        return ""
    points = "They pay for" if rules.scoring == "penalty" else "Nobody scores"
    return (
        f"Whoever comes to hold {rules.hand_limit} cards is out at once, and their cards go under "
        f"the discards. {points} those cards. The last player left wins."
    )


def _check_hand_limit(rules: Any) -> str | None:
    fix = f"hand_limit must be above hand_size, which is {rules.hand_size}. Raise it."
    return fix if rules.hand_limit <= rules.hand_size else None


def _cap(rules: Any) -> str:
    placed = "Those still in are then placed by their numbers of cards."
    then = placed if rules.play_on else "Nobody wins those."
    return (
        "A game is blocked when every player in a row has neither played nor drawn, and capped "
        f"after {counted(rules.max_turns, 'turn')}. {then}"
    )


def _match(rules: Any) -> str:
    length = f"to {rules.target} points" if rules.target else f"for {rules.hands} hands"
    best = "The lowest total" if rules.scoring == "penalty" else "Most points"
    return (
        f"A match runs {length}, with the deal moving one seat left each time. "
        f"{best} wins, and a tie plays on. It is capped after {rules.max_hands:,} hands."
    )


def _check_match(rules: Any) -> str | None:
    if rules.target and rules.hands:
        return "target and hands both end a match. Set one of them to none."
    if rules.play_on:
        option = "target" if rules.target else "hands"
        return (
            f"play_on ranks the seats of one game, and {option} makes a match of several. "
            f"Set play_on=no or {option}=none."
        )
    if rules.hands and rules.hands > rules.max_hands:
        return f"hands is over max_hands ({rules.max_hands}). Raise max_hands."
    if not any(card.points for card in rules.cards):
        return "target and hands need a deck with points. Give its faces some."
    return None


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


Chance = Annotated[Number, Field(ge=0, le=1)]
Hands = Annotated[Whole, Field(ge=1, le=limits.MAX_HANDS)]
NumberOfCards = Annotated[Whole, Field(ge=0, le=limits.MAX_CARDS)]
Suit = Annotated[Name, BeforeValidator(_lower)]


class HouseRules(Settings):
    """The fields of `Rules`. Within each section, they are put into words in this order."""

    name: Annotated[Name, _PLAIN] = "custom"
    max_players: Annotated[Whole, Field(ge=2, le=limits.MAX_SEATS), _PLAIN] = limits.MAX_SEATS
    hand_size: Annotated[Whole, Field(ge=1, le=limits.MAX_CARDS // 2), _PLAIN] = 5
    decks: Annotated[
        Annotated[Whole, Field(ge=1, le=64)] | None,
        or_none("auto"),
        _PLAIN,
    ] = 1
    wild_starter: Annotated[
        Literal["redraw", "named"],
        ANY_CASE,
        Option(
            DEAL,
            {
                "redraw": "A wild starter is shuffled back and another is turned.",
                "named": "A wild starter stays, and seat 0 names the {suit}.",
            },
            _WILDS,
            is_plain=True,
        ),
    ] = "redraw"
    starter_acts: Annotated[
        bool,
        Option(
            DEAL,
            {
                True: "The starter acts as if the dealer had played it.",
                False: "The starter has no effect.",
            },
            _ACTIONS,
            is_plain=True,
        ),
    ] = False
    dealer_opens_on_reverse: Annotated[
        bool,
        Option(
            DEAL,
            "If it flips the direction, the dealer moves first.",
            Need(lambda rules: rules.starter_acts, "starter_acts = yes"),
            is_plain=True,
        ),
    ] = False

    wild_keeps_rank: Annotated[
        bool, Option(PLAY, "The face beneath a wild can still be matched.", _WILDS, is_plain=True)
    ] = False
    voluntary_draw: Annotated[bool, Option(PLAY, _declining)] = False
    wild_optional: Annotated[bool, Option(needs=_WILDS)] = False
    lay_several: Annotated[bool, Option(PLAY, _several)] = False
    runs: Annotated[
        Names | Literal[True],
        BeforeValidator(_yes_or_faces),
        Option(PLAY, _runs, check=_check_runs),
    ] = ()
    jump_in: Annotated[
        bool,
        Option(
            PLAY,
            "Whoever holds a card identical to one just laid may jump in with it out of turn, "
            "unless it is wild. Any skip or penalty is taken first, and play goes on from them.",
            Need(_has_copies, "a card with a copy, as with decks = 2"),
        ),
    ] = False

    draw_limit: Annotated[
        NumberOfCards | None, or_none("unlimited"), Option(DRAWING, _draw_limit, is_plain=True)
    ] = None
    play_drawn: Annotated[
        Literal["must", "may", "never"],
        ANY_CASE,
        Option(
            DRAWING,
            {
                "must": "A playable card just drawn must be played.",
                "may": "A playable card just drawn may be played or kept.",
                "never": "A playable card just drawn must wait for a later turn.",
            },
        ),
    ] = "must"
    draw_locks_hand: Annotated[bool, Option(DRAWING, _locked_hand)] = False
    refill: Annotated[
        Literal["at-once", "when-needed", "never"],
        ANY_CASE,
        Option(
            DRAWING,
            {
                "at-once": "The moment the stock runs out, the discards are shuffled to refill it.",
                "when-needed": "The discards become a new stock when a card is needed and there "
                "is none.",
                "never": "The stock is never refilled.",
            },
            is_plain=True,
        ),
    ] = "at-once"
    pass_on_empty_stock: Annotated[
        bool,
        Option(
            DRAWING,
            {
                True: "Taking the stock's last card without finding a play ends the turn.",
                False: "With nothing left to draw, the player passes.",
            },
            is_plain=True,
        ),
    ] = False

    stacking: Annotated[bool, Option(CARDS, _stacking, _PENALTIES)] = False
    penalty_ends_turn: Annotated[
        bool,
        Option(
            CARDS,
            {False: "Whoever takes a draw penalty then has an ordinary turn."},
            _PENALTIES,
            is_plain=True,
        ),
    ] = True
    wild_draw: Annotated[
        Literal["free", "restricted", "must-change", "challenge"],
        ANY_CASE,
        Option(CARDS, _drawing_wilds, _DRAWING_WILDS),
    ] = "free"
    reverse_skips: Annotated[
        bool,
        Option(
            CARDS,
            "With two players, flipping the direction also skips the opponent.",
            _REVERSALS,
            is_plain=True,
        ),
    ] = False
    last_card_acts: Annotated[bool, Option(CARDS, _last_card, is_plain=True)] = True

    drinks: Annotated[bool, Option(DRINKS, _drinks, is_plain=True)] = False
    make_a_rule: Annotated[Names, Option(DRINKS, _menu, check=_check_menu, is_plain=True)] = ()
    rule_menu: Annotated[tuple[TableRule, ...], Field(max_length=limits.MAX_MENU), _PLAIN] = ()

    forget_call: Annotated[Chance, _PLAIN] = 0.0
    catch_call: Annotated[Chance, Option(CALL, _forgotten_call, _CALLS, is_plain=True)] = 1.0
    call_penalty: Annotated[Amount, Option(needs=_CALLS, is_plain=True)] = 2

    scoring: Annotated[Literal["winner", "penalty"], ANY_CASE, _PLAIN] = "winner"
    partners: Annotated[bool, Option(END, _partners, check=_check_partners, is_plain=True)] = False
    hand_limit: Annotated[
        Annotated[Whole, Field(ge=2, le=limits.MAX_CARDS // 2)] | None,
        or_none("unlimited"),
        Option(END, _hand_limit, check=_check_hand_limit),
    ] = None
    play_on: Annotated[
        bool,
        Option(
            END,
            "The others play on for the places, until one is left, who comes last.",
            is_plain=True,
        ),
    ] = False
    max_turns: Annotated[
        Whole, Field(ge=1, le=limits.MAX_TURNS), Option(END, _cap, is_plain=True)
    ] = 2000
    target: Annotated[
        Annotated[Whole, Field(ge=1, le=1_000_000)] | None,
        or_none(),
        Option(check=_check_match, is_plain=True),
    ] = None
    hands: Annotated[Hands | None, or_none(), Option(check=_check_match, is_plain=True)] = None
    max_hands: Annotated[Hands, Option(END, _match, _A_MATCH, is_plain=True)] = 1000

    suits: Annotated[tuple[Suit, ...], Field(min_length=4, max_length=4), LISTED, _PLAIN] = (
        FRENCH_SUITS
    )
    deck: Annotated[tuple[Face, ...], Field(min_length=1, max_length=limits.MAX_KINDS), _PLAIN]

    @classmethod
    def _unknown_key(cls, key: object) -> CardsimError:
        if any(each.name == key for each in KEYS.values()):
            example = "deck={7={" + f"{key}=..." + "}}"
            return CardsimError(f"{key} is a key of a card. Give it in the deck, as in {example}.")
        return unknown_rule("option", key, cls.model_fields)

    @functools.cached_property
    def cards(self) -> tuple[Card, ...]:
        """One of each kind of card, in the order of their numbers."""
        return pack_of(self).cards

    @property
    def is_match(self) -> bool:
        """Whether several games make up one match."""
        return self.target is not None or self.hands is not None

    def _face_called(self, name: str) -> str | None:
        """The name by which these rules speak of a face. The preset `uno` has Last Card's deck."""
        face = pack_of(self).face_called(name)
        return "wild-draw-4" if face == "drink-4-wild" and not self.drinks else face

    @functools.cached_property
    def _ordinary_faces(self) -> list[str]:
        """Those that can be demanded: none of their cards is wild or has an effect."""
        effects = [key for key in KEYS.values() if key.is_effect]
        special = {
            c.face for c in self.cards if any(k.acts(keys_of(self, c), self) for k in effects)
        }
        return list(dict.fromkeys(card.face for card in self.cards if card.face not in special))


OPTIONS: dict[str, Option] = {
    name: each
    for name, field in HouseRules.model_fields.items()
    for each in field.metadata
    if isinstance(each, Option)
}


def is_set(rules: HouseRules, option: str) -> bool:
    return bool(getattr(rules, option) != HouseRules.model_fields[option].default)


def futile_options(rules: HouseRules) -> dict[str, str]:
    """Those that are set but can never act, each with what it lacks."""
    return {
        name: option.needs.lacking
        for name, option in OPTIONS.items()
        if is_set(rules, name) and option.needs and not option.needs.is_met(rules)
    }


def pack_of(rules: HouseRules) -> Pack:
    """The kinds of card that these rules play with."""
    return pack_from(rules.deck, rules.suits)


def keys_of(rules: HouseRules, card: Card) -> Face:
    """A card's keys as the game file gives them."""
    return next(face for face in rules.deck if face.face == card.face).in_suit(card.suit)
