"""Advice on a position that a person describes: each move's chance of winning, or its place."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cardsim.agents.builtin.registry import LEARNED
from cardsim.agents.builtin.search import MAX_SIMULATIONS
from cardsim.agents.interface import Agent
from cardsim.agents.loading import AgentLike
from cardsim.coaching.positions import known_of_rivals
from cardsim.coaching.rollouts import Rollouts, compiled_only, judge_for, plans_of, why_not_learned
from cardsim.engine import knowledge
from cardsim.engine.effects import make_demand
from cardsim.engine.knowledge import forced_cards
from cardsim.engine.legal import playable_cards
from cardsim.engine.native.records import Array
from cardsim.engine.rng import settle_seed
from cardsim.engine.seats import neighbour, skipping_cards
from cardsim.engine.sets import contains
from cardsim.engine.state import CHALLENGE, CLUES, DEMAND, NO_SUIT
from cardsim.games import position
from cardsim.games.context import GameContext
from cardsim.games.game import Game
from cardsim.games.view import View
from cardsim.rules import GameLike, Rules, rules_for
from cardsim.rules.cards import MAX_CARDS, Card
from cardsim.rules.measures import usual_measure
from cardsim.rules.positions import GOOD, PLAIN, Mark
from cardsim.runs.planning.request import count_workers
from cardsim.runs.playing.trials import mostly_capped
from cardsim.stats.intervals import ALPHA, mean_interval, rate_interval, sums_of
from cardsim.support import html
from cardsim.support.errors import CardsimError, brief, located, unknown, whole_number
from cardsim.support.text import listing


def view_of_position(
    rules: Rules,
    hand: position.Cards,
    top: Card | str,
    rivals: int | Sequence[int],
    suit: str | None,
    seen: position.Cards,
    owed: int,
    suit_before: str | None,
    jumping: bool,
    demand: str | None,
) -> View:
    """Seat 0's view, with the rivals after it. Which cards they are given doesn't reach it."""
    fewest = 0 if rules.play_on or rules.hand_limit else 1  # A rival without cards is out.
    sizes = list(rivals) if isinstance(rivals, Sequence) else [rivals]
    sizes = [whole_number("A rival's hand size", size, fewest, MAX_CARDS) for size in sizes]
    context = GameContext(rules, 1 + len(sizes))
    own, discards = context.pack.parse(hand), context.pack.parse(seen)
    unseen = position.remaining(context, [*own, position.one_card(context, top), *discards])
    if sum(sizes) > len(unseen):
        raise CardsimError(
            f"The rivals hold {sum(sizes)} cards, but only {len(unseen)} are unseen. "
            "Check their hand sizes and the cards seen."
        )
    hands = [own, *([unseen.pop() for _ in range(size)] for size in sizes)]
    game = Game.from_position(hands, top, game=rules, suit=suit, discards=discards, seed=0)
    if owed or suit_before is not None:
        _tell_debt(game, owed, suit_before)
    if demand is not None:
        _tell_demand(game, demand)
    if jumping:
        _tell_of_a_jump(game)
    if game.view().top.is_wild:
        _tell_who_named(game)
    return game.view()


def _tell_debt(game: Game, owed: int, suit_before: str | None) -> None:
    """The player before has laid the top card, whose penalty is yet to be taken."""
    view, tables, top = game._state.public, game._context.tables, game.view().top
    if suit_before is not None and not contains(tables.challenged, top.id):
        raise CardsimError(f"{top} can't be challenged here. Leave suit_before out.")
    sources = [card for card in game.rules.cards if card._penalty]
    if not top._penalty:
        sources = [card for card in sources if contains(tables.answers[card.id], top.id)]
        if not (sources and top.passes_on):
            why = "is taken at once" if top.draws else "makes nobody draw"
            raise CardsimError(f"{top} {why}, so nothing can be owed. Leave `owed` out.")
        view.passed_on = sources[0].id
    source = top if top.draws else sources[0]
    if suit_before is None and not tables.answers[source.id]:
        raise CardsimError(
            f"{top} can be accepted or challenged. Add suit_before, the suit that it was laid on."
            if contains(tables.challenged, top.id)
            else f"Under these rules {top} can't be answered, so there is nothing to decide. "
            "If it may be, add the rule stacking."
        )
    if (owed := owed or source.draws) not in (debts := _possible_debts(game)):
        shown = [*map(str, debts[:3]), "..."] if len(debts) > 5 else list(map(str, debts[:-1]))
        raise CardsimError(
            f"With {top} on top, `owed` can be {listing([*shown, str(debts[-1])], 'or')}, and "
            f"not {brief(owed)}. Add up the cards of the stack."
        )
    view.debt = int(owed)
    view.debt_drinks = tables.next_drinks[source.id] * (view.debt // source.draws)
    view.laid_by = neighbour(view, tables, view.seat, -1)
    if suit_before is not None:
        view.phase, view.suit_before = CHALLENGE, game._context.pack.suit_number(suit_before)
    game._start_here()


def _tell_demand(game: Game, face: str) -> None:
    """The player before has made it."""
    view, context = game._state.public, game._context
    if not context.tables.demands:
        raise CardsimError(f"No card of {game.rules.name} demands a face. Leave `demand` out.")
    if (option := context.option(DEMAND, int(context.tables.ordinary_faces), face)) is None:
        raise unknown("face to demand", face, game.rules._ordinary_faces)
    make_demand(view, context.tables, option, None)
    view.demanded_by, view.demanded_in = neighbour(view, context.tables, view.seat, -1), -1
    game._start_here()


def _tell_of_a_jump(game: Game) -> None:
    """It would be the next player's turn."""
    view, seen = game._state.public, game.view()
    if not game.rules.jump_in:
        raise CardsimError("`jumping` needs the rule jump_in. Add it.")
    view.jumping, view.due = True, seen.next_seat
    is_barred = seen.debt or seen.demand or seen.top.is_wild
    if is_barred or not playable_cards(view, game._context.tables, view.hand):
        raise CardsimError(f"You can't jump in on {seen.top} here. Leave `jumping` out.")
    game._start_here()


def _possible_debts(game: Game) -> list[int]:
    """What a stack that ends in the top card can come to, with the cards that you don't hold."""
    view, answers = game.view(0), game._context.tables.answers
    stack = [view.top]
    for later in stack:  # The list grows by every card that one in it may be laid on.
        for card in game.rules.cards:
            is_laid_with = game.rules.lay_several and card.face == later.face
            is_answered = contains(answers[card.id], later.id) or (
                later.passes_on and card == later
            )
            if (
                (card.draws or card.passes_on)
                and (is_laid_with or is_answered)
                and card not in stack[1:]
            ):
                stack.append(card)
    debts = {view.top.draws}
    for card in position.remaining(game._context, [*view.hand, view.top]):
        if card in stack[1:]:
            debts |= {debt + card.draws for debt in debts}
    return sorted(debts - {0}) or [stack[-1].draws]


def _tell_who_named(game: Game) -> None:
    """That is the player before, or the one before that if the wild has cost somebody a turn."""
    view, tables = game._state.public, game._context.tables
    seat = neighbour(view, tables, view.seat, -1)
    if not view.debt and contains(skipping_cards(view, tables), view.top):
        seat = neighbour(view, tables, seat, -1)
    knowledge.named_only(view, seat, view.suit)
    if view.suit_before != NO_SUIT:
        view.choices[seat, 0, knowledge.SUIT] = view.suit_before


def tell_scores(view: View, scores: Sequence[int], hands_played: int) -> None:
    rules, record = view.rules, view._records[0]
    if not rules.is_match:
        given = "`scores`" if len(scores) else "hands_played"
        raise CardsimError(f"{given} is for a match. Add the rule target or hands.")
    if isinstance(scores, str) or not hasattr(scores, "__len__") or len(scores) != view.players:
        raise CardsimError(f"`scores` takes {view.players} numbers: yours, and then each rival's.")
    record.scores[: view.players] = [whole_number("A score", each, 0, 10**9) for each in scores]
    if view.partner and any(scores[n] != scores[n - view.partner] for n in range(view.players)):
        raise CardsimError("Partners, who sit opposite, always have equal scores. Check `scores`.")
    record.games = whole_number("hands_played", hands_played, 0, rules.max_hands - 1)
    if rules.hands and any(scores) and not hands_played:
        raise CardsimError("A match of so many hands also needs hands_played. Add it.")
    best = (min if rules.scoring == "penalty" else max)(view.scores)
    is_due = (
        max(view.scores) >= rules.target if rules.target else hands_played >= (rules.hands or 0)
    )
    if is_due and view.scores.count(best) == 1 + rules.partners:
        raise CardsimError("By now the match is over. Check `scores` and hands_played.")


def tell_draws(view: View, draws: str | Sequence[str]) -> None:
    """Each is [RIVAL:]ON[:CARDS]: so many of that rival's cards didn't fit on a suit or a card."""
    if view.rules.voluntary_draw:
        raise CardsimError(
            "With voluntary_draw, a draw says nothing about a hand. Leave `drew` out."
        )
    clues: dict[int, list[tuple[int, int]]] = {}
    for text in draws if isinstance(draws, list | tuple) else [draws]:
        with located(f"`drew` {brief(text)}"):
            seat, cards, size = _read_draw(view, str(text))
        clues.setdefault(seat, []).append((size, cards))
    record = view._records[0]
    for seat, told in clues.items():
        if len(told) > CLUES:
            raise CardsimError(f"`drew` takes at most {CLUES} draws of one rival. Keep the latest.")
        ruled_out = 0  # The fewest cards are the oldest, and were held through all later draws.
        for index, (size, cards) in enumerate(sorted(told, reverse=True)):
            ruled_out |= cards
            if size > sum(not ruled_out >> card.id & 1 for card in view.unseen):
                raise CardsimError(
                    f"Rival {seat} can't hold {size} cards that fit none of those draws: too few "
                    "such cards are unseen. Check the draws, or give fewer CARDS."
                )
            record.clue_cards[seat, index], record.clue_sizes[seat, index] = ruled_out, size
    Game.from_view(view, seed=0)  # It refuses draws that can be true one by one, but not together.


def _read_draw(view: View, text: str) -> tuple[int, int, int]:
    """The rival's seat, the set of cards that it lacked, and for how many of its cards."""
    parts, pack, tables = text.split(":"), view._context.pack, view._context.tables
    names_rival = len(parts) > 1 and _is_number(parts[0])
    seat = _number("RIVAL", parts.pop(0), view.players - 1) if names_rival else 1
    if len(parts) > 2 or (view.players > 2 and not names_rival):
        raise CardsimError("Write RIVAL:SUIT or RIVAL:CARD, such as 1:hearts. Rival 1 moves next.")
    if not (hand_size := view.hand_sizes[seat]):
        raise CardsimError(f"Rival {seat} is out. Leave this draw out.")
    # Unless a drawn card that fits must be laid, the rival may have kept the last one.
    surely = hand_size - (view.rules.play_drawn != "must")
    size = _number("CARDS", parts[1], hand_size) if len(parts) > 1 else surely
    card = pack.find(parts[0])
    if card and card.is_wild:
        raise CardsimError("After a wild, give the suit that was named.")
    suit = tables.suit[card.id] if card else pack.suit_number(parts[0])
    # On a suit, the top card is not known. So any card may have been barred on its own face.
    maybe_barred = sum(1 << each.id for each in pack.cards if not each.on_own_face)
    fits = tables.follows[card.id] if card else (tables.suits[suit] | tables.wilds) & ~maybe_barred
    return seat, int(forced_cards(tables, fits, suit, size <= 1 + tables.draw_limit)), size


def _is_number(text: str) -> bool:
    return text.strip().isdecimal() and len(text) < 10


def _number(name: str, text: str, most: int) -> int:
    return whole_number(name, int(text) if _is_number(text) else text, 1, most)


_OFTEN = 0.1
"""The share of a move's games that may be capped without a warning."""


class Advice(pd.DataFrame):
    """A DataFrame that a notebook shows below its position. Parts of it are plain ones."""

    _metadata = ["_drawing"]  # noqa: RUF012
    _drawing = ""

    def _repr_html_(self) -> str:
        return self._drawing + (super()._repr_html_() or "")  # type: ignore[misc]


def advise(
    hand: position.Cards | View,
    top: Card | str | None = None,
    *,
    rivals: int | Sequence[int] | None = None,
    suit: str | None = None,
    seen: position.Cards = "",
    drew: str | Sequence[str] = (),
    owed: int = 0,
    suit_before: str | None = None,
    jumping: bool = False,
    demand: str | None = None,
    scores: Sequence[int] | None = None,
    hands_played: int = 0,
    game: GameLike = "crazy-eights",
    rules: Mapping[str, Any] | None = None,
    against: AgentLike | None = None,
    weights: str | os.PathLike[str] | None = None,
    simulations: int = 10_000,
    seed: int | None = None,
) -> pd.DataFrame:
    """Each legal move with its chance of winning if all play on as `learned` does.

    The rivals are taken to have played like it too, so their choices say something of their hands.
    `against` names another rival to play on with, which must be built-in, compiled or a strategy.

    Give a `View`, or describe the position: `rivals` are the others' hand sizes in the order of
    play, `seen` the discards under the top card, and `drew` what rivals had to draw on, such as
    "hearts" or "2:5H". `owed` is a penalty that you may answer, and `suit_before` the suit under
    a wild that you may challenge. With `jumping`, you may jump in out of turn. `demand` is the
    face that the player before you has demanded. The chances are for the match
    if you give a match's view, or its `scores`.

    A wild is listed with each suit. `behind` is how far a move trails the first, over the same
    imagined deals, with the half-width of its interval in `behind_error`. Moves that can't be told
    apart share a `rank`. With `play_on` they go by their expected place, which is in `mean_place`.
    """
    simulations = whole_number("simulations", simulations, 2, MAX_SIMULATIONS)
    assumed: list[str] = []
    if isinstance(hand, View):
        given = [
            part is not None for part in (top, rivals, suit, suit_before, demand, scores, rules)
        ]
        if any([*given, seen, drew, owed, jumping, hands_played, game != "crazy-eights"]):
            raise CardsimError("A view has the whole position and its rules. Give it alone.")
        view, for_match = hand, hand.rules.is_match
    elif top is None or rivals is None:
        raise CardsimError("advise needs a View, or a hand with top and rivals.")
    else:
        view = view_of_position(
            rules_for(game, rules),
            hand,
            top,
            rivals,
            suit,
            seen,
            owed,
            suit_before,
            jumping,
            demand,
        )
        if drew:
            tell_draws(view, drew)
        if scores is not None or hands_played:
            tell_scores(view, () if scores is None else scores, hands_played)
        for_match = scores is not None
        tables, card = view._context.tables, view.top.id
        if not view.debt and (tables.answers[card] or tables.challenged >> card & 1):
            fix = " If you do, give `owed`." if view.top.draws else ""
            assumed = [f"This assumes that you owe nothing for {view.top}.{fix}"]
        if view.partner:
            assumed.append(f"Player {view.partner} after you is your partner, and plays as you do.")
        if view.top.demands and not view.demand:
            assumed.append("This assumes that no face is demanded. If one is, give `demand`.")
        if view.rules.is_match and view.rules.scoring == "penalty" and not for_match:
            assumed.append("This ignores what your cards would cost you. For that, give `scores`.")
    player = LEARNED(weights=os.fspath(weights)) if weights else judge_for(view.rules, view.players)
    assumed += [] if player._plays_like_learned else [why_not_learned(player)]
    rival = player if against is None else compiled_only(against, "against")
    table = chances(view, player, rival, for_match, simulations, settle_seed(seed))
    advice = Advice(table)
    advice.attrs = table.attrs | {"warnings": table.attrs["warnings"] + assumed}
    advice._drawing = _drawn(view, table)
    return advice


def _drawn(view: View, table: pd.DataFrame) -> str:
    """Beneath each move stands its figure; beneath a wild, that with its best suit."""
    marks: dict[str, Mark] = {}
    for row in table.to_dict("records"):
        move = re.split(", (?:naming|picking|demanding) ", row["move"])[0]
        label = f"{row['win_rate']:.0%}" if "win_rate" in row else f"{row['mean_place']:.2f}"
        marks.setdefault(move, Mark(move, label, GOOD if row["rank"] == 1 else PLAIN))
    notes = [known_of_rivals(view), *view._situation()]
    return html.titled("Advice", view._position(list(marks.values()), notes).drawn())


def chances(
    view: View,
    player: Agent,
    rival: Agent,
    for_match: bool,
    simulations: int,
    seed: int,
    weighed: int | None = None,
) -> pd.DataFrame:
    """`weighed` is the set of seats whose choices are read, if that doesn't follow from `rival`."""
    if not view.legal_moves:
        raise CardsimError(f"Seat {view.seat} has no move to make now. Give the mover's view.")
    rules = view.rules if for_match else view.rules.change(target=None, hands=None)
    measure = usual_measure(rules)
    rollouts = Rollouts(GameContext(rules, view.players), player, rival, measure, weighed)
    plans, record = plans_of(view), view._records[view._row]
    names = [plan.name(view) for plan in plans]
    capped = rollouts.capped_shares(record, np.array(plans), seed)
    if capped.min() > 0.5:
        other = "itself" if rival.name == player.name else rival.name
        raise mostly_capped([player.name, other], "From this position")
    results = rollouts.results(record, np.array(plans), simulations, seed, count_workers(None))
    once, estimate = np.ones_like(results), rate_interval if measure.is_rate else mean_interval
    mean, low, high = estimate(sums_of(results, once))
    order = np.argsort(-measure.sign * mean, kind="stable")
    behind = mean_interval(sums_of(measure.sign * (results[:, order[:1]] - results), once))
    error = np.where(np.arange(len(plans)) == order[0], np.nan, behind.high - behind.value)
    columns = {measure.columns[0]: mean, "low": low, "high": high, "behind": behind.value + 0.0}
    table = pd.DataFrame({"move": names} | columns | {"behind_error": error})
    table = table.iloc[order].reset_index(drop=True)
    table["rank"] = _ranks(measure.sign * results[:, order])
    shares = zip(names, capped, strict=True)
    often = "; ".join(f"{share:.0%} after {move}" for move, share in shares if share > _OFTEN)
    counted_as = "count as not won" if measure.is_rate else "placed by their cards"
    warning = f"Many imagined games are capped, and {counted_as}: about {often}."
    table.attrs = {"seed": seed, "simulations": simulations, "warnings": [warning] if often else []}
    table.attrs |= {"chance_of": "match" if for_match else "game", "played_as": player.name}
    table.attrs |= {"against": rival.name, "weighs_choices": rollouts.weighed != 0}
    return table


def _ranks(results: Array) -> list[int]:
    """For moves from the best down. One that isn't shown to trail a rank's first shares it."""
    ranks, alpha = [1], ALPHA / max(results.shape[1] - 1, 1)
    for move in range(1, results.shape[1]):
        lead = results[:, ranks[-1] - 1] - results[:, move]
        is_behind = mean_interval(sums_of(lead, np.ones_like(lead)), alpha=alpha).low > 0
        ranks.append(move + 1 if is_behind else ranks[-1])
    return ranks
