"""Advice on a position: each legal move's chance of winning."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from cardsim.agents.builtin.registry import LEARNED
from cardsim.agents.builtin.search import MAX_SIMULATIONS, TO_THE_END, play_out
from cardsim.agents.seating import Roster
from cardsim.engine import rng
from cardsim.engine.moves import apply
from cardsim.engine.native.jit import kernel
from cardsim.engine.native.records import Array, assign, scratch
from cardsim.engine.players import Player
from cardsim.engine.rng import settle_seed
from cardsim.engine.rule_tables import RuleTables
from cardsim.engine.sampling import imagine
from cardsim.engine.state import PLAY, State, ViewRecord
from cardsim.games import position
from cardsim.games.context import GameContext, Move
from cardsim.games.game import Game
from cardsim.rules import GameLike, rules_for
from cardsim.rules.cards import Card
from cardsim.rules.limits import MAX_CARDS
from cardsim.runs.options import count_workers
from cardsim.stats.intervals import mean_interval, rate_interval, sums_of
from cardsim.support.errors import CardsimError, whole_number

_STATE = State.dtype
_WORLDS_A_CALL = 200


def advise(
    hand: position.Cards,
    top: Card | str,
    *,
    rivals: int | Sequence[int],
    suit: str | None = None,
    seen: position.Cards = "",
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    weights: str | os.PathLike[str] | None = None,
    simulations: int = 10_000,
    seed: int | None = None,
) -> pd.DataFrame:
    """Each legal move with its chance of winning this game if all play on as `learned` does.

    `rivals` are the others' hand sizes in the order of play, and `seen` the discards under the
    top card. A wild is listed with each suit. `behind` is how far a move trails the first, over
    the same imagined deals, with the half-width of its interval in `behind_error`.
    """
    simulations = whole_number("simulations", simulations, 2, MAX_SIMULATIONS)
    sizes = list(rivals) if isinstance(rivals, Sequence) else [rivals]
    sizes = [whole_number("A rival's hand size", size, 1, MAX_CARDS) for size in sizes]
    context = GameContext(rules_for(game, rules), 1 + len(sizes))
    player = Roster(context, [LEARNED(weights=os.fspath(weights or ""))]).players[0]
    start = _stand_in(context, context.pack.parse(hand), top, suit, context.pack.parse(seen), sizes)
    names, plans = zip(*_plans(start, context), strict=True)

    seed, view, moves = settle_seed(seed), start.view()._records[0], np.array(plans)
    won = np.empty((simulations, len(plans)))

    def play(first: int) -> None:
        _try(view, context.tables, player, moves, seed, first, won[first : first + _WORLDS_A_CALL])

    play(0)
    threads = ThreadPoolExecutor(count_workers(None))
    try:
        list(threads.map(play, range(_WORLDS_A_CALL, simulations, _WORLDS_A_CALL)))
    finally:
        threads.shutdown(cancel_futures=True)
    once = np.ones_like(won)
    chance, low, high = rate_interval(sums_of(won, once))
    behind = mean_interval(sums_of(won[:, [chance.argmax()]] - won, once))
    error = np.where(np.arange(len(plans)) == chance.argmax(), np.nan, behind.high - behind.value)
    columns = {"win_rate": chance, "low": low, "high": high, "behind": behind.value}
    table = pd.DataFrame({"move": names} | columns | {"behind_error": error})
    table = table.sort_values("win_rate", ascending=False, kind="stable").reset_index(drop=True)
    table.attrs = {"seed": seed, "simulations": simulations}
    return table


def _stand_in(
    context: GameContext,
    hand: list[Card],
    top: Card | str,
    suit: str | None,
    seen: list[Card],
    sizes: list[int],
) -> Game:
    """A game with this position. Which cards the rivals hold doesn't reach seat 0's view."""
    unseen = position.remaining(context, [*hand, position.one_card(context, top), *seen])
    if sum(sizes) > len(unseen):
        raise CardsimError(
            f"The rivals hold {sum(sizes)} cards, but only {len(unseen)} are unseen. "
            "Check their hand sizes and the cards seen."
        )
    hands = [hand, *([unseen.pop() for _ in range(size)] for size in sizes)]
    return Game.from_position(hands, top, game=context.rules, suit=suit, discards=seen, seed=0)


def _plans(game: Game, context: GameContext) -> list[tuple[str, tuple[int, int]]]:
    """Each move's name, its option, and the suit that it names or -1."""

    def option(move: Move) -> int:
        found = context.option(PLAY, game.view()._legal, move)
        assert found is not None
        return found

    plans = []
    for move in game.legal_moves:
        after = game.copy()
        after.step(move)
        is_wild = isinstance(move, Card) and move.is_wild and len(game.view().hand) > 1
        if is_wild and after.view().decision == "name_suit":
            for suit in after.legal_moves:
                plans.append(
                    (f"{move}, naming {suit}", (option(move), context.pack.suit_number(suit)))
                )
        else:
            plans.append((str(move), (option(move), -1)))
    return plans


@kernel
def _try(
    view: ViewRecord,
    rules: RuleTables,
    me: Player,
    plans: Array,
    seed: int,
    first: int,
    won: Array,
) -> None:
    world, named = scratch(_STATE), scratch(_STATE)
    for n in range(len(won)):
        imagine(world, view, rules, rng.derive(seed, first + n))
        for plan in range(len(plans)):
            option, suit = plans[plan, 0], plans[plan, 1]
            assign(named, world)
            if suit >= 0:
                apply(named, rules, option, None)
            won[n, plan] = play_out(named, rules, me, suit if suit >= 0 else option, TO_THE_END)
