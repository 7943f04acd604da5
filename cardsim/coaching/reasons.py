"""Why one move is better than another, and which tip of a guide decides a move."""

from collections.abc import Sequence
from dataclasses import replace

from cardsim.agents.tips.strategy import Strategy
from cardsim.agents.tips.tip import ADVISED, Tip, read_condition
from cardsim.agents.tips.wording import in_words_of, last_rule_for, sentence, why
from cardsim.coaching.rollouts import MovePlan
from cardsim.engine import knowledge
from cardsim.engine.state import CARDS, SUIT
from cardsim.games.context import Move
from cardsim.games.game import Game
from cardsim.games.trait_declarations import CARD, DECLINING
from cardsim.games.view import View
from cardsim.rules.cards import Card
from cardsim.support.text import listing

_NEARLY_OUT = read_condition("next_cards <= 2")
_REASONS = {
    Tip("most", "draws", _NEARLY_OUT): "it makes {them} draw when they are close to going out",
    Tip(
        "most", "skips", _NEARLY_OUT
    ): "it makes {them} miss a turn when they are close to going out",
    Tip("least", "wild"): "it keeps your {wild} for when nothing else fits",
    Tip("most", "run_length"): "you can lay more cards after it",
    Tip("most", "swap_gain"): "it leaves you with the smaller hand",
    Tip("most", "can_follow", read_condition("own_cards <= 2")): "you can follow it yourself",
    Tip("most", "next_avoided"): "{they} {avoided}",
    Tip("least", "next_may_follow"): "{they} drew on {left}, and can't hold any",
    Tip("least", "again_without_card"): "{worse} gives you another turn that you can't use well",
    Tip("most", "again_with_card"): "it gives you another turn, with a card to lay",
    Tip("most", "can_follow"): "you can follow it yourself",
    Tip(
        "most", "suit_kept"
    ): "it leaves you {more} of the {suit} to follow, against {less} for {worse}",
    Tip(
        "least", "unseen_followers"
    ): "only {more} unseen cards can follow it, against {less} for {worse}",
}
"""The tips that can explain a better move, from the most telling down."""


def reason_for(view: View, better: MovePlan, worse: MovePlan) -> str | None:
    """A clause to follow "X was better:", if some trait speaks for that move."""
    own, other = _traits(view, better), _traits(view, worse)
    is_like_for_like = all(own[name] == other[name] for name in ("wild", "declines"))
    sizes = {"next_cards": view.hand_sizes[view.next_seat], "own_cards": len(view.hand)}
    for tip, text in _REASONS.items():
        applies = all(clause.may_hold(sizes) for clause in tip.when)
        is_fair = is_like_for_like or tip.trait.about == CARD
        if applies and is_fair and _speaks_for(tip, own, other):
            return _filled_in(text, view, tip, better, worse)
    return None


def _speaks_for(tip: Tip, own: dict[str, int], other: dict[str, int]) -> bool:
    """An old draw tells little of a hand, and a count is no reason if the draws overturn it."""
    if tip.name == "next_may_follow" and own[tip.name]:
        return False
    if tip.name == "unseen_followers" and own["next_chances"] > other["next_chances"]:
        return False
    return tip.sign * (own[tip.name] - other[tip.name]) > 0


def _traits(view: View, plan: MovePlan) -> dict[str, int]:
    suit = view.rules.suits[plan.then] if plan.then_phase == SUIT else None
    return view.traits(view._context.move(view._get("phase"), plan.option), suit)


def _filled_in(text: str, view: View, tip: Tip, better: MovePlan, worse: MovePlan) -> str:
    left = _suit_left(view, better)
    more, less = (str(_traits(view, plan)[tip.name]) for plan in (better, worse))
    words = {"left": left, "avoided": _avoided(view, left), "worse": worse.name(view)}
    words |= {"they": "they", "them": "them"} if view.players == 2 else {}
    return in_words_of(view.rules, text, view.players, more=more, less=less, **words)


def _suit_left(view: View, plan: MovePlan) -> str:
    move = view._context.move(view._get("phase"), plan.option)
    if plan.then_phase == SUIT:
        return view.rules.suits[plan.then]
    if isinstance(move, Card) and move.is_wild:  # As for the traits, it names the longest suit.
        held = [card.suit for card in view.hand if not card.is_wild]
        return max(view.rules.suits, key=held.count)
    return str(move.suit if isinstance(move, Card) else move)


def _avoided(view: View, suit: str) -> str:
    """How the next player last avoided a suit."""
    made, turns_ago = view._records[view._row]["choices"][view.next_seat], 0
    for act, on in made[:, [knowledge.ACT, knowledge.SUIT]].tolist():
        if act in (knowledge.DREW, knowledge.WILD) and view.rules.suits[on] == suit:
            deed = "drew" if act == knowledge.DREW else in_words_of(view.rules, "spent {a_wild}")
            return f"{deed} on {suit} {'not long ago' if turns_ago else 'last turn'}"
        turns_ago += act not in (knowledge.DRAWN_CARD, knowledge.DRAWN_WILD, knowledge.KEPT)
    return ""


def tips_reason(tip: Tip, view: View, chosen: MovePlan, passed_over: MovePlan) -> list[str]:
    """The sentence on what sets a tip's move apart from another, unless the cards show that."""
    plans = chosen, passed_over
    names = [plan.name(view) for plan in plans]
    text = _REASONS.get(Tip(tip.end, tip.name))
    own, other = (_traits(view, plan) for plan in plans)
    if text and _speaks_for(tip, own, other):
        return [f"Why {names[0]}: {_filled_in(text, view, tip, *plans)}."]
    return why(tip, view.rules, names, (own[tip.name], other[tip.name]))


def by_the_guide(guide: Strategy, view: View, made: Move | None = None) -> str:
    """What the guide would do, and why. It is empty if a move that was `made` agrees with it."""
    if view.decision not in ADVISED:
        return "" if made is not None else "The guide leaves this to you."
    *left, allowed = _trace(guide, view)
    in_question = view._legal if made is None else 1 << view._option(made)
    if made is not None and in_question & allowed:
        return ""
    plans = [_plan(guide, view, option) for option in _options(allowed)]
    names = listing([plan.name(view) for plan in plans], "or")
    start = f"The guide {'says' if made is None else 'would have chosen'} {names}."
    for number, tip in reversed(list(enumerate(guide._tips, 1))):
        dropped = left[number - 1] & ~left[number] & in_question
        dropped &= CARDS if tip.trait.about != DECLINING else -1
        if dropped:
            is_worded = view.decision in ("play", "name_suit") or tip.trait.about == CARD
            worded = tip if is_worded else replace(tip, decision=view.decision)
            words = f"Tip {number} decides: {sentence(worded, view.rules, view.players)}"
            reason = tips_reason(tip, view, plans[0], _plan(guide, view, _options(dropped)[0]))
            return "\n".join([f"{start} {words}", *reason])
    if view.decision == "play" and in_question & ~CARDS and allowed & CARDS:
        return f"{start} It lays a card whenever it can, unless a tip says otherwise."
    return f"{start} A last rule decides: {last_rule_for(view.decision, view.rules)}"


def _trace(guide: Strategy, view: View) -> list[int]:
    return list(guide._traces(view._context, view._records[[view._row]])[0].tolist())


def _plan(guide: Strategy, view: View, option: int) -> MovePlan:
    """A wild comes with the suit that the guide would name."""
    move = view._context.move(view._get("phase"), option)
    if isinstance(move, Card) and move.is_wild:
        game = Game.from_view(view, seed=0)
        game.step(move)
        if not game.is_over and game.view().decision == "name_suit":
            return MovePlan(option, _options(_trace(guide, game.view())[-1])[0], SUIT)
    return MovePlan(option)


def _options(options: int) -> Sequence[int]:
    return [option for option in range(options.bit_length()) if options >> option & 1]
