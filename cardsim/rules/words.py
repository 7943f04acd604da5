"""The rules in plain words. Most sentences come from the options and the keys of the cards."""

import re
import textwrap
from collections.abc import Iterator
from html import escape

from cardsim.rules.card_keys import KEYS
from cardsim.rules.cards import PLAYERS_PER_DECK
from cardsim.rules.decks import Face
from cardsim.rules.declarations import CALL, CARDS, DEAL, END, PLAY, SECTIONS, in_terms_of, terms_of
from cardsim.rules.options import OPTIONS, HouseRules
from cardsim.support import html
from cardsim.support.text import counted, listing


def unit(rules: HouseRules) -> str:
    """What a run counts under these rules."""
    return "match" if rules.is_match else "game"


def sections(rules: HouseRules) -> list[tuple[str, str]]:
    """Each heading that applies to these rules, with its paragraph."""
    openings = {DEAL: _deal, PLAY: _play, CARDS: _cards, CALL: _call, END: _end}
    parts = {name: list(openings[name](rules)) if name in openings else [] for name in SECTIONS}
    for name, option in OPTIONS.items():
        if sentence := option.sentence(rules, getattr(rules, name)):
            parts[option.section].append(sentence)
    return [(heading, " ".join(sentences)) for heading, sentences in parts.items() if sentences]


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
    most = rules.max_players // 2
    pairs = "2 pairs of" if most == 2 else f"2 to {most} pairs of"
    players = pairs if rules.partners else f"2 to {rules.max_players}"
    yield f"{players} players get {counted(rules.hand_size, 'card')} each,"
    yield f"from {decks}. A deck has {size} cards in {', '.join(rules.suits)}."
    if not rules.decks and rules.max_players > PLAYERS_PER_DECK:
        yield f"So {PLAYERS_PER_DECK + 1} players use {2 * size} cards. To play with the one box"
        yield "at any table, set decks=1."
    yield "A starter is turned up, and seat 0 moves first."


def _play(rules: HouseRules) -> Iterator[str]:
    yield in_terms_of(
        rules, "A card is playable if it has the {suit} in force or the top card's face."
    )
    if any(card.is_wild for card in rules.cards):
        yield in_terms_of(rules, "A wild is playable on any card, and its player names a {suit}.")


def _entries(rules: HouseRules) -> Iterator[tuple[str, Face]]:
    """Each face in play by its name, followed by those of its cards that differ from it."""
    for face in (face for face in rules.deck if face.copies):
        yield face.face, face
        for card in (card for card in rules.cards if card.face == face.face):
            if (own := face.in_suit(card.suit)) != face:
                yield str(card), own


def _effects(face: Face, rules: HouseRules) -> str:
    *first, last = [phrase for key in KEYS.values() if (phrase := key.phrase(face, rules))] or [""]
    joint = ". It " if any(":" in phrase for phrase in first) else ", and "
    return joint.join(filter(None, [", and ".join(first), last]))


def _cards(rules: HouseRules) -> Iterator[str]:
    deck = dict(_entries(rules))
    effects = {name: _effects(face, rules) for name, face in deck.items()}
    faces: dict[str, list[str]] = {}
    exceptions: dict[str, list[str]] = {}
    for name, face in deck.items():
        if name == face.face and effects[name]:
            faces.setdefault(effects[name], []).append(rules._face_called(name) or name)
        elif effects[name] != effects[face.face]:
            exceptions.setdefault(effects[name] or "has no effect", []).append(name)
    for effect, names in faces.items():
        yield f"{'Each' if len(names) > 1 else 'The'} {listing(names)} card {effect}."
    for effect, names in exceptions.items():
        which = f"each of {listing(names)}" if len(names) > 1 else names[0]
        yield f"Unlike the rest of its face, {which} {effect}."
    if any(face.answers for face in deck.values()):
        yield from _answers(rules)


def _answers(rules: HouseRules) -> Iterator[str]:
    yield "A victim may lay an answer, even one that would not fit otherwise."
    yield "One that draws adds to the cards owed and passes them on."
    if any(card.passes_on for card in rules.cards):
        yield "One that hands a penalty on skips nobody: the next player, after any reversal,"
        yield "owes the same, and may answer it in turn."
    yield "Any other cancels what is owed, and has its own effect."


def _call(rules: HouseRules) -> Iterator[str]:
    call, drink = terms_of(rules).call, ", and every other takes a drink" if rules.drinks else ""
    if rules.drinks or rules.forget_call or call == "UNO":
        yield f'A player who is down to one card calls "{call}"{drink}.'


def _end(rules: HouseRules) -> Iterator[str]:
    worth: dict[str, list[str]] = {}
    points_of = {face.face: face.points for face in rules.deck}
    for name, face in _entries(rules):
        if name != face.face and face.points == points_of[face.face]:
            continue
        if name == str(face.points):
            worth["their number"] = ["other cards"]
        else:
            worth.setdefault(str(face.points), []).append(rules._face_called(name) or name)
    points = "; ".join(f"{listing(worth[value])}: {value}" for value in sorted(worth))
    if rules.scoring == "penalty":
        yield "The first empty hand wins, and each player is charged for the cards that they still"
        yield f"hold ({points})."
    else:
        others = "the other pairs' hands" if rules.partners else "the others"
        yield f"The first empty hand wins, and scores the cards left in {others} ({points})."
