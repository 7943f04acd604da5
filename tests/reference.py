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


def key_of(rules: Rules, card: Card, key: str):
    """A card's value of a key as the deck has it, and not as the `Card` does."""
    (face,) = (face for face in rules.deck if face.face == card.face)
    own = [getattr(each, key) for each in face.cards if each.suit == card.suit]
    return own[0] if own and own[0] is not None else getattr(face, key)


def penalty_of(card: Card) -> int:
    return card.draws if card.falls_on == "next" else 0


def ordinary_faces(rules: Rules) -> list[str]:
    def has_an_effect(card: Card) -> bool:
        acts = [card.is_wild, card.skips, card.reverses, card.draws, card.again, card.demands]
        acts += [card.swaps, card.rotates, card.discards_suit, card.multiplies > 1]
        acts += [key_of(rules, card, "answers"), rules.drinks and card.drinks + card.gives]
        return any(acts)

    special = {card.face for card in rules.cards if has_an_effect(card)}
    return [face.face for face in rules.deck if face.copies and face.face not in special]


class Reference:
    def __init__(self, rules: Rules, players: int, luck: Luck) -> None:
        self.rules, self.players, self.luck = rules, players, luck
        self.scores, self.shots = [0] * players, [0] * players
        self.drinks = [Counter() for _ in range(players)]
        self.total_turns, self.places = 0, [0] * players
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
            most = max(self.scores)
            best = min(self.scores) if rules.scoring == "penalty" else most
            long_enough = played >= rules.hands if rules.hands else most >= rules.target
            if long_enough and self.scores.count(best) == len(self.side(0)):
                self.outcome, self.winner = "won", self.scores.index(best)
                return
        self.outcome = "capped"

    def game(self, first: int):
        self.deal()
        self.seat = dealer = (first - 1) % self.players
        if self.top.is_wild:
            self.suit = yield from self.choose(first, "name_suit", list(self.rules.suits))
        if self.rules.starter_acts:
            yield from self.effect(dealer, [self.top])

        turns = idle = 0
        while len(self.seats_in()) > 1:
            stays = self.stay and self.seat in self.seats_in()
            self.seat, self.stay = self.seat if stays else self.after(self.seat), False
            if self.skip:
                self.skip = False
                continue
            before = self.total_turns
            active = (yield from self.jump_in()) or (yield from self.turn(self.seat))
            has_lapsed = self.end_demand_if_due()
            if self.total_turns == before:
                idle = 0 if has_lapsed else idle
                continue
            turns, idle = turns + 1, 0 if active or has_lapsed else idle + 1
            if not self.hands[self.seat] and self.seat not in self.knocked_out:
                self.go_out(self.seat)
            if (self.out and not self.rules.play_on) or len(self.seats_in()) <= 1:
                return self.end("won")
            if idle == len(self.seats_in()):
                return self.end("blocked")
            if turns == self.rules.max_turns:
                return self.end("capped")
        return self.end("won")

    def end_demand_if_due(self) -> bool:
        if not self.demand:
            return False
        _, seat, turn = self.demand
        if (seat == self.seat and self.total_turns > turn) or seat in self.knocked_out:
            self.demand = None
        return not self.demand

    def heeds_demand(self, card: Card) -> bool:
        return not self.demand or card.face == self.demand[0] or card.demands

    def go_out(self, seat: int) -> None:
        self.out.append(seat)
        if len(self.out) == 1:
            self.score(seat)
        if self.rules.play_on:
            self.places[seat] = len(self.out)

    def knock_out_if_full(self, seat: int) -> bool:
        hand = self.hands[seat]
        if len(hand) != self.rules.hand_limit:
            return False
        if self.rules.play_on:
            self.places[seat] = self.players - len(self.knocked_out)
        self.knocked_out[seat] = sum(card.points for card in hand)
        self.discards += hand
        hand.clear()
        return True

    def score(self, winner: int | None) -> None:
        factor = self.top.multiplies if winner in self.out else 1
        for seat, hand in enumerate(self.hands):
            points = factor * sum(card.points for card in hand)
            if self.rules.scoring == "penalty":
                for payer in self.side(seat):
                    self.scores[payer] += points + factor * self.knocked_out.get(seat, 0)
            elif seat not in self.side(winner):
                for scorer in self.side(winner):
                    self.scores[scorer] += points

    def end(self, ending: str):
        if self.rules.play_on:
            sizes = sorted(len(self.hands[seat]) for seat in self.seats_in())
            for seat in self.seats_in():
                self.places[seat] = len(self.out) + 1 + sizes.index(len(self.hands[seat]))
        if self.out:
            return "won", self.out[0]
        winner = self.seats_in()[0] if ending == "won" else None
        self.score(winner)
        return ending, winner

    def deal(self) -> None:
        self.stock, self.discards = whole_deck(self.rules, self.players), []
        self.hands = [[] for _ in range(self.players)]
        while self.luck.next_is("dealt"):
            seat = self.luck.waiting[0].seat
            self.hands[seat].append(self.from_stock(seat, "dealt"))
        assert [len(hand) for hand in self.hands] == [self.rules.hand_size] * self.players
        self.top, self.laid_by = self.from_stock(None, "starter"), None
        assert self.top.starts and (self.rules.wild_starter == "named" or not self.top.is_wild)
        self.suit = None if self.top.is_wild else self.top.suit
        self.face = None if self.top.is_wild else self.top.face
        self.stay, self.skip_owed, self.accused = False, False, None
        self.direction, self.skip, self.debt, self.debt_drinks = 1, False, 0, 0
        self.table_rules, self.out, self.passed_on = [], [], None
        self.knocked_out, self.was_just_laid, self.demand = {}, False, None

    def seats_in(self) -> list[int]:
        return [seat for seat in range(self.players) if seat not in [*self.out, *self.knocked_out]]

    def ring(self, seat: int) -> list[int]:
        """Those who are in, in the order of play after a seat."""
        ring = [(seat + n * self.direction) % self.players for n in range(1, self.players + 1)]
        return [other for other in ring if other in self.seats_in()]

    def after(self, seat: int) -> int:
        return self.ring(seat)[0]

    def rivals(self, seat: int) -> list[int]:
        return [other for other in self.others(seat) if other not in self.side(seat)]

    def side(self, seat: int | None) -> list[int]:
        if seat is None:
            return []
        return sorted({seat, (seat + self.players // 2 * self.rules.partners) % self.players})

    def others(self, seat: int) -> list[int]:
        return [other for other in self.seats_in() if other != seat]

    # A turn

    def jump_in(self):
        """Returns whether somebody took the turn."""
        if self.accused or self.debt or self.skip_owed:
            return False
        was_just_laid, self.was_just_laid = self.was_just_laid, False
        if not (self.rules.jump_in and was_just_laid) or self.top.is_wild or self.demand:
            return False
        for seat in self.ring(self.seat)[:-1]:
            if self.top in self.allowed(self.hands[seat]):
                move = yield Question(seat, "play", [self.top, "pass"])
                if not isinstance(move, str):
                    self.seat = seat
                    yield from self.play(seat, move, may_go_on=True)
                    return True
        return False

    def turn(self, seat: int):
        """Returns whether the player played or drew."""
        hand = self.hands[seat]
        if self.accused:
            yield from self.challenge(seat)
            return True
        if self.debt or self.skip_owed:
            attack = self.passed_on or self.top
            answers = [
                card
                for card in self.allowed(hand)
                if self.answers(card)
                and (not card.answers_in_suit or card.face == attack.face or card.suit == self.suit)
            ]
            move = yield Question(seat, "play", [*answers, "draw" if self.debt else "pass"])
            if isinstance(move, str):
                self.stay = not self.pay_debt(seat)
            else:
                if self.debt and key_of(self.rules, move, "passes_on"):
                    self.passed_on = self.passed_on or self.top
                elif not penalty_of(move):
                    self.debt, self.debt_drinks, self.passed_on = 0, 0, None
                self.skip_owed = False
                yield from self.play(seat, move, may_go_on=True, may_run=False)
            return True

        held, drawn, ran_out = list(hand), [], False
        while True:
            move = yield Question(seat, "play", self.moves(hand, held, drawn, ran_out))
            if move == "draw":
                card, ran_out = self.draw(seat, "draw")
                drawn.append(card)
                if self.knock_out_if_full(seat):
                    self.total_turns += 1
                    return True
            elif move == "pass":
                self.total_turns += 1
                if (
                    drawn
                    and len(drawn) == self.rules.draw_limit
                    and not self.playable(hand, held, drawn)
                ):
                    self.drink(seat, 1, "no_play")
                return bool(drawn)
            else:
                yield from self.play(seat, move, not (drawn and self.rules.draw_locks_hand))
                return True

    def allowed(self, hand: list[Card]) -> list[Card]:
        """The cards that nothing bars, whether or not they fit."""
        has_suit = any(card.suit == self.suit and not card.is_wild for card in hand)
        restricted = has_suit and self.rules.wild_draw == "restricted"
        return [
            card
            for card in sorted(set(hand))
            if not (card.is_wild and card.draws and restricted)
            and (card.finishes or len(hand) > 1)
            and (card.on_own_face or card.face != self.top.face)
        ]

    def playable(self, hand: list[Card], held: list[Card], drawn: list[Card]) -> list[Card]:
        cards = self.allowed(hand)
        if drawn and len(held) == 1 and not self.rules.voluntary_draw:
            cards = [card for card in cards if card.finishes or card == drawn[-1]]
        if self.demand:
            return list(filter(self.heeds_demand, cards))
        faces = (self.face, self.top.face)
        return [
            card for card in cards if card.is_wild or card.suit == self.suit or card.face in faces
        ]

    def answers(self, card: Card) -> bool:
        attack = self.passed_on or self.top
        if card.face == attack.face and not card.on_own_face:
            return False
        stacks = self.rules.stacking and penalty_of(card) and card.face == attack.face
        names = key_of(self.rules, card, "answers")
        return bool(stacks) or any(is_called(attack, name) for name in names)

    def challenge(self, victim: int) -> Steps:
        (player, is_guilty), self.accused = self.accused, None
        move = yield Question(victim, "challenge", ["accept", "challenge"])
        if move == "challenge" and is_guilty:
            self.pay_debt(player)
            self.stay = True
        elif move == "accept" and any(map(self.answers, self.rules.cards)):
            self.stay = True
        else:
            self.debt += 2 * (move == "challenge")
            self.stay = not self.pay_debt(victim)

    def moves(
        self, hand: list[Card], held: list[Card], drawn: list[Card], ran_out: bool
    ) -> list[Move]:
        rules, playable = self.rules, self.playable(hand, held, drawn)
        if drawn and rules.draw_locks_hand:
            playable, held = [card for card in playable if card == drawn[-1]], []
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
                if self.knock_out_if_full(seat):
                    return

    # Laying a card

    def play(self, seat: int, card: Card, may_go_on: bool, may_run: bool = True) -> Steps:
        rules, hand, laid = self.rules, self.hands[seat], [card]
        self.total_turns += 1
        self.lay(seat, card)
        while may_go_on:
            more = [
                other
                for other in self.allowed(hand)
                if (rules.lay_several and other.face == self.top.face and self.heeds_demand(other))
                or (may_run and not self.demand and self.is_a_step(self.top, other))
            ]
            move = (yield Question(seat, "play", [*more, "pass"])) if more else "pass"
            if isinstance(move, str):
                break
            # What the earlier cards bring is owed from the moment that they are covered.
            self.debt += penalty_of(laid[-1])
            if move.face != self.top.face:
                self.debt, laid = 0, []
            self.lay(seat, move)
            laid.append(move)
        card, goes_on = laid[-1], bool(hand)
        others_go_on = (rules.play_on or seat in self.knocked_out) and len(self.others(seat)) > 1
        if card.is_wild and (goes_on or others_go_on):
            barred = self.suit if card.draws and rules.wild_draw == "must-change" else None
            suits = [suit for suit in rules.suits if suit != barred]
            self.suit = yield from self.choose(seat, "name_suit", suits)
        if (goes_on or rules.last_card_acts) and len(self.seats_in()) > 1:
            yield from self.effect(seat, laid)
        if not goes_on and (rules.play_on or rules.hand_limit):
            self.debt, self.debt_drinks, self.passed_on = 0, 0, None
        goes_on = goes_on and len(self.seats_in()) > 1
        menu = [rule for rule in rules.rule_menu if rule not in self.table_rules]
        if goes_on and menu and any(is_called(card, name) for name in rules.make_a_rule):
            self.table_rules.append((yield from self.choose(seat, "pick_rule", menu)))
        if goes_on and card.demands:
            face = yield from self.choose(seat, "name_face", ordinary_faces(rules))
            self.demand = face, seat, self.total_turns

    def is_a_step(self, card: Card, other: Card) -> bool:
        runs = self.rules.runs
        order = [face.face for face in self.rules.deck] if runs is True else list(runs)
        if card.is_wild or other.is_wild or not {card.face, other.face} <= set(order):
            return False
        return (
            card.suit == other.suit and abs(order.index(card.face) - order.index(other.face)) == 1
        )

    def lay(self, seat: int, card: Card) -> None:
        rules, hand = self.rules, self.hands[seat]
        self.had_the_suit = any(each.suit == self.suit and not each.is_wild for each in hand)
        hand.remove(card)
        if penalty_of(card):
            self.passed_on = None
        if self.laid_by in self.seats_in() and card == self.top:
            self.shots[self.laid_by] += rules.drinks
        elif self.laid_by in self.seats_in() and card.face == self.top.face:
            self.drink(self.laid_by, 1, "match")
        self.discards.append(self.top)
        self.top, self.laid_by, self.was_just_laid = card, seat, True
        if not card.is_wild:
            self.suit = card.suit
        if not (card.is_wild and rules.wild_keeps_rank):
            self.face = card.face
        self.trigger("played", seat, card)
        if card.discards_suit:
            for other in [each for each in hand if each.suit == card.suit and not each.is_wild]:
                hand.remove(other)
                self.discards.append(other)

        if len(hand) == 1:
            self.call(seat)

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
            self.penalty(seat, rules.call_penalty)
        else:
            assert rules.catch_call < 1

    def effect(self, seat: int, laid: list[Card]) -> Steps:
        rules, card = self.rules, laid[-1]
        is_starter, has_won = self.laid_by is None, not self.hands[seat]
        if card.reverses:
            self.direction = -self.direction
            self.trigger("reversed", seat)
        if card.rotates and not (is_starter or has_won):
            moved = {self.after(n): self.hands[n] for n in self.seats_in()}
            self.hands = [moved.get(n, []) for n in range(self.players)]
        if card.swaps and not (is_starter or has_won):
            other = yield from self.choose(seat, "swap_with", self.others(seat))
            self.hands[seat], self.hands[other] = self.hands[other], self.hands[seat]

        yield from self.fall(seat, [] if is_starter else laid)
        if len(self.seats_in()) == 1:
            return
        opens = card.reverses and rules.dealer_opens_on_reverse
        self.stay = not has_won and (opens if is_starter else card.again)
        self.debt += penalty_of(card)
        self.debt_drinks += sum(each.drinks for each in laid if each.falls_on == "next")
        turns_back = card.reverses and rules.reverse_skips and len(self.seats_in()) == 2
        self.skip_owed = not self.debt and not self.stay and (card.skips or turns_back)
        may_respond = not (has_won or self.stay) and (self.debt or self.skip_owed)
        is_challenged = rules.wild_draw == "challenge" and card.is_wild and penalty_of(card)
        if may_respond and is_challenged and not is_starter:
            self.accused = seat, self.had_the_suit
        elif not (may_respond and any(map(self.answers, rules.cards))):
            self.skip = self.pay_debt(self.after(seat)) and not self.stay
        if (
            (gifts := sum(each.gives for each in laid))
            and rules.drinks
            and len(self.seats_in()) > 1
        ):
            other = yield from self.choose(seat, "give_drink", self.others(seat))
            self.drink(other, gifts, "gift")

    def fall(self, seat: int, laid: list[Card]) -> Steps:
        """The cards that fall on anyone but the next player."""
        cards = [
            card
            for card in laid
            if card.falls_on != "next" and (card.draws or (card.drinks and self.rules.drinks))
        ]
        fewest = min(len(self.hands[rival]) for rival in self.rivals(seat))
        victims = {
            "previous": [other for other in self.ring(seat) if other != seat][-1:],
            "others": self.others(seat),
            "fewest": [rival for rival in self.rivals(seat) if len(self.hands[rival]) == fewest],
        }
        if any(card.falls_on == "chosen" for card in cards):
            victims["chosen"] = [(yield from self.choose(seat, "pick_victim", self.rivals(seat)))]
        for victim in self.ring(seat):
            theirs = [card for card in cards if victim in victims[card.falls_on]]
            if theirs and len(self.seats_in()) > 1:
                draws = sum(card.draws for card in theirs)
                cause = "skip" if not draws else "draw_wild" if self.top.is_wild else "draw_card"
                self.drink(victim, sum(card.drinks for card in theirs), cause)
                self.penalty(victim, draws)

    def pay_debt(self, seat: int) -> bool:
        """Returns whether that costs a turn."""
        is_wild = (self.passed_on or self.top).is_wild
        cause = "skip" if not self.debt else "draw_wild" if is_wild else "draw_card"
        loses_turn = self.rules.penalty_ends_turn if self.debt else self.skip_owed
        self.drink(seat, self.debt_drinks, cause)
        self.penalty(seat, self.debt)
        self.debt, self.debt_drinks, self.skip_owed, self.passed_on = 0, 0, False, None
        return bool(loses_turn) and seat in self.seats_in()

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
        are_hidden = self.rules.play_on and self.outcome is None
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
            "scores in a view": [0] * len(self.scores) if are_hidden else self.scores,
            "places": self.places,
            "demand": self.demand and self.demand[0],
            "knocked out": sorted(self.knocked_out),
            "outcome": self.outcome,
            "winner": self.winner,
            "winners": self.side(self.winner),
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
        "scores": game.scores,
        "scores in a view": view.scores,
        "places": game.places,
        "demand": view.demand,
        "knocked out": view.knocked_out,
        "outcome": game.outcome,
        "winner": game.winner,
        "winners": game.winners,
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
