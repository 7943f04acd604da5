"""Position by position with RLCard's `uno`: what is playable, and what a played card does.

RLCard plays its own games, and each of its positions is laid out afresh in a `Game`. What it does
with a drawn card is not compared. CARDSIM_PEER_GAMES sets the number of games.
"""

import os
import random
from collections import Counter

import pytest

from cardsim import Card, Game, load_rules

uno = pytest.importorskip("rlcard.games.uno")

GAMES = int(os.environ.get("CARDSIM_PEER_GAMES", "40"))
RULES = load_rules("last-card", drinks=False, draw_limit=1)
COLOURS = {colour[0]: colour for colour in RULES.suits}
FACES = {"reverse": "u-turn", "draw_2": "d2", "wild_draw_4": "drink-4-wild"}
CARDS = {str(card): card for card in RULES.cards}

HELD_BACK = "wild draw 4 held back"
TOP_IN_STOCK = "top card shuffled into the stock"
SHORT_STOCK = "penalty needs a refill"


def our_card(name: str) -> Card:
    """The card in one of their names, such as "r-draw_2". A wild's colour is dropped."""
    colour, trait = name.split("-")
    face = FACES.get(trait, trait)
    return CARDS.get(face) or CARDS[f"{COLOURS[colour]}-{face}"]


def our_cards(cards) -> list[Card]:
    return [our_card(card.str) for card in cards]


def their_hands(peer) -> list[list[Card]]:
    return [sorted(our_cards(player.hand)) for player in peer.players]


def lay_out(peer) -> Game:
    table = peer.round
    return Game.from_position(
        their_hands(peer),
        our_card(table.target.str),
        game=RULES,
        suit=COLOURS[table.target.color],
        stock=our_cards(peer.dealer.deck[:-5:-1]),
        seat=table.current_player,
        direction=table.direction,
        seed=0,
    )


def check_position(peer, action: str, tally: Counter) -> None:
    """Compare the legal moves, make `action` in both programs, and compare what came of it."""
    target, stock_size = peer.round.target, len(peer.dealer.deck)
    if not any(card is target for card in peer.round.played_cards):
        tally[TOP_IN_STOCK] += 1  # That card is now in two places, which no `Game` can hold.
        peer.step(action)
        return
    game = lay_out(peer)
    theirs = {name if name == "draw" else our_card(name) for name in peer.get_legal_actions()}
    ours = set(game.legal_moves)
    if CARDS["drink-4-wild"] in ours and len(ours) > 1:
        tally[HELD_BACK] += 1
        ours.remove(CARDS["drink-4-wild"])
    assert ours == theirs
    tally["positions"] += 1

    peer.step(action)
    if action == "draw":
        return
    card = our_card(action)
    game.step(card)
    if card.is_wild and not game.is_over:
        game.step(COLOURS[action[0]])
    tally["plays"] += 1
    if card.draws > stock_size:
        tally[SHORT_STOCK] += 1  # Each program shuffles for itself, so only the sizes compare.
        assert game.view().hand_sizes == [len(player.hand) for player in peer.players]
    else:
        assert game.hands == their_hands(peer)
    assert game.is_over == peer.is_over()
    if game.is_over:
        assert [game.winner] == peer.round.winner
    else:
        view, table = game.view(), peer.round
        assert (view.seat, view.direction) == (table.current_player, table.direction)
        assert (view.top, view.suit) == (our_card(table.target.str), COLOURS[table.target.color])


def test_same_playable_cards_and_effects():
    tally = Counter()
    for seed in range(GAMES):
        peer, rng = uno.Game(num_players=2 + seed % 3), random.Random(seed)
        peer.np_random.seed(seed)
        peer.init_game()
        while not peer.is_over():
            check_position(peer, rng.choice(peer.get_legal_actions()), tally)
        tally["games"] += 1
    print(dict(tally))
    assert tally["plays"] > 10 * GAMES
