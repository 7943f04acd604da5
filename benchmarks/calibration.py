"""Whether imagined hands and advice come true, in the games of `learned` against itself.

The model of hands was not trained on these seeds, and knows none of these questions.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

import cardsim
from benchmarks.timing import figure, goal
from cardsim import Card, View
from cardsim.coaching.advice import chances

SEED, GAMES, WORLDS, ADVISED_GAMES = 2501, 4000, 6, 5000
LEARNED = cardsim.load_agent("learned")


@dataclass
class Moment:
    """A decision, with the latest card that the player before laid and the cards that it holds."""

    view: View
    rival: int
    size: int
    laid: cardsim.Event | None
    """Its play, if that is the top card and it has drawn nothing since."""

    @property
    def has_named(self) -> bool:
        return bool(self.laid and self.view.top.is_wild)


@dataclass
class Question:
    name: str
    game: str
    applies: Callable[[Moment], object]
    holds: Callable[[Moment, Card], bool]
    """Whether a card in the rival's hand makes the answer yes."""
    players: int = 2


def _in_suit(moment: Moment, card: Card) -> bool:
    return not card.is_wild and card.suit == moment.view.suit


def _in_suit_before(moment: Moment, card: Card) -> bool:
    return not card.is_wild and card.suit == moment.laid.suit


def _wild(moment: Moment, card: Card) -> bool:
    return card.is_wild


def _named_with_two(moment: Moment) -> bool:
    return moment.has_named and moment.size <= 2


def _changed_suit(moment: Moment) -> bool:
    return moment.laid and not moment.has_named and moment.laid.suit != moment.view.suit


QUESTIONS = [
    Question("named a suit, on 1 or 2 cards: holds it", "crazy-eights", _named_with_two, _in_suit),
    Question("named a suit, on 1 or 2 cards: holds it", "uno-official", _named_with_two, _in_suit),
    Question("on its last card: a wild", "uno-official", lambda m: m.size == 1, _wild),
    Question(
        "laid a wild draw 4, three cards or fewer: a bluff",
        "uno-official",
        lambda m: m.view.decision == "challenge" and m.size <= 3,
        _in_suit_before,
    ),
    Question("on its last card: an 8", "crazy-eights", lambda m: m.size == 1, _wild),
    Question("laid an 8: has the old suit", "crazy-eights", lambda m: m.has_named, _in_suit_before),
    Question("changed the suit: holds the new one", "last-card", _changed_suit, _in_suit),
    Question("changed the suit: holds the old one", "mau-mau", _changed_suit, _in_suit_before),
    Question("named a suit, on 1 or 2 cards: holds it", "pesten", _named_with_two, _in_suit, 4),
    Question("on its last card: a wild", "uno-party", lambda m: m.size == 1, _wild, 4),
]  # fmt: skip


def _decisions(game: cardsim.Game) -> Iterator[tuple[View, object]]:
    """Play a game out. Each real choice is given, with the move, before it is made."""
    while not game.is_over:
        move, *others = game.legal_moves
        if others:
            view = game.view()
            move = LEARNED(view)
            yield view, move
        game.step(move)


def _moment(game: cardsim.Game, view: View) -> Moment:
    rival, laid = (view.seat - view.direction) % view.players, None
    for event in reversed(game.history):
        if event.kind == "play" or (event.seat == rival and event.kind in ("draw", "penalty")):
            laid = event if event.kind == "play" and event.seat == rival else None
            break
    return Moment(view, rival, view.hand_sizes[rival], laid)


def _answers(name: str, players: int) -> dict[str, list[list[float]]]:
    """For each question at this table, rows of the truth, the facts alone, and the choices too."""
    asked = [each for each in QUESTIONS if (each.game, each.players) == (name, players)]
    rows = defaultdict(list)
    for deal in range(GAMES):
        game = cardsim.Game(name, players, seed=SEED, deal=deal)
        for view, _ in _decisions(game):
            moment = _moment(game, view)
            for question in (each for each in asked if each.applies(moment)):
                if len(rows[question.name]) >= GAMES:
                    continue
                seeds = range(deal * WORLDS, (deal + 1) * WORLDS)
                worlds = [[game]] + [
                    [cardsim.Game.from_view(view, seed=seed, rival=rival) for seed in seeds]
                    for rival in (None, "learned")
                ]
                rows[question.name].append([_share(question, moment, each) for each in worlds])
        if all(len(rows[each.name]) >= GAMES for each in asked):
            break
    return rows


def _share(question: Question, moment: Moment, games: list[cardsim.Game]) -> float:
    hands = [game.view(moment.rival).hand for game in games]
    return np.mean([any(question.holds(moment, card) for card in hand) for hand in hands])


def hands(_: str | None) -> None:
    for table in dict.fromkeys((each.game, each.players) for each in QUESTIONS):
        for name, rows in _answers(*table).items():
            true, by_facts, weighed = 100 * np.mean(rows, axis=0)
            print(f"  {table[0]}, {table[1]} players, {name} ({len(rows):,} positions)")
            print(f"    true {true:.1f}, by the facts alone {by_facts:.1f}, imagined {weighed:.1f}")
            goal("  points apart", abs(weighed - true), most=5)


def _advised(name: str) -> np.ndarray:
    """For one random decision of each game and one with a short rival: the chance and the end."""
    random, rows = np.random.default_rng(SEED), []
    for deal in range(ADVISED_GAMES):
        game = cardsim.Game(name, seed=SEED + 1, deal=deal)
        # Choosing by a coin at each decision says nothing of how long the game will go on.
        for view, move in [each for each in _decisions(game) if random.random() < 0.15]:
            if view.decision == "play" and getattr(move, "is_wild", False):
                continue  # It is judged with its suit, at the next decision.
            # The estimate that picks a position is too extreme by luck, so another is scored.
            tables = (chances(view, LEARNED, LEARNED, False, 100, 2 * deal + n) for n in range(2))
            said, picked_by = (table.set_index("move")["win_rate"][str(move)] for table in tables)
            size = view.hand_sizes[1 - view.seat]
            rows.append((said, picked_by, game.winner == view.seat, size, deal))
    return np.array(rows)


def advice(_: str | None) -> None:
    for name in ("crazy-eights", "uno-official"):
        said, picked_by, won, sizes, deals = _advised(name).T
        groups = {"all": sizes > 0, "the rival has two cards or fewer": sizes <= 2}
        groups |= {
            "advice says under 35%": picked_by < 0.35,
            "advice says over 65%": picked_by > 0.65,
        }
        for group, chosen in groups.items():
            by_deal = np.bincount(deals[chosen].astype(int), (said - won)[chosen])
            error = 196 * np.sqrt((by_deal**2).sum()) / chosen.sum()
            print(f"  {name}, {group} ({chosen.sum():,} positions)")
            figure("  said, in %", 100 * said[chosen].mean())
            figure("  won, in %", 100 * won[chosen].mean(), f"+/- {error:.1f}")
            goal("  points apart", 100 * abs((said - won)[chosen].mean()), most=error)
