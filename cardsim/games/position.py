"""Setting a game to a position that is written as text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

from cardsim.engine import piles
from cardsim.engine.piles import clear_table, name_suit, open_game, put_on_top
from cardsim.engine.state import PLAY, State
from cardsim.games.context import GameContext
from cardsim.rules.cards import Card
from cardsim.support.errors import CardsimError
from cardsim.support.text import counted

Cards: TypeAlias = str | Iterable[Card | str]


def remaining(context: GameContext, named: Iterable[Card]) -> list[Card]:
    """The deck's cards without these, which it must have."""
    counts = Counter(named)
    copies = context.tables.copies.tolist()
    for card, times in counts.items():
        if times > copies[card.id]:
            raise CardsimError(
                f"The position has {card} {counted(times, 'time')}, but the deck has only "
                f"{copies[card.id]}. Take one out."
            )
    return [card for card in context.pack.cards for _ in range(copies[card.id] - counts[card])]


def one_card(context: GameContext, top: Card | str) -> Card:
    cards = context.pack.parse(str(top))
    if len(cards) != 1:
        raise CardsimError(f"top must be one card, not {len(cards)}.")
    return cards[0]


def lay_out(
    state: State,
    context: GameContext,
    hands: Sequence[list[Card]],
    top: Card,
    suit: str | None,
    stock: list[Card],
    discards: list[Card],
) -> None:
    """Put every card in its place, in a state that has begun. The stock is drawn from its end."""
    empty = [seat for seat, hand in enumerate(hands) if not hand]
    if empty and not context.tables.seats_leave:
        raise CardsimError("Every hand needs a card: a game with an empty hand is over.")
    if (limit := context.rules.hand_limit) and max(map(len, hands)) >= limit:
        raise CardsimError(f"A hand of {limit} cards or more is out, by hand_limit. Give fewer.")
    if state.public.seat in empty or len(hands) - len(empty) < 2:
        raise CardsimError("The seat that is to move needs a card, and so does one other seat.")
    if top.is_wild and suit is None:
        raise CardsimError(f"The top card, {top}, is wild. Give the suit in force.")
    named = context.pack.suit_number(top.suit if suit is None else suit)
    if not top.is_wild and context.rules.suits[named] != top.suit:
        raise CardsimError(f"{top} is not wild, so the suit in force is {top.suit}, not {suit}.")

    view, tables = state.public, context.tables
    open_game(state, tables)
    clear_table(state, tables)
    for seat, hand in enumerate(hands):
        for card in hand:
            piles.add_to_hand(state, seat, card.id)
    for place, seat in enumerate(empty, 1):
        view.out |= 1 << seat
        view.places[seat] = place if context.rules.play_on else 0
    view.knocked_out = 0 if context.rules.play_on else view.out
    for card in discards:
        piles.discard(state, card.id)
    state.cards[: len(stock)] = np.array([card.id for card in stock], np.uint8)
    view.stock_size, view.phase, view.pending = len(stock), PLAY, 0
    put_on_top(view, tables, top.id)
    name_suit(view, tables, named)
