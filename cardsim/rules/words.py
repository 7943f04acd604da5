"""The rules in plain words."""

import re
import textwrap
from collections.abc import Iterator
from html import escape

from cardsim.rules.cards import PLAYERS_PER_DECK
from cardsim.rules.decks import Face
from cardsim.rules.options import HouseRules
from cardsim.support import html
from cardsim.support.text import counted, listing


def unit(rules: HouseRules) -> str:
    """What a run counts under these rules."""
    return "match" if rules.is_match else "game"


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


def difference_in_words(before: HouseRules, after: HouseRules) -> str:
    """The sentences that are new in `after`, or else those that no longer hold."""
    old, new = (
        [each for _, text in sections(rules) for each in re.split(r"(?<=\.) (?=\S)", text)]
        for rules in (before, after)
    )
    if added := [sentence for sentence in new if sentence not in old]:
        return " ".join(added)
    gone = [sentence for sentence in old if sentence not in new]
    return f"This no longer holds: {' '.join(gone)}" if gone else "This changes nothing here."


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
    if not rules.decks and rules.max_players > PLAYERS_PER_DECK:
        yield f"So {PLAYERS_PER_DECK + 1} players use {2 * size} cards. To play with the one box"
        yield "at any table, set decks=1."
    yield "A starter is turned up, and seat 0 moves first."
    if rules.wild_starter == "named":
        yield "A wild starter stays, and seat 0 names the suit."
    else:
        yield "A wild starter is shuffled back and another is turned."
    if rules.starter_acts:
        yield "The starter acts as if the dealer had played it."
        if rules.dealer_opens_on_reverse:
            yield "If it flips the direction, the dealer moves first."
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
    if rules.lay_several:
        adding_up = "draws and drinks" if rules.drinks else "draws"
        yield "Having laid a card, the player may go on with others of its face. Their"
        yield f"{adding_up} add up, and any other effect is the last card's."


def _drawing(rules: HouseRules) -> Iterator[str]:
    limit = "with no limit" if rules.draw_limit is None else f"at most {rules.draw_limit} a turn"
    yield f"A player with nothing playable draws one card at a time, {limit}."
    yield {
        "must": "A playable card just drawn must be played.",
        "may": "A playable card just drawn may be played or kept.",
        "never": "A playable card just drawn must wait for a later turn.",
    }[rules.play_drawn]
    if rules.draw_locks_hand:
        which = "card" if rules.play_drawn == "never" else "other card"
        yield f"After drawing, no {which} may be laid in that turn."
    yield {
        "at-once": "The moment the stock runs out, the discards are shuffled into a new one.",
        "when-needed": "The discards become a new stock when a card is needed and there is none.",
        "never": "The stock is never refilled.",
    }[rules.refill]
    if rules.pass_on_empty_stock:
        yield "Taking the stock's last card without finding a play ends the turn."
    yield "With nothing left to draw, the player passes."


def _entries(rules: HouseRules) -> Iterator[tuple[str, Face]]:
    """Each face in play by its name, followed by those of its cards that differ from it."""
    for face in (face for face in rules.deck if face.copies):
        yield face.face, face
        for card in (card for card in rules.cards if card.face == face.face):
            if (own := face.in_suit(card.suit)) != face:
                yield str(card), own


def _effects(face: Face, rules: HouseRules) -> Iterator[str]:
    if face.wild:
        yield "is wild" if face.suited else "has no suit, fits any card"
    if face.reverse:
        yield "flips the direction"
    if face.swap:
        yield "has the player swap hands with another of their choice"
    if face.rotate:
        yield "moves every hand one seat in the direction of play"
    victim = [f"take {counted(face.drinks, 'drink')}"] if rules.drinks and face.drinks else []
    victim += [f"draw {counted(face.draw, 'card')}"] if face.draw else []
    victim += ["lose the turn"] if (rules.penalty_ends_turn if face.draw else face.skip) else []
    if victim:
        yield f"makes the next player {listing(victim)}"
    if rules.drinks and face.gives:
        yield f"lets the player give {counted(face.gives, 'drink')} to another"
    if face.again:
        yield "gives the player another turn"
    if face.answers:
        passing = " to hand a draw penalty on" if face.passes_on else ""
        yield f"may be laid in answer to {listing(face.answers, 'or')}{passing}"
    bars = {"a player's last card": face.finishes, "the starter": face.starts}
    bars["laid on its own face"] = face.on_own_face
    if barred := [what for what, is_allowed in bars.items() if not is_allowed]:
        yield f"can't be {listing(barred, 'or')}"


def _cards(rules: HouseRules) -> Iterator[str]:
    deck = dict(_entries(rules))
    effects = {name: ", and ".join(_effects(face, rules)) for name, face in deck.items()}
    faces: dict[str, list[str]] = {}
    exceptions: dict[str, list[str]] = {}
    for name, face in deck.items():
        if name == face.face and effects[name]:
            faces.setdefault(effects[name], []).append(name)
        elif effects[name] != effects[face.face]:
            exceptions.setdefault(effects[name] or "has no effect", []).append(name)
    for effect, names in faces.items():
        yield f"{'Each' if len(names) > 1 else 'The'} {listing(names)} card {effect}."
    for effect, names in exceptions.items():
        which = f"each of {listing(names)}" if len(names) > 1 else names[0]
        yield f"Unlike the rest of its face, {which} {effect}."
    yield from _penalties(rules, list(deck.values()))
    if rules.reverse_skips and any(face.reverse for face in deck.values()):
        yield "With two players, flipping the direction also skips the opponent."
    last = (face for face in deck.values() if face.finishes)
    if any(f.skip or f.draw or f.reverse or (rules.drinks and f.drinks + f.gives) for f in last):
        which = "A player's last card" if rules.play_on else "The card that ends the game"
        yield f"{which} has {'its' if rules.last_card_acts else 'no'} effect."


def _penalties(rules: HouseRules, deck: list[Face]) -> Iterator[str]:
    has_answers = any(face.answers for face in deck)
    if any(face.draw for face in deck):
        if rules.stacking:
            yield "A draw penalty may be passed on, added up, with a card of the same face."
        elif not has_answers:
            yield "Penalties don't stack."
        if not rules.penalty_ends_turn:
            yield "Whoever takes a draw penalty then has an ordinary turn."
    if has_answers:
        yield "A victim may lay an answer, whatever its suit. One that draws adds to the cards owed"
        yield "and passes them on."
        if any(face.passes_on for face in deck):
            yield "One that hands a penalty on skips nobody: the next player, after any reversal,"
            yield "owes the same, and may answer it in turn."
        yield "Any other cancels what is owed, and has its own effect."
    if any(face.wild and face.draw for face in deck):
        yield {
            "free": "A drawing wild is playable at any time.",
            "restricted": "A drawing wild needs a hand without the suit in force.",
            "must-change": "A drawing wild must name another suit.",
            "challenge": "A drawing wild is playable at any time, but its victim may challenge it. "
            "If its player held the suit in force, that player takes the penalty; if not, the "
            "victim takes it with two more cards.",
        }[rules.wild_draw]
        if rules.wild_draw == "challenge" and (rules.stacking or has_answers):
            yield "A challenge is for all that is owed. Only a victim who accepts may then answer."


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
        yield f"and then caught with probability {rules.catch_call:g}, which costs"
        yield counted(rules.call_penalty, "card")
        yield "and a drink." if rules.drinks else "from the stock."


def _end(rules: HouseRules) -> Iterator[str]:
    worth: dict[str, list[str]] = {}
    points_of = {face.face: face.points for face in rules.deck}
    for name, face in _entries(rules):
        if name != face.face and face.points == points_of[face.face]:
            continue
        if name == str(face.points):
            worth["their number"] = ["other cards"]
        else:
            worth.setdefault(str(face.points), []).append(name)
    points = "; ".join(f"{listing(worth[value])}: {value}" for value in sorted(worth))
    if rules.scoring == "penalty":
        yield "The first empty hand wins, and each player is charged for the cards that they still"
        yield f"hold ({points})."
    else:
        yield f"The first empty hand wins, and scores the cards left in the others ({points})."
    if rules.play_on:
        yield "The others play on for the places, until one is left, who comes last."
    yield "A game is blocked when every player in a row has neither played nor drawn,"
    yield f"and capped after {counted(rules.max_turns, 'turn')}."
    if rules.play_on:
        yield "Those still in are then placed by their numbers of cards."
    else:
        yield "Nobody wins those."
    if rules.is_match:
        length = f"to {rules.target} points" if rules.target else f"for {rules.hands} hands"
        best = "The lowest total" if rules.scoring == "penalty" else "Most points"
        yield f"A match runs {length}, with the deal moving one seat left each time."
        yield f"{best} wins, and a tie plays on. It is capped after {rules.max_hands:,} hands."
