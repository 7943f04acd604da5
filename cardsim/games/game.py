"""One game in plain Python terms, a step at a time."""

import copy
import functools
from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from cardsim.engine.imagining.hand_model import EVERYONE, guess_from
from cardsim.engine.loop import NO_MOVE
from cardsim.engine.piles import shuffle
from cardsim.engine.rng import MAX_SEED, settle_seed
from cardsim.engine.slots import scores_of
from cardsim.engine.state import NOBODY, OVER, State, ViewRecord
from cardsim.games import position, replay, steps
from cardsim.games.context import GameContext, Move
from cardsim.games.history import YOU, Event, History, as_seen_by, narrate, scores_by_row
from cardsim.games.replay import Frame, frames_of
from cardsim.games.seat_memory import SeatMemory
from cardsim.games.steps import NO_LOGS, step
from cardsim.games.view import View
from cardsim.games.view_fields import ViewFields
from cardsim.rules import GameLike, Rules, rules_for
from cardsim.rules.cards import Card, show_cards
from cardsim.rules.measures import OUTCOMES
from cardsim.support import html
from cardsim.support.errors import CardsimError, brief, one_of, whole_number
from cardsim.support.text import counted, listing, ordinal

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Game:
    """One game, or one match. It stops for every move, forced ones too.

    `Game(seed=s, deal=d)` has the cards of deal `d` in any run with the seed `s`.
    """

    def __init__(
        self,
        game: GameLike = "crazy-eights",
        players: int = 2,
        *,
        seed: int | None = None,
        deal: int = 0,
        rules: Mapping[str, Any] | None = None,
    ) -> None:
        self._prepare(GameContext(rules_for(game, rules), players), seed, deal)
        self._start_here()

    @classmethod
    def from_position(
        cls,
        hands: Sequence[position.Cards],
        top: Card | str,
        *,
        game: GameLike = "crazy-eights",
        suit: str | None = None,
        stock: position.Cards = "",
        discards: position.Cards = "",
        rest: str = "stock",
        seat: int = 0,
        direction: int = 1,
        seed: int | None = None,
        rules: Mapping[str, Any] | None = None,
    ) -> Self:
        """Start at the beginning of `seat`'s turn, with hands such as `["8S KH 3D", "2C 9C"]`.

        The cards of `stock` are drawn first, in their order. All cards that aren't named lie
        shuffled beneath them or, with `rest="discards"`, among the discards. With `play_on`, seats
        with empty hands are out, and have the best places in their order.
        """
        if isinstance(hands, str) or not isinstance(hands, Sequence):
            raise CardsimError('Give a hand for each seat, such as ["8S KH", "2C 9C"].')
        if direction not in (1, -1):
            raise CardsimError(f"direction must be 1 or -1, not {brief(direction)}.")
        self = cls.__new__(cls)
        self._prepare(GameContext(rules_for(game, rules), len(hands)), seed, 0)
        context, state = self._context, self._state
        dealt = [context.pack.parse(hand) for hand in hands]
        upcard = position.one_card(context, top)
        scripted, buried = context.pack.parse(stock), context.pack.parse(discards)
        named = [upcard, *scripted, *buried, *(card for hand in dealt for card in hand)]
        piles = {"stock": scripted[::-1], "discards": buried}
        piles[one_of("pile for the rest", rest, piles)][:0] = position.remaining(context, named)
        state.public.seat = whole_number("seat", seat, 0, len(hands) - 1)
        position.lay_out(state, context, dealt, upcard, suit, **piles)
        state.public.direction, state.scripted = direction, len(scripted)
        if not scripted:
            shuffle(state)
        self._start_here()
        return self

    @classmethod
    def from_view(cls, view: View, *, seed: int | None = None, rival: str | None = None) -> Self:
        """A game at this view's decision, with hidden cards that agree with all that it shows.

        The hidden cards and all later luck follow from `seed`, and not from the real game. With
        `rival="learned"`, hands are also as likely as they make that agent's choices.
        """
        if not isinstance(view, View) or not view._legal:
            raise CardsimError("from_view needs the view of a seat that has a move to make.")
        if rival is not None:
            one_of("rival to imagine", rival, ("learned", "search"))
        self = cls.__new__(cls)
        self._prepare(view._context, seed, 0)
        records, tables = view._records[view._row : view._row + 1], self._context.tables_as_array
        guesses = guess_from(records, tables, EVERYONE if rival else 0)
        if not steps.lay_out_like(self._bytes, tables, records, guesses):
            raise CardsimError(
                "These draws can't all be true: too few unseen cards are left for the rivals' "
                "hands. Check the draws and the cards seen, or give fewer CARDS."
            )
        self._start_here(view.seat if view._get("laid_by") == NOBODY else view._get("laid_by"))
        return self

    @classmethod
    def _at(cls, context: GameContext, seed: int, deal: int) -> Self:
        """A new game at a table where agents may be seated already."""
        self = cls.__new__(cls)
        self._prepare(context, seed, deal)
        self._start_here()
        return self

    def _prepare(self, context: GameContext, seed: int | None, deal: int) -> None:
        self._context, self._tables = context, context.tables_as_array
        self.seed = settle_seed(seed)
        self.names = [f"Seat {seat}" for seat in range(context.players)]
        """What the transcript calls each seat."""
        self._bytes = np.zeros(steps.STATE.itemsize, np.uint8)
        deal = whole_number("deal", deal, 0, MAX_SEED)
        steps.begin_deal(self._bytes, self._tables, self.seed, deal)

    def _start_here(self, namer: int | None = None) -> None:
        """Begin the history at the present state, and play on to its first stop."""
        if namer is None:
            namer = (self._state.public.seat - 1) % self.players
        self._logbook = steps.Logbook(self._context, self._bytes.copy(), namer, bytearray())
        self._history: History | None = None
        self._memories: dict[int, SeatMemory] = {}
        self._phase, self._legal, self._seat = step(self._bytes, self._tables, NO_MOVE, NO_LOGS)

    @property
    def _state(self) -> State:
        return cast(State, self._bytes.view(steps.STATE)[0])

    def _whole_history(self) -> History:
        if self._history is None:
            self._history = History(self._context.labels, self._logbook, 0)
        return self._history

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        return self._context.rules

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._context.players

    @property
    def is_over(self) -> bool:
        """Whether the game, or the whole match, has ended."""
        return self._phase == OVER

    @property
    def seat(self) -> int:
        """The seat that is to move, or that moved last."""
        return self._seat

    @property
    def outcome(self) -> str | None:
        """How it ended: "won", "blocked" or "capped". None until then."""
        return OUTCOMES[self._state.outcome] if self.is_over else None

    @property
    def winner(self) -> int | None:
        """The seat that has won, if one has. With `partners` it is one of the two `winners`."""
        winner = int(self._state.winner) if self.is_over else NOBODY
        return None if winner == NOBODY else winner

    @property
    def winners(self) -> list[int]:
        """Every seat that has won: none, one, or with `partners` a pair."""
        seats = int(self._state.winners) if self.is_over else 0
        return [seat for seat in range(self.players) if seats >> seat & 1]

    @property
    def turns(self) -> int:
        """Turns finished, over all games of a match."""
        return int(self._state.total_turns + (0 if self.is_over else self._state.public.turns))

    @property
    def hands(self) -> list[list[Card]]:
        """Every seat's cards."""
        return [self.view(seat).hand for seat in range(self.players)]

    @property
    def scores(self) -> list[int]:
        """Each seat's points."""
        return list(scores_of(self._bytes.view(steps.STATE))[0, : self.players].tolist())

    @property
    def places(self) -> list[int]:
        """With `play_on`, each seat's place from 1. It is 0 while the seat is in."""
        return self.view().places

    @property
    def drinks(self) -> list[int]:
        """Each seat's drinks."""
        return self.view().drinks

    @property
    def shots(self) -> list[int]:
        """Each seat's shots."""
        return self.view().shots

    @property
    def history(self) -> tuple[Event, ...]:
        """Every event so far, hidden cards included."""
        return self._whole_history()()

    @property
    def legal_moves(self) -> list[Move]:
        """What `step` accepts now."""
        return self._context.moves(self._phase, self._legal)

    def step(self, move: Move) -> None:
        """Make a move: a card or its name, "draw", "pass", or any other of `legal_moves`."""
        phase, legal = self._phase, self._legal
        if phase == OVER:
            raise CardsimError("The game is over, so there is no move to make.")
        option = self._context.options_by_identity[phase].get(id(move))
        if option is None or not legal >> option & 1:
            option = self._option(move)
        self._logbook.moves.append(option)
        self._phase, self._legal, self._seat = step(self._bytes, self._tables, option, NO_LOGS)

    def _option(self, move: Move) -> int:
        if (option := self._context.option(self._phase, self._legal, move)) is not None:
            return option
        is_text = isinstance(move, str) and move.isdecimal() and move in map(str, self.legal_moves)
        hint = " Give a seat as a number, and not as text." if is_text else ""
        raise CardsimError(
            f"{self.names[self.seat]} can't make the move {brief(move)} in turn "
            f"{self.view().turn}. Legal moves: {', '.join(map(str, self.legal_moves))}.{hint}"
        )

    def view(self, seat: int | None = None) -> View:
        """What a seat knows; by default, the seat that is to move."""
        seat = self._seat if seat is None else whole_number("seat", seat, 0, self.players - 1)
        records = np.empty(1, ViewRecord.dtype)
        memory = self._memory_of(seat, steps.copy_view(self._bytes, self._tables, seat, records))
        if memory.stream is not None:
            records["rng"] = memory.stream
        history = functools.partial(self._seen_after, len(self._logbook.moves), seat)
        return View(ViewFields(self._context, records, history), 0, memory)

    def _seen_after(self, moves: int, seat: int) -> tuple[Event, ...]:
        """A view that is kept must not show how the game went on."""
        if moves == len(self._logbook.moves):
            return self._memories[seat].history()
        earlier = self._logbook.copy()
        del earlier.moves[moves:]
        return History(self._context.labels, earlier, 0, seat)()

    def _memory_of(self, seat: int, game: int) -> SeatMemory:
        """A seat has a new one in each game of a match."""
        memory = self._memories.get(seat)
        if memory is None:
            history = History(self._context.labels, self._logbook, 0, seat)
            memory = self._memories[seat] = SeatMemory(game, history)
        elif memory.game != game:
            memory = self._memories[seat] = SeatMemory(game, memory.history)
        return memory

    def copy(self) -> Self:
        """A game that goes on from here by itself, with the same cards to come."""
        twin = object.__new__(type(self))
        twin._context, twin._tables, twin.seed = self._context, self._tables, self.seed
        twin._phase, twin._legal, twin._seat = self._phase, self._legal, self._seat
        twin._bytes, twin._logbook = self._bytes.copy(), self._logbook.copy()
        twin.names, twin._history, twin._memories = list(self.names), None, {}
        for seat, memory in self._memories.items():
            if memory.rng or memory.instances or memory.stream is not None:
                copied = twin._memory_of(seat, memory.game)
                copied.rng, copied.stream = copy.copy(memory.rng), memory.stream
                copied.instances = copy.deepcopy(memory.instances)
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def transcript(self, seat: int | None = None) -> str:
        """The game so far, a line for each turn. With `seat`, only what that seat has seen."""
        events: Sequence[Event] = self.history
        if seat is not None:
            seat = whole_number("seat", seat, 0, self.players - 1)
            events = [as_seen_by(event, seat) for event in events]
        lines = narrate(events, self.names, self.rules)
        return "\n".join(
            [*(f"{turn:4}. {text}" if turn else text for turn, text in lines), *self._totals()]
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Chart each hand's size, turn by turn; in a match, with its deals and scores."""
        import pandas as pd

        from cardsim.charts import hand_sizes

        sizes = pd.DataFrame(self._whole_history().sizes_by_turn(self.players), columns=self.names)
        scores = scores_by_row(self.history, self.players) if self.rules.is_match else {}
        return hand_sizes(sizes, pd.DataFrame(scores).T if scores else None, ax=ax)

    def _frames(self, notes: Mapping[int, str]) -> list[Frame]:
        """`notes` are shown before some of the moves, which are counted from 0."""
        stops = self._logbook.stops()
        last = {"places": self.places, "ending": " ".join(self._totals(with_drinks=False))}
        return frames_of(self.history, stops, self.names, self.rules, last, notes)

    def _page(self, turn: int | None = None, hand: int | None = None) -> str:
        frames = self._frames({})
        return replay.render(frames, self.names, self.rules, replay.frame_at(frames, turn, hand))

    def _totals(self, with_drinks: bool = True) -> list[str]:
        if not self.is_over:
            return []
        totals = []
        if self.rules.is_match:
            names = ["you" if self.names[n] == YOU else self.names[n] for n in self.winners]
            best = "lowest" if self.rules.scoring == "penalty" else "highest"
            end = f"goes to {listing(names)}, with the {best} total" if names else "is capped"
            scores = (f"{name} {n}" for name, n in zip(self.names, self.scores, strict=True))
            totals.append(f"The match {end}. Points: {', '.join(scores)}.")
        if self.rules.play_on:
            totals.append(self._places_in_words())
        if self.rules.drinks and with_drinks:
            for name, drinks, shots in zip(self.names, self.drinks, self.shots, strict=True):
                totals.append(f"{name} had {counted(drinks, 'drink')}, {counted(shots, 'shot')}.")
        return totals

    def _places_in_words(self) -> str:
        ranking = sorted(zip(self.places, range(self.players), strict=True))
        places = ", ".join(f"{ordinal(place)} {self.names[seat]}" for place, seat in ranking)
        if not (self._state.blocked_hands or self._state.capped_hands):
            return f"Places: {places}."
        ending = "blocked" if self._state.blocked_hands else "capped"
        return f"Play was {ending}, so those still in are placed by their cards: {places}."

    def __repr__(self) -> str:
        status = self.outcome or f"{self.names[self.seat]} to move"
        return f"<Game of {self.rules.name}, seed {self.seed}, {self.turns} turns, {status}>"

    def _repr_html_(self) -> str:
        lines = narrate(self.history, self.names, self.rules, show_cards, escape)
        rows = [(str(turn or ""), text) for turn, text in lines]
        told = html.panel(repr(self)[1:-1], rows + [("", escape(t)) for t in self._totals()])
        small = f'<div style="font-size:80%">{told}</div>'
        transcript = f"<details><summary>Transcript</summary>{small}</details>"
        return replay.in_a_notebook(self._page(), self.players) + transcript
