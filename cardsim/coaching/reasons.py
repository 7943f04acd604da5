"""Why one move is better than another, and which tip of a guide decides a move."""

from collections.abc import Sequence

from cardsim.agents.tips.strategy import Strategy
from cardsim.agents.tips.tip import ADVISED, Tip, read_condition
from cardsim.agents.tips.wording import in_words_of, sentence, why
from cardsim.coaching.rollouts import MovePlan
from cardsim.engine import knowledge
from cardsim.engine.state import CARDS, PLAY, SUIT
from cardsim.games.context import Move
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
    Tip("most", "next_avoided"): "{they} {avoided}",
    Tip("least", "next_may_follow"): "{they} had to draw on {left}",
    Tip("least", "again_without_card"): "{worse} gives you another turn with no plain card to lay",
    Tip("most", "again_with_card"): "it gives you another turn, with a card to lay",
    Tip("most", "can_follow"): "you can follow it yourself",
    Tip("most", "suit_kept"): "it leaves you {more} of the {suit} to follow, against {less}",
    Tip("least", "unseen_followers"): "only {more} unseen cards can follow it, against {less}",
}
"""The tips that can explain a better move, from the most telling down."""


def reason_for(view: View, better: MovePlan, worse: MovePlan) -> str | None:
    """A clause to follow "X was better:", if some trait speaks for that move."""
    own, other = _traits(view, better), _traits(view, worse)
    is_like_for_like = all(own[name] == other[name] for name in ("wild", "declines"))
    sizes = {"next_cards": view.hand_sizes[view.next_seat]}
    for tip, text in _REASONS.items():
        applies = all(clause.may_hold(sizes) for clause in tip.when)
        is_fair = is_like_for_like or tip.trait.about == CARD
        if applies and is_fair and tip.sign * (own[tip.name] - other[tip.name]) > 0:
            return _filled_in(text, view, tip, better, worse)
    return None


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


def tips_reason(tip: Tip, view: View, chosen: int, passed_over: int) -> list[str]:
    """The sentence on what sets a tip's option apart from another, unless the cards show that."""
    plans = MovePlan(chosen), MovePlan(passed_over)
    names = [plan.name(view) for plan in plans]
    text = _REASONS.get(Tip(tip.end, tip.name))
    own, other = (_traits(view, plan)[tip.name] for plan in plans)
    if text and tip.sign * (own - other) > 0:
        return [f"Why {names[0]}: {_filled_in(text, view, tip, *plans)}."]
    return why(tip, view.rules, names, (own, other))


def by_the_guide(guide: Strategy, view: View, made: Move | None = None) -> str:
    """What the guide would do, and why. It is empty if a move that was `made` agrees with it."""
    if view.decision not in ADVISED:
        return "" if made is not None else "The guide leaves this to you."
    *left, allowed = guide._traces(view._context, view._records[[view._row]])[0].tolist()
    in_question = view._legal if made is None else 1 << view._option(made)
    if made is not None and in_question & allowed:
        return ""
    phase = view._get("phase")
    names = [view._context.name_of(phase, option) for option in _options(allowed)]
    start = f"The guide {'says' if made is None else 'would have chosen'} {listing(names, 'or')}."
    for number, tip in reversed(list(enumerate(guide._tips, 1))):
        dropped = left[number - 1] & ~left[number] & in_question
        dropped &= CARDS if tip.trait.about != DECLINING else -1
        if dropped:
            words = f"Tip {number} decides: {sentence(tip, view.rules, view.players)}"
            reason = tips_reason(tip, view, _options(allowed)[0], _options(dropped)[0])
            return "\n".join([f"{start} {words}", *reason])
    if phase == PLAY and in_question & ~CARDS and allowed & CARDS:
        return f"{start} It lays a card whenever it can, unless a tip says otherwise."
    return f"{start} No tip decides here, so its last rules do."


def _options(options: int) -> Sequence[int]:
    return [option for option in range(options.bit_length()) if options >> option & 1]
