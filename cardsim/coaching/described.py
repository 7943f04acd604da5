"""A position that a person describes, checked and turned into a view."""

from collections.abc import Sequence

from cardsim.engine import knowledge
from cardsim.engine.effects import make_demand
from cardsim.engine.knowledge import forced_cards
from cardsim.engine.legal import playable_cards
from cardsim.engine.seats import neighbour, skipping_cards
from cardsim.engine.sets import contains
from cardsim.engine.state import CHALLENGE, CLUES, DEMAND, NO_SUIT
from cardsim.games import position
from cardsim.games.context import GameContext
from cardsim.games.game import Game
from cardsim.games.view import View
from cardsim.rules import Rules
from cardsim.rules.cards import MAX_CARDS, Card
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
