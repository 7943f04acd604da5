"""A person's seat at the table: the game as that seat sees it, advice, and moves typed in."""

import contextlib
import itertools
import os
import sys
from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from typer import echo, style

from cardsim.agents.failures import failure, is_our_stop
from cardsim.agents.interface import Agent
from cardsim.agents.seating import Roster
from cardsim.agents.tips.strategy import Strategy
from cardsim.coaching.mistakes import Coach
from cardsim.coaching.reasons import by_the_guide
from cardsim.coaching.review.wording import mistakes_as_text
from cardsim.engine.decisions import BY_PHASE, Options
from cardsim.games.context import Move
from cardsim.games.game import Game
from cardsim.games.history import YOU, as_seen_by, narrate
from cardsim.games.view import View
from cardsim.rules.cards import Card
from cardsim.rules.declarations import in_terms_of
from cardsim.rules.measures import usual_measure
from cardsim.support.errors import AgentError, CardsimError, brief
from cardsim.support.text import counted, figure, ordinal, plain_table, span


def advice_as_text(table: Any) -> str:
    rows, is_rate = table.to_dict("records"), "win_rate" in table
    heading, key = ("chance of winning", "win_rate") if is_rate else ("mean place", "mean_place")
    sharing = Counter(row["rank"] for row in rows)

    def behind(row: Any) -> str:
        if row["rank"] == 1:
            return "about equal"
        return f"{figure(row['behind'], is_rate)} +/- {figure(row['behind_error'], is_rate)}"

    columns = {
        "": [f"{row['rank']}{'=' if sharing[row['rank']] > 1 else ''}" for row in rows],
        "move": [row["move"] for row in rows],
        heading: [figure(row[key], is_rate) for row in rows],
        "95% interval": [span(row["low"], row["high"], is_rate) for row in rows],
        "behind the first": ["", *map(behind, rows[1:])],
    }
    note = (
        "\nMoves that share a number are about equal, or too close to call in so many games."
        if len(sharing) < len(rows)
        else ""
    )
    return plain_table(columns, 2) + note


def _hint_as_text(table: Any) -> str:
    rows, is_rate = table.to_dict("records"), "win_rate" in table
    best = "about equal" if sum(row["rank"] == 1 for row in rows) > 1 else "best"
    figures = [f"{row['win_rate']:.0%}" if is_rate else f"{row['mean_place']:.1f}" for row in rows]
    columns = {
        "move": [row["move"] for row in rows],
        "chance of winning" if is_rate else "mean place": figures,
        "": [best if row["rank"] == 1 else "" for row in rows],
    }
    return plain_table(columns, 1)


def assumptions(table: Any) -> str:
    about = table.attrs
    reading = ", and guesses their hands from their moves" if about["weighs_choices"] else ""
    return (
        f"The figures are for the {about['chance_of']}, if you play on as `{about['played_as']}` "
        f"would.\nThis assumes rivals like `{about['against']}`{reading}."
    )


_COLOURS = {"hearts": "red", "diamonds": "red"} | {c: c for c in ("red", "green", "blue", "yellow")}
_HELP = "Type a move by its number or its name, or hint, guide, discards, unseen, rules or quit."


class Sitting:
    def __init__(
        self, game: Game, seat: int, rivals: Sequence[Agent], guide: Strategy | None = None
    ) -> None:
        """The rivals fill the other seats in turn, going up from the person's."""
        self._game, self._seat, self._told, self._guide = game, seat, 0, guide
        Roster(game._context, rivals)  # One that can't play these rules is found now.
        seats = [(seat + n) % game.players for n in range(1, game.players)]
        self._rivals = dict(zip(seats, itertools.cycle(rivals)))
        try:
            self._coach: Coach | None = Coach(
                game._context, self._rivals, game.seed + 1 & 2**63 - 1
            )
            self._notes = []
        except CardsimError as error:
            self._coach, self._notes = None, [f"There are no hints and no review. {error}"]
        game.names[seat] = YOU
        kinds = [rival.name for rival in self._rivals.values()]
        for n, (other, kind) in enumerate(zip(seats, kinds, strict=True)):
            letter = f" {ascii_uppercase[kinds[:n].count(kind)]}" if kinds.count(kind) > 1 else ""
            game.names[other] = f"{kind}{letter} (seat {other})"

    def play(self, number: int = 1) -> None:
        game = self._game
        later = f", game {number}" if number > 1 else ""
        echo(f"{game.rules.name}, seed {game.seed}{later}. You are seat {self._seat}. {_HELP}")
        for note in self._notes:
            echo(note)
        if self._guide:
            echo("Type guide to hear which tip decides a move.")
        if game.rules.drinks:
            echo("Drinks are only counted: nobody need take one.")
        while not game.is_over:
            view, moves = game.view(), game.legal_moves
            if len(moves) == 1:
                game.step(moves[0])
            elif view.seat != self._seat:
                game.step(self._ask_rival(view))
            elif (move := self._ask_person(view)) is None:
                echo("You left the table.")
                return
            else:
                if self._guide and (departure := by_the_guide(self._guide, view, move)):
                    echo(departure)
                if self._coach:
                    self._coach.note(view, move)
                game.step(move)
        self._tell_news()
        echo("\n".join([*game._totals(), "", "The hands at the end:"]))
        for name, hand in zip(game.names, game.hands, strict=True):
            echo(f"  {name}: {_paint_cards(hand) or 'no cards'}")
        echo()
        if self._coach:
            mistakes, measure = self._coach.mistakes(), usual_measure(game.rules)
            review = mistakes_as_text(mistakes, measure, game.rules, games=False)
            echo(review or "None of your moves is shown to have cost you anything.")

    def _ask_rival(self, view: View) -> Move:
        rival = self._rivals[view.seat]
        try:
            with contextlib.redirect_stdout(sys.stderr):
                return rival(view)
        except BaseException as error:
            if isinstance(error, AgentError) or is_our_stop(error):
                raise
            raise failure(rival.name, 0, view, error) from None

    def _ask_person(self, view: View) -> Move | None:
        """A legal move, or None if the person leaves."""
        self._tell_news()
        self._show(view)
        while True:
            typed = _ask(in_terms_of(view.rules, BY_PHASE[view._get("phase")].question))
            if typed.casefold() in ("quit", "exit"):
                return None
            if answer := self._answer(typed.casefold(), view):
                echo(answer)
            elif (move := self._read(view, typed)) is not None:
                return move
            else:
                known = typed.casefold() in ("", "?", "help")
                echo(_HELP if known else f"{brief(typed)} is not one of your moves. {_HELP}")
                echo(self._menu(view))

    def _answer(self, word: str, view: View) -> str | None:
        """To a word that asks for something, and is no move."""
        if word in ("discards", "unseen"):
            return _by_suit(getattr(view, word), view) or "There are none."
        if word == "rules":
            return view.rules.describe()
        tip = by_the_guide(self._guide, view) if self._guide and word in ("guide", "hint") else None
        if word == "guide":
            return tip or "There is no guide. Start with --guide FILE.toml to have one."
        return "\n\n".join(filter(None, [tip, self._hint(view)])) if word == "hint" else None

    def _hint(self, view: View) -> str:
        if not self._coach:
            return self._notes[0]
        try:
            table = self._coach.hint(view)
        except CardsimError as error:
            return str(error)
        return f"{_hint_as_text(table)}\n{assumptions(table)}"

    def _read(self, view: View, typed: str) -> Move | None:
        moves, phase = view.legal_moves, view._get("phase")
        choices = {key: move for key, move in zip(_keys(view), moves, strict=True) if key}
        for move in moves if BY_PHASE[phase].options is Options.SEATS else ():
            assert isinstance(move, int)
            in_full = self._game.names[move]
            names = f"seat {move}", in_full, in_full.removesuffix(f" (seat {move})")
            choices |= {name.casefold(): move for name in names}
        if typed.casefold() in choices:
            return choices[typed.casefold()]
        option = view._context.option(phase, view._legal, typed)
        return None if option is None else view._context.move(phase, option)

    def _tell_news(self) -> None:
        events = [as_seen_by(event, self._seat) for event in self._game.history[self._told :]]
        self._told += len(events)
        echo()
        for _, text in narrate(events, self._game.names, self._game.rules, _paint_cards):
            echo(text)

    def _show(self, view: View) -> None:
        top = _paint_cards([view.top])
        if named := view._named_suit():
            top += f", with {_paint(named, named)} named"
        seats = view._rivals()
        sizes = (f"{self._game.names[s]} has {counted(view.hand_sizes[s], 'card')}" for s in seats)
        lines = {
            "Turn": str(view.turn),
            "Top": f"{top}. The stock has {view.stock_size}.",
            "Others" if view.jumping else "Next": "; ".join(sizes),
        }
        if view.going_on:
            lines["Turn"] += ". Lay another card, or pass to stop"
        elif view.jumping:
            lines["Turn"] += ". You may jump in out of turn, or pass to let play go on"
        elif view.suit_before:
            owed = counted(view.debt, "card")
            lines["Owed"] = f"{owed}. A challenge is right if its player held {view.suit_before}"
        elif view.debt:
            lines["Owed"] = f"{counted(view.debt, 'card')}, if you draw"
        elif view.skip_owed:
            lines["Owed"] = "Your turn, if you pass"
        if view.partner is not None:
            lines["With"] = f"{self._game.names[view.partner]}, your partner"
        if view.demand and view.decision != "name_face":
            lines["Demand"] = f"{view.demand}, or a card that demands"
        if out := sorted((place, seat) for seat, place in enumerate(view.places) if place):
            lines["Out"] = ", ".join(f"{ordinal(p)} {self._game.names[seat]}" for p, seat in out)
        elif view.knocked_out:
            lines["Out"] = ", ".join(self._game.names[seat] for seat in view.knocked_out)
        if view.rules.is_match:
            lines["Scores"] = _by_seat(view.scores, view.seat)
        if view.rules.drinks:
            lines["Drinks"] = _by_seat(view.drinks, view.seat)
        if view.table_rules:
            lines["Rules"] = "; ".join(map(str, view.table_rules))
        echo()
        for label, text in (lines | {"Hand": _paint_cards(view.hand)}).items():
            echo(f"  {label + ':':8}{text}")
        echo(self._menu(view))

    def _menu(self, view: View) -> str:
        def name(move: Move) -> str:
            if isinstance(move, int):
                return self._game.names[move]
            return _paint_cards([move]) if isinstance(move, Card) else _paint(str(move), str(move))

        joint = "\n          " if view.decision == "pick_rule" else "   "
        keys = (key and f"{key}) " for key in _keys(view))
        moves = (key + name(move) for key, move in zip(keys, view.legal_moves, strict=True))
        return f"  {'Moves:':8}{joint.join(moves)}"


def _keys(view: View) -> list[str]:
    """What to type for each move. Faces get no numbers, as most are numbers themselves."""
    has_numbers = BY_PHASE[view._get("phase")].options is not Options.FACES
    return [str(n) if has_numbers else "" for n in range(1, len(view.legal_moves) + 1)]


def wants_another() -> bool:
    return _ask("\nAnother game (yes or no)").casefold() in ("y", "yes")


def _ask(question: str) -> str:
    try:
        return input(f"{question}? ").strip()
    except UnicodeDecodeError:
        return "?"
    except (EOFError, RuntimeError):  # The input has ended, or there never was any.
        echo()
        return "quit"


def _by_seat(numbers: list[int], own: int) -> str:
    return ", ".join(f"{x} for {'you' if n == own else f'seat {n}'}" for n, x in enumerate(numbers))


def _by_suit(cards: list[Card], view: View) -> str:
    """A line for each suit, and one for the wilds."""
    piles = {
        suit: [c for c in cards if c.suit == suit and not c.is_wild] for suit in view.rules.suits
    }
    piles["wild"] = [card for card in cards if card.is_wild]
    return "\n".join(
        f"  {f'{name} ({len(pile)}):':15}{_paint_cards(pile)}"
        for name, pile in piles.items()
        if pile
    )


def _paint(text: str, suit: str | None) -> str:
    return text if os.environ.get("NO_COLOR") else style(text, _COLOURS.get(suit or ""), bold=True)


def _paint_cards(cards: list[Card]) -> str:
    return " ".join(_paint(str(card), card.suit) for card in cards)
