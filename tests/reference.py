"""The rules a second time: slow, in lists, and sharing no logic with the engine.

`Reference` plays a game or a match as a generator that pauses at each question. It has no luck
of its own: `Luck` hands it the cards and the calls that came up in a `cardsim.Game`, and
`lockstep` makes the same moves in both and compares them after each.
"""

import math
import random
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from cardsim import Card, Game, Rules
from cardsim.engine.state import CAUSES
from cardsim.games.context import Move


class Question(NamedTuple):
    seat: int
    decision: str
    moves: list[Move]


Steps = Generator[Question, Move, None]


class Luck:
    """The chance outcomes in a game's history, each given out once and in order."""

    KINDS = ("dealt", "starter", "draw", "penalty", "call", "forgot", "caught")

    def __init__(self, game: Game) -> None:
        self.game, self.read, self.waiting = game, 0, deque()

    def next_is(self, *kinds: str) -> bool:
        if not self.waiting:
            history = self.game.history
            self.waiting += [event for event in history[self.read :] if event.kind in self.KINDS]
            self.read = len(history)
        return bool(self.waiting) and self.waiting[0].kind in kinds

    def take(self, seat: int | None, *kinds: str):
        assert self.next_is(*kinds), f"expected {kinds} for seat {seat}, not {self.waiting}"
        event = self.waiting.popleft()
        assert event.seat == seat, f"expected {kinds} for seat {seat}, not {event}"
        return event


def whole_deck(rules: Rules, players: int) -> list[Card]:
    decks = rules.decks or math.ceil(players / 6)
    copies = {face.face: face.copies for face in rules.deck}
    return [card for card in rules.cards for _ in range(copies[card.face] * decks)]


def is_called(card: Card, name: str) -> bool:
    return name.lower() in (card.face.lower(), card.suit, str(card).lower())


class Reference:
    def __init__(self, rules: Rules, players: int, luck: Luck) -> None:
        self.rules, self.players, self.luck = rules, players, luck
        self.scores, self.shots = [0] * players, [0] * players
        self.drinks = [Counter() for _ in range(players)]
        self.total_turns = 0
        self.outcome = self.winner = None
        self._steps = self.match()
        self.question = next(self._steps, None)

    def step(self, move: Move) -> None:
        assert move in self.question.moves
        try:
            self.question = self._steps.send(move)
        except StopIteration:
            self.question = None

    def choose(self, seat: int, decision: str, options: list[Move]):
        """Anything but a play is asked only where there is a choice."""
        return options[0] if len(options) == 1 else (yield Question(seat, decision, options))

    # Matches and games

    def match(self) -> Steps:
        rules = self.rules
        if rules.target is None and rules.hands is None:
            self.outcome, self.winner = yield from self.game(first=0)
            return
        for played in range(1, rules.max_hands + 1):
            yield from self.game(first=(played - 1) % self.players)
            best = max(self.scores)
            long_enough = played >= rules.hands if rules.hands else best >= rules.target
            if long_enough and self.scores.count(best) == 1:
                self.outcome, self.winner = "won", self.scores.index(best)
                return
        self.outcome = "capped"

    def game(self, first: int):
        self.deal()
        self.seat = dealer = (first - 1) % self.players
        if self.top.is_wild:
            self.suit = yield from self.choose(first, "name_suit", list(self.rules.suits))
        if self.rules.starter_acts:
            yield from self.effect(dealer, self.top)

        turns = idle = 0
        while True:
            self.seat = self.after(self.seat)
            if self.skip:
                self.skip = False
                continue
            before = self.total_turns
            active = yield from self.turn(self.seat)
            if self.total_turns == before:
                continue
            turns, idle = turns + 1, 0 if active else idle + 1
            if not self.hands[self.seat]:
                self.scores[self.seat] += sum(card.points for hand in self.hands for card in hand)
                return "won", self.seat
            if idle == self.players:
                return "blocked", None
            if turns == self.rules.max_turns:
                return "capped", None

    def deal(self) -> None:
        self.stock, self.discards = whole_deck(self.rules, self.players), []
        self.hands = [[] for _ in range(self.players)]
        while self.luck.next_is("dealt"):
            seat = self.luck.waiting[0].seat
            self.hands[seat].append(self.from_stock(seat, "dealt"))
        assert [len(hand) for hand in self.hands] == [self.rules.hand_size] * self.players
        self.top, self.laid_by = self.from_stock(None, "starter"), None
        assert self.rules.wild_starter == "named" or not self.top.is_wild
        self.suit = None if self.top.is_wild else self.top.suit
        self.face = self.top.face
        self.direction, self.skip, self.debt, self.debt_drinks = 1, False, 0, 0
        self.table_rules = []

    def after(self, seat: int) -> int:
        return (seat + self.direction) % self.players

    def others(self, seat: int) -> list[int]:
        return [other for other in range(self.players) if other != seat]

    # A turn

    def turn(self, seat: int):
        """Returns whether the player played or drew."""
        hand = self.hands[seat]
        if self.debt:
            answers = [card for card in self.playable(hand) if card.face == self.top.face]
            move = yield Question(seat, "play", [*answers, "draw"])
            if move == "draw":
                self.pay_debt(seat)
            else:
                yield from self.play(seat, move)
            return True

        held, drawn, ran_out = list(hand), [], False
        while True:
            move = yield Question(seat, "play", self.moves(hand, held, drawn, ran_out))
            if move == "draw":
                card, ran_out = self.draw(seat, "draw")
                drawn.append(card)
            elif move == "pass":
                self.total_turns += 1
                if drawn and len(drawn) == self.rules.draw_limit and not self.playable(hand):
                    self.drink(seat, 1, "no_play")
                return bool(drawn)
            else:
                yield from self.play(seat, move)
                return True

    def playable(self, hand: list[Card]) -> list[Card]:
        has_suit = any(card.suit == self.suit and not card.is_wild for card in hand)
        barred = has_suit and self.rules.wild_draw == "restricted"

        def fits(card: Card) -> bool:
            if card.is_wild:
                return not (card.draws and barred)
            return card.suit == self.suit or card.face == self.face

        return sorted(set(filter(fits, hand)))

    def moves(
        self, hand: list[Card], held: list[Card], drawn: list[Card], ran_out: bool
    ) -> list[Move]:
        rules, playable = self.rules, self.playable(hand)
        may_draw = (
            self.can_get_a_card()
            and len(drawn) != rules.draw_limit
            and not (ran_out and rules.pass_on_empty_stock)
        )
        decline = "draw" if may_draw else "pass"

        def may_keep(cards: list[Card]) -> bool:
            return rules.wild_optional and all(card.is_wild for card in cards)

        if drawn and drawn[-1] in playable:
            keep = [decline] if may_keep(playable) else []
            if rules.play_drawn == "must":
                return [drawn[-1], *keep]
            if not rules.voluntary_draw:
                offered = [drawn[-1], *keep] if rules.play_drawn == "may" else []
                return list(dict.fromkeys([*offered, "pass"]))
        if rules.play_drawn == "never":
            playable = [card for card in playable if card in held]

        if playable and not (rules.voluntary_draw or may_keep(playable)):
            return playable
        return [*playable, decline]

    # The stock

    def can_get_a_card(self) -> bool:
        return bool(self.stock or (self.discards and self.rules.refill != "never"))

    def from_stock(self, seat: int | None, kind: str) -> Card:
        card = self.luck.take(seat, kind).card
        assert card in self.stock, f"{card} came from a stock that has none"
        self.stock.remove(card)
        return card

    def draw(self, seat: int, kind: str) -> tuple[Card, bool]:
        """Returns the card, and whether it was the stock's last."""
        if not self.stock:
            self.stock, self.discards = self.discards, []
        card = self.from_stock(seat, kind)
        self.hands[seat].append(card)
        was_last = not self.stock
        if was_last and self.rules.refill == "at-once":
            self.stock, self.discards = self.discards, []
        self.trigger("drawn", seat)
        return card, was_last

    def penalty(self, seat: int, cards: int) -> None:
        for _ in range(cards):
            if self.can_get_a_card():
                self.draw(seat, "penalty")

    # Laying a card

    def play(self, seat: int, card: Card) -> Steps:
        rules, hand = self.rules, self.hands[seat]
        self.total_turns += 1
        hand.remove(card)
        if self.laid_by is not None and card == self.top:
            self.shots[self.laid_by] += rules.drinks
        elif self.laid_by is not None and card.face == self.top.face:
            self.drink(self.laid_by, 1, "match")
        self.discards.append(self.top)
        self.top, self.laid_by = card, seat
        if not card.is_wild:
            self.suit = card.suit
        if not (card.is_wild and rules.wild_keeps_rank):
            self.face = card.face
        self.trigger("played", seat, card)

        if len(hand) == 1:
            self.call(seat)
        if hand and card.is_wild:
            barred = self.suit if card.draws and rules.wild_draw == "must-change" else None
            suits = [suit for suit in rules.suits if suit != barred]
            self.suit = yield from self.choose(seat, "name_suit", suits)
        if hand or rules.last_card_acts:
            yield from self.effect(seat, card)
        menu = [rule for rule in rules.rule_menu if rule not in self.table_rules]
        if hand and menu and any(is_called(card, name) for name in rules.make_a_rule):
            self.table_rules.append((yield from self.choose(seat, "pick_rule", menu)))

    def call(self, seat: int) -> None:
        rules = self.rules
        if not rules.drinks and not rules.forget_call:
            return
        if self.luck.take(seat, "call", "forgot").kind == "call":
            assert rules.forget_call < 1
            for other in self.others(seat):
                self.drink(other, 1, "call")
            return
        assert rules.forget_call > 0
        if self.luck.next_is("caught"):
            assert rules.catch_call > 0
            self.luck.take(seat, "caught")
            self.drink(seat, 1, "caught")
            self.penalty(seat, 2)
        else:
            assert rules.catch_call < 1

    def effect(self, seat: int, card: Card) -> Steps:
        rules = self.rules
        if card.reverses:
            self.direction = -self.direction
            self.trigger("reversed", seat)
        victim = self.after(seat)
        if card.draws:
            self.debt += card.draws
            self.debt_drinks += card.drinks
            if not rules.stacking or not self.hands[seat]:
                self.pay_debt(victim)
                self.skip = True
        else:
            self.drink(victim, card.drinks, "skip")
            self.skip = card.skips or (card.reverses and rules.reverse_skips and self.players == 2)
        if card.gives and rules.drinks:
            other = yield from self.choose(seat, "give_drink", self.others(seat))
            self.drink(other, card.gives, "gift")

    def pay_debt(self, seat: int) -> None:
        self.drink(seat, self.debt_drinks, "draw_wild" if self.top.is_wild else "draw_card")
        self.penalty(seat, self.debt)
        self.debt = self.debt_drinks = 0

    # Drinks

    def drink(self, seat: int, drinks: int, cause: str) -> None:
        if self.rules.drinks and drinks:
            self.drinks[seat][cause] += drinks

    def trigger(self, when: str, seat: int, card: Card | None = None) -> None:
        drinkers = {"player": [seat], "next": [self.after(seat)], "others": self.others(seat)}
        for rule in self.table_rules:
            if rule.when == when and (card is None or is_called(card, rule.card)):
                for drinker in drinkers[rule.who]:
                    self.drink(drinker, rule.drinks, "table_rule")

    def position(self) -> dict[str, object]:
        return {
            "question": self.question,
            "hands": [sorted(hand) for hand in self.hands],
            "top": self.top,
            "suit": self.suit,
            "direction": self.direction,
            "debt": self.debt,
            "stock size": len(self.stock),
            "discards": sorted(self.discards),
            "table rules": set(self.table_rules),
            "turns": self.total_turns,
            "drinks": [causes.total() for causes in self.drinks],
            "causes": [dict(causes) for causes in self.drinks],
            "shots": self.shots,
            "scores": self.scores,
            "outcome": self.outcome,
            "winner": self.winner,
        }


def position_of(game: Game) -> dict[str, object]:
    """The engine's answer to `Reference.position`."""
    view = game.view()
    causes = game._state.causes[: game.players].tolist()
    return {
        "question": None if game.is_over else Question(game.seat, view.decision, game.legal_moves),
        "hands": game.hands,
        "top": view.top,
        "suit": view.suit,
        "direction": view.direction,
        "debt": view.debt,
        "stock size": view.stock_size,
        "discards": view.discards,
        "table rules": set(view.table_rules),
        "turns": game.turns,
        "drinks": view.drinks,
        "causes": [{c: n for c, n in zip(CAUSES, row, strict=True) if n} for row in causes],
        "shots": view.shots,
        "scores": view.scores,
        "outcome": game.outcome,
        "winner": game.winner,
    }


def at_random(seed: int) -> Callable[[Game], Move]:
    """A player who makes any legal move, but plays a card more often than not."""
    rng = random.Random(seed)

    def choose(game: Game) -> Move:
        cards = [move for move in game.legal_moves if isinstance(move, Card)]
        return rng.choice(cards if cards and rng.random() < 0.5 else game.legal_moves)

    return choose


def lockstep(
    game: Game, choose: Callable[[Game], Move], rules: Rules | None = None
) -> Iterator[Reference]:
    """Play a fresh game beside the reference. Yields at every position, once the two agree."""
    reference = Reference(rules or game.rules, game.players, Luck(game))
    while True:
        ours, theirs = position_of(game), reference.position()
        faults = [
            f"{name}: the engine has {ours[name]}, the reference {theirs[name]}"
            for name in ours
            if ours[name] != theirs[name]
        ]
        assert not faults, "\n".join([*faults, *game.transcript().splitlines()[-8:]])
        assert not reference.luck.next_is(*Luck.KINDS), reference.luck.waiting
        yield reference
        if game.is_over:
            return
        move = choose(game)
        game.step(move)
        reference.step(move)
