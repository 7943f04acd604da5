"""Lockstep with OpenSpiel's `crazy_eights`, whose chance player is fed the cards that we drew.

CARDSIM_PEER_GAMES sets the number of games with, and again without, the special cards.
Scores are not compared: OpenSpiel charges a number card by its id.
"""

import itertools
import os
import random
from collections import Counter

import numpy as np
import pytest

from cardsim import Card, Game, Rules, load_rules

pyspiel = pytest.importorskip("pyspiel")

GAMES = int(os.environ.get("CARDSIM_PEER_GAMES", "120"))
TABLES = list(itertools.product([2, 3, 4, 5, 7], [False, True], [1, 5]))
"""Players, whether the discards are reshuffled, and the draw limit."""

RANKS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")
SUITS = ("clubs", "diamonds", "hearts", "spades")
DRAW, PASS, FIRST_SUIT, FIRST_DEALER = 52, 53, 54, 52
WORDS = {"draw": DRAW, "pass": PASS} | {suit: FIRST_SUIT + n for n, suit in enumerate(SUITS)}

LATE_REFILL = "refill after a play"
IDLE_TWO = "two on an empty stock"
EXTRA_PASS = "one more pass to block"


def action(move: Card | str) -> int:
    if isinstance(move, Card):
        return 4 * RANKS.index(move.face) + SUITS.index(move.suit)
    return WORDS[move]


def their_rules(special: bool, players: int, reshuffle: bool, draw_limit: int) -> Rules:
    return load_rules(
        "action-eights" if special else "crazy-eights",
        max_players=players,
        hand_size=7 if players == 2 else 5,
        decks=2 if players > 5 else 1,
        voluntary_draw=True,
        play_drawn="may",
        draw_limit=draw_limit,
        refill="at-once" if reshuffle else "never",
        starter_acts=True,
        last_card_acts=False,
        max_turns=400,
    )


class Twins:
    """One game in both programs."""

    def __init__(self, peer, rules: Rules, seed: int) -> None:
        self.ours, self.theirs = (
            Game(rules, peer.num_players(), seed=seed),
            peer.new_initial_state(),
        )
        self.differences: set[str] = set()
        history = self.ours.history
        self.read = len(history)
        self.theirs.apply_action(FIRST_DEALER + self.ours.players - 1)
        for one_round in zip(*self.ours.hands, strict=True):
            self.feed(one_round)
        self.feed(event.card for event in history if event.kind == "starter")

    def feed(self, cards) -> None:
        for card in cards:
            assert self.theirs.is_chance_node()
            assert action(card) in self.theirs.legal_actions()
            self.theirs.apply_action(action(card))

    def step(self, move: Card | str) -> None:
        on_empty_stock = isinstance(move, Card) and not self.ours._state.public.stock_size
        self.ours.step(move)
        self.theirs.apply_action(action(move))
        if move == "draw":
            history = self.ours.history
            news, self.read = history[self.read :], len(history)
            self.feed(event.card for event in news if event.kind in ("draw", "penalty"))
        elif on_empty_stock and not self.ours.is_over:
            if self.ours.rules.refill == "at-once":
                self.refill_now()
            elif self.ours.view().debt:
                self.forgive_debt()

    def refill_now(self) -> None:
        """If a refill found no discards, they try again after a play; we wait for a draw."""
        self.differences.add(LATE_REFILL)
        state = self.ours._state
        (covered,) = self.ours.view().discards
        state.cards[0], state.public.discards[covered.id] = covered.id, 0
        state.public.stock_size, state.public.pile_size = 1, 0
        self.restart()

    def forgive_debt(self) -> None:
        """Their two does nothing once the stock is gone; ours still costs the turn."""
        self.differences.add(IDLE_TWO)
        self.ours._state.public.debt = 0
        self.restart()

    def restart(self) -> None:
        """A state that was changed by hand begins a new history."""
        self.ours._start_here()
        self.read = len(self.ours.history)

    def check_position(self) -> None:
        assert self.theirs.current_player() == self.ours.seat
        assert self.theirs.legal_actions() == sorted(map(action, self.ours.legal_moves))

    def check_end(self) -> None:
        if self.ours.outcome == "blocked" and not self.theirs.is_terminal():
            self.differences.add(EXTRA_PASS)
            self.theirs.apply_action(PASS)
        assert self.theirs.is_terminal() == (self.ours.outcome != "capped")
        counts = self.ours.rules.decks + 1
        for seat, hand in enumerate(self.ours.hands):
            one_hot = np.reshape(self.theirs.observation_tensor(seat)[: 52 * counts], (52, counts))
            held = np.repeat(np.arange(52), one_hot.argmax(axis=1))
            assert held.tolist() == sorted(map(action, hand))


@pytest.mark.parametrize("special", [False, True], ids=["plain", "special-cards"])
def test_same_turns_legal_moves_and_final_hands(special):
    tables = []
    for players, reshuffle, limit in TABLES:
        options = {"players": players, "reshuffle": reshuffle, "max_draw_cards": limit}
        options |= {"use_special_cards": special, "max_turns": 10_000}
        peer = pyspiel.load_game("crazy_eights", options)
        tables.append((peer, their_rules(special, players, reshuffle, limit)))

    tally = Counter()
    for seed in range(GAMES):
        twins, rng = Twins(*tables[seed % len(tables)], seed), random.Random(seed)
        eagerness = rng.choice([1, 0.9, 0.6, 0.2])  # Reluctant players empty the stock.
        while not twins.ours.is_over:
            twins.check_position()
            moves = twins.ours.legal_moves
            cards = [move for move in moves if isinstance(move, Card)]
            twins.step(rng.choice(cards if cards and rng.random() < eagerness else moves))
            tally["moves"] += 1
        twins.check_end()
        tally.update(["games", twins.ours.outcome, *twins.differences])
        tally["games with a difference"] += bool(twins.differences)
    print(dict(tally))
    assert tally["won"] > GAMES / 2
