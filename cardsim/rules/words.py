"""The rules in plain words."""

import textwrap
from collections.abc import Iterator
from html import escape

from cardsim.rules.options import HouseRules
from cardsim.rules.parts import Face
from cardsim.support import html
from cardsim.support.text import counted, listing


def sections(rules: HouseRules) -> list[tuple[str, str]]:
    """Each heading that applies to these rules, with its paragraph."""
    parts = {
        "Deal": _deal(rules),
        "Play": _play(rules),
        "Drawing": _drawing(rules),
        "Cards": _cards(rules),
        "Drinks": _drinks(rules),
        "The call": _call(rules),
        "The end": _end(rules),
    }
    paragraphs = [(heading, " ".join(sentences)) for heading, sentences in parts.items()]
    return [(heading, text) for heading, text in paragraphs if text]


def as_text(rules: HouseRules) -> str:
    paragraphs = [textwrap.fill(f"{heading}. {text}", 88) for heading, text in sections(rules)]
    return "\n\n".join([rules.name, *paragraphs])


def as_html(rules: HouseRules) -> str:
    rows = [(heading, escape(text)) for heading, text in sections(rules)]
    deck = " ".join(card._repr_html_() for card in rules.cards)
    return html.panel(rules.name, [*rows, ("Deck", deck)])


def _deal(rules: HouseRules) -> Iterator[str]:
    size = sum(face.copies * (4 if face.suited else 1) for face in rules.deck)
    decks = counted(rules.decks, "deck") if rules.decks else "one deck for every six players"
    yield f"2 to {rules.max_players} players get {counted(rules.hand_size, 'card')} each,"
    yield f"from {decks}. A deck has {size} cards in {', '.join(rules.suits)}."
    yield "A starter is turned up, and seat 0 moves first."
    if rules.wild_starter == "named":
        yield "A wild starter stays, and seat 0 names the suit."
    else:
        yield "A wild starter is shuffled back and another is turned."
    if rules.starter_acts:
        yield "The starter acts as if the dealer had played it."
    else:
        yield "The starter has no effect."


def _play(rules: HouseRules) -> Iterator[str]:
    yield "A card is playable if it is wild, has the suit in force, or has the top card's face."
    yield "Whoever plays a wild names a suit."
    if rules.wild_keeps_rank:
        yield "The face beneath a wild can still be matched."
    if rules.voluntary_draw:
        yield "A player who could play may draw instead, and pass once drawing is over."
    elif rules.wild_optional:
        yield "A player who can play must, unless only wilds are playable: then they may draw."
    else:
        yield "A player who can play must."


def _drawing(rules: HouseRules) -> Iterator[str]:
    limit = "with no limit" if rules.draw_limit is None else f"at most {rules.draw_limit} a turn"
    yield f"A player with nothing playable draws one card at a time, {limit}."
    yield {
        "must": "A playable card just drawn must be played.",
        "may": "A playable card just drawn may be played or kept.",
        "never": "A playable card just drawn must wait for a later turn.",
    }[rules.play_drawn]
    yield {
        "at-once": "The moment the stock runs out, the discards are shuffled into a new one.",
        "when-needed": "The discards become a new stock when a card is needed and there is none.",
        "never": "The stock is never refilled.",
    }[rules.refill]
    if rules.pass_on_empty_stock:
        yield "Taking the stock's last card without finding a play ends the turn."
    yield "With nothing left to draw, the player passes."


def _effects(face: Face, drinks: bool) -> Iterator[str]:
    if face.wild:
        yield "is wild"
    if face.reverse:
        yield "flips the direction"
    victim = [f"take {counted(face.drinks, 'drink')}"] if drinks and face.drinks else []
    victim += [f"draw {counted(face.draw, 'card')}"] if face.draw else []
    victim += ["lose the turn"] if face.draw or face.skip else []
    if victim:
        yield f"makes the next player {listing(victim)}"
    if drinks and face.gives:
        yield f"lets the player give {counted(face.gives, 'drink')} to another"


def _cards(rules: HouseRules) -> Iterator[str]:
    deck = [face for face in rules.deck if face.copies]
    for face in deck:
        if effects := ", and ".join(_effects(face, rules.drinks)):
            yield f"The {face.face} card {effects}."
    if any(face.draw for face in deck):
        if rules.stacking:
            yield "A draw penalty may be passed on, added up, with a card of the same face."
        else:
            yield "Penalties don't stack."
    if rules.reverse_skips and any(face.reverse for face in deck):
        yield "With two players, flipping the direction also skips the opponent."
    if any(face.wild and face.draw for face in deck):
        yield {
            "free": "A drawing wild is playable at any time.",
            "restricted": "A drawing wild needs a hand without the suit in force.",
            "must-change": "A drawing wild must name another suit.",
        }[rules.wild_draw]
    if any(face.skip or face.draw or face.reverse or face.drinks or face.gives for face in deck):
        yield f"The card that ends the game has {'its' if rules.last_card_acts else 'no'} effect."


def _drinks(rules: HouseRules) -> Iterator[str]:
    if not rules.drinks:
        return
    yield "Whoever's card is covered by the same face takes a drink; by the very same card, a shot."
    if rules.draw_limit:
        yield "Drawing to the limit and finding nothing playable costs a drink."
    if rules.make_a_rule:
        yield f"Whoever plays {' or '.join(rules.make_a_rule)} picks a rule for the rest of the"
        yield f"game: {'; '.join(map(str, rules.rule_menu))}."


def _call(rules: HouseRules) -> Iterator[str]:
    if rules.drinks:
        yield 'A player who is down to one card calls "drinky", and every other takes a drink.'
    if rules.forget_call:
        yield f"The call on one's last card is forgotten with probability {rules.forget_call:g},"
        yield f"and then caught with probability {rules.catch_call:g}, which costs two cards"
        yield "and a drink." if rules.drinks else "from the stock."


def _end(rules: HouseRules) -> Iterator[str]:
    worth: dict[str, list[str]] = {}
    for face in (face for face in rules.deck if face.copies):
        if face.face == str(face.points):
            worth["their number"] = ["other cards"]
        else:
            worth.setdefault(str(face.points), []).append(face.face)
    points = "; ".join(f"{listing(worth[value])}: {value}" for value in sorted(worth))
    yield f"The first empty hand wins, and scores the cards left in the others ({points})."
    yield "A game is blocked when every player in a row has neither played nor drawn,"
    yield f"and capped after {counted(rules.max_turns, 'turn')}. Nobody wins those."
    if rules.is_match:
        length = f"to {rules.target} points" if rules.target else f"for {rules.hands} hands"
        yield f"A match runs {length}, with the deal moving one seat left each time."
        yield f"Most points wins, and a tie plays on. It is capped after {rules.max_hands:,} hands."
