"""Every trait of a move: a whole number that a person could work out at the table, with its words.

Strategy files name these, so what one gives for a move must never change. Add another instead.
"""

from cardsim.engine import knowledge
from cardsim.engine.legal import suits_for
from cardsim.engine.native.jit import inline, kernel_of, noinline, shared
from cardsim.engine.native.records import Array, scratch, widen
from cardsim.engine.outcome import (
    OUTCOME,
    Outcome,
    cards_drawn,
    cards_drawn_by,
    cards_left,
    cards_shed_by_exchange,
    cards_to_follow,
    cards_to_go_again,
    costs_a_turn,
    direction_after,
    foresee,
    gives_partner_the_turn,
    is_an_action,
    remaining,
)
from cardsim.engine.rule_tables import RuleTables, RuleTables as Tables
from cardsim.engine.seats import neighbour, partner_of, players_in, rivals_in, seat_after, side_of
from cardsim.engine.sets import contains, known_outside, longest_suits, lowest, only, rest, unseen
from cardsim.engine.state import (
    CARDS,
    CHALLENGE,
    CHALLENGES,
    CHOICES as REMEMBERED,
    CLUES as KEPT_CLUES,
    DEMAND,
    DRAW,
    NO_SUIT,
    PLAY,
    ViewRecord,
    ViewRecord as Position,
)
from cardsim.games.trait_declarations import (
    CARD,
    CHOICES,
    CLUES,
    DECLINING,
    DISCARDS,
    HAND,
    TABLE,
    TRAITS,
    TURN,
    by_index,
    trait,
)

__all__ = ["TRAITS", "value_of"]

# The kind of card


@trait(
    CARD,
    "1 for {a_wild}",
    most="lay {a_wild} if you have one",
    least="keep your {wilds} until nothing else fits",
)
def wild(view: Position, rules: Tables, move: Outcome) -> int:
    return bool(move.laid & rules.wilds)


@trait(
    CARD,
    "the card's points",
    most="lay the card that is worth the most points",
    least="lay the card that is worth the fewest points",
    effort=1,
)
def points(view: Position, rules: Tables, move: Outcome) -> int:
    return int(rules.points[move.card]) if move.laid else 0


@trait(
    CARD,
    "cards that the next player must draw",
    most="lay {a_draw_card}, to make {them} draw as many cards as you can",
    least="save your {draw_cards}",
)
def draws(view: Position, rules: Tables, move: Outcome) -> int:
    return cards_drawn(view, rules, move)


@trait(
    CARD,
    "cards that it makes your rivals draw, all of them together",
    most="lay the card that makes your rivals draw the most",
    least="save the cards that make any rival draw",
)
def rivals_draw(view: Position, rules: Tables, move: Outcome) -> int:
    return cards_drawn_by(view, rules, move, rivals_in(view, rules, view.seat))


@trait(CARD, "cards that it makes your partner draw", least="don't make your partner draw")
def partner_draws(view: Position, rules: Tables, move: Outcome) -> int:
    return cards_drawn_by(view, rules, move, side_of(rules, view.seat) & ~only(view.seat))


@trait(
    CARD,
    "1 if the next player misses a turn",
    most="make {them} miss a turn, with {a_skip}",
    least="save your {skips}",
)
def skips(view: Position, rules: Tables, move: Outcome) -> int:
    return costs_a_turn(view, rules, move)


@trait(
    CARD,
    "1 if it reverses the direction",
    most="reverse the direction, with {a_reverse}",
    least="save your {reverses}",
)
def reverses(view: Position, rules: Tables, move: Outcome) -> int:
    return bool(move.laid & rules.reverses)


@trait(
    CARD,
    "1 for an action card: one that does more than name a {suit}",
    most="lay {an_action} rather than an ordinary card",
    least="save your {actions}, and lay ordinary cards first",
)
def action(view: Position, rules: Tables, move: Outcome) -> int:
    return move.laid != 0 and is_an_action(rules, move.card)


@trait(
    CARD,
    "1 for a card that you may not go out on",
    most="get rid of the cards that you may not go out on",
)
def cannot_finish(view: Position, rules: Tables, move: Outcome) -> int:
    return bool(move.laid & ~rules.finishers)


@trait(
    CARD,
    "1 for a card that multiplies the points if you go out on it",
    least="keep a card that multiplies the points, to go out on it",
)
def multiplies(view: Position, rules: Tables, move: Outcome) -> int:
    return move.spent != 0 and bool(rules.multiplies[move.card] > 1)


@trait(
    CARD,
    "1 for a card that hands a penalty on without adding to it",
    most="hand a penalty on as it is, rather than add to it",
    least="add to a penalty, rather than hand it on as it is",
)
def passes_on(view: Position, rules: Tables, move: Outcome) -> int:
    return view.debt > 0 and move.spent & rules.passers != 0


@trait(
    CARD,
    "1 for {a_wild} that would lose a challenge",
    most="bluff: lay {a_bluff} although you hold the {suit} to follow",
    least="don't lay {a_bluff} while you hold the {suit} to follow",
)
def bluffs(view: Position, rules: Tables, move: Outcome) -> int:
    return move.spent & rules.challenged != 0 and view.hand & rules.suits[view.suit] != 0


@trait(CARD, "1 for a challenge", most="challenge {a_bluff}")
def challenges(view: Position, rules: Tables, move: Outcome) -> int:
    return view.phase == CHALLENGE and move.option == CHALLENGES


@trait(
    CARD,
    "1 if it matches your own last card, which costs you a drink",
    least="don't match the {face} of your own card, which costs you a drink",
)
def matches_own(view: Position, rules: Tables, move: Outcome) -> int:
    is_mine = rules.drinks != 0 and view.laid_by == view.seat
    return is_mine and move.spent & rules.face[view.top] != 0


@trait(
    CARD,
    "cards that you are rid of by a change of hands",
    most="change hands when that leaves you with fewer cards, and avoid it otherwise",
)
def swap_gain(view: Position, rules: Tables, move: Outcome) -> int:
    return cards_shed_by_exchange(view, rules, move)


@trait(
    CARD,
    "further cards that you are rid of with this one",
    most="lay the card that takes the most others out of your hand with it",
)
def sheds(view: Position, rules: Tables, move: Outcome) -> int:
    return int(view.sizes[view.seat] - cards_left(view, rules, move) - (move.spent != 0))


@trait(
    CARD,
    "further cards that you could lay after it in this turn",
    most="start with the card after which you can lay the most others",
    least="keep your runs and sets for later, and lay single cards first",
    effort=1,
)
def run_length(view: Position, rules: Tables, move: Outcome) -> int:
    return cards_to_follow(view, rules, move)


@trait(
    CARD,
    "1 for a card that demands a {face}",
    most="lay a card that demands a {face}",
    least="save the cards that demand a {face}",
)
def demands(view: Position, rules: Tables, move: Outcome) -> int:
    return bool(move.spent & rules.demands)


@trait(
    CARD,
    "your cards of the {face} that it demands; or -1 if you hold none",
    most="make a demand only for a {face} that you hold",
)
def demand_held(view: Position, rules: Tables, move: Outcome) -> int:
    if not (move.spent & rules.demands or view.phase == DEMAND):
        return 0
    return remaining(view, rules, move, move.demand) or -1


@trait(
    CARD,
    "cards held by the rival who gets the next turn",
    most="skip or reverse if that gives the turn to a player with more cards",
    effort=1,
)
def turn_goes_to(view: Position, rules: Tables, move: Outcome) -> int:
    direction = direction_after(view, rules, move)
    seat = neighbour(view, rules, view.seat, direction)
    if costs_a_turn(view, rules, move) and players_in(view, rules) > 2:
        seat = neighbour(view, rules, seat, direction)
    if rules.partners and seat == partner_of(rules, view.seat):  # That is no rival.
        seat = neighbour(view, rules, seat, direction)
    return int(view.sizes[seat])


@trait(
    CARD,
    "1 if it hands the turn straight to your partner",
    most="skip the next player if that hands the turn to your partner",
)
def turn_to_partner(view: Position, rules: Tables, move: Outcome) -> int:
    return gives_partner_the_turn(view, rules, move)


# Going again


@inline
def _has_a_sequel(rules: Tables, move: Outcome) -> bool:
    """Whether the hand can follow without wasting a wild."""
    return move.hand & move.fits != 0 or move.hand & ~rules.wilds == 0


@trait(
    TURN,
    "1 if it gives you another turn, and you then have a card to lay",
    most="lay {an_again} if you have another card to lay straight after it, {wilds} aside",
    effort=1,
)
def again_with_card(view: Position, rules: Tables, move: Outcome) -> int:
    return move.laid & cards_to_go_again(view, rules) != 0 and _has_a_sequel(rules, move)


@trait(
    TURN,
    "1 if it gives you another turn, in which nothing but {a_wild} would fit",
    least="lay {an_again} only if you have another card to lay straight after it, {wilds} aside",
    effort=1,
)
def again_without_card(view: Position, rules: Tables, move: Outcome) -> int:
    return move.laid & cards_to_go_again(view, rules) != 0 and not _has_a_sequel(rules, move)


@trait(
    TURN,
    "1 if it gives you another turn with a card to lay, and all but one of the rest give one too",
    most="when all of your cards but one are {agains}, lay those one after another",
    effort=1,
)
def starts_a_run(view: Position, rules: Tables, move: Outcome) -> int:
    again = cards_to_go_again(view, rules)
    can_go_on = move.laid & again != 0 and move.hand & (move.fits | rules.wilds) != 0
    return can_go_on and remaining(view, rules, move, rules.deck & ~again) <= 1


# What the hand keeps


@trait(
    HAND,
    "your cards left in the {suit} that the move leaves in force",
    most="{choose} your longest {suit}",
    least="{choose} your shortest {suit}",
)
def suit_kept(view: Position, rules: Tables, move: Outcome) -> int:
    return remaining(view, rules, move, move.in_suit)


@trait(
    HAND,
    "your other cards of the same {face}",
    most="lay a card of which you hold others of the same {face}",
    least="keep pairs of one {face}, and lay unpaired cards first",
)
def face_kept(view: Position, rules: Tables, move: Outcome) -> int:
    return remaining(view, rules, move, rules.face[move.card]) if move.laid else 0


@trait(
    HAND,
    "{suit}s of which you still hold a card",
    most="don't give up your last card of a {suit}",
    least="lay your last card of a {suit}",
)
def suits_held(view: Position, rules: Tables, move: Outcome) -> int:
    suits = 0
    for suit in range(4):
        suits += move.hand & rules.suits[suit] != 0
    return suits


@trait(
    HAND,
    "1 if you could follow the card yourself without {a_wild}",
    most="{pick} that you could follow yourself, {wilds} aside",
)
def can_follow(view: Position, rules: Tables, move: Outcome) -> int:
    return move.hand & move.fits != 0


@trait(
    HAND,
    "your cards left that match no other of yours by {suit} or {face}",
    least="lay the card that leaves you with the fewest stray cards",
    note="A card is a stray if no other in your hand could be laid on it, {wilds} aside.",
    effort=2,
)
def odd_cards(view: Position, rules: Tables, move: Outcome) -> int:
    odd, cards = 0, move.hand & ~rules.wilds
    while cards:
        card, cards = lowest(cards), rest(cards)
        odd += remaining(view, rules, move, (rules.follows[card] | only(card)) & ~rules.wilds) == 1
    return odd


@trait(
    HAND,
    "your cards left that link up with the {suit} in force, directly or through a shared {face}",
    most="{pick} that leaves the most of your cards linked",
    note="Your cards of the {suit} to follow are linked, and so is each card that could be laid "
    "on a linked one, {wilds} aside.",
    effort=2,
)
def linked(view: Position, rules: Tables, move: Outcome) -> int:
    reached = fresh = move.hand & move.in_suit
    while fresh:
        found = rules.follows[lowest(fresh)] & move.hand & ~rules.wilds & ~reached
        reached, fresh = reached | found, rest(fresh) | found
    return remaining(view, rules, move, reached)


@inline
def _answerable(rules: Tables, move: Outcome) -> int:
    """The set of cards on which the hand could lay one that isn't wild."""
    covered, cards = 0, move.hand & ~rules.wilds
    while cards:
        covered, cards = covered | rules.follows[lowest(cards)], rest(cards)
    return int(covered & ~rules.wilds)


@trait(
    HAND,
    "unseen cards that can follow it, and that you couldn't follow in turn",
    least="{pick} on which the fewest unseen cards could be laid that would leave you stuck",
    memory=DISCARDS,
    effort=3,
)
def unanswered(view: Position, rules: Tables, move: Outcome) -> int:
    return unseen(view, rules, move.fits & ~_answerable(rules, move))


@trait(
    HAND,
    "unseen cards on which you could lay one of those that you keep",
    most="keep the cards that will fit on the most unseen ones",
    memory=DISCARDS,
    effort=3,
)
def answerable(view: Position, rules: Tables, move: Outcome) -> int:
    return unseen(view, rules, _answerable(rules, move))


# What is left for the others


@trait(
    TABLE,
    "1 if it changes the {suit} in force",
    most="change the {suit} if you can",
    least="stay in the {suit} if you can",
)
def changes_suit(view: Position, rules: Tables, move: Outcome) -> int:
    return move.suit != view.suit


@trait(
    TABLE,
    "unseen cards that can follow, {wilds} aside",
    least="{pick} that the fewest unseen cards can follow",
    memory=DISCARDS,
    effort=2,
)
def unseen_followers(view: Position, rules: Tables, move: Outcome) -> int:
    return unseen(view, rules, move.fits)


@trait(
    TABLE,
    "unseen cards of the {suit} that it leaves in force",
    least="{choose} the {suit} with the fewest unseen cards",
    memory=DISCARDS,
    effort=1,
)
def unseen_in_suit(view: Position, rules: Tables, move: Outcome) -> int:
    return unseen(view, rules, move.in_suit)


@trait(
    TABLE,
    "unseen cards of its {face}",
    least="lay the {face} with the fewest unseen cards",
    memory=DISCARDS,
    effort=2,
)
def unseen_of_face(view: Position, rules: Tables, move: Outcome) -> int:
    return unseen(view, rules, rules.face[move.card]) if move.laid else 0


@trait(
    TABLE,
    "the next player's cards that might be of that {suit}, going by their draws",
    least="{choose} a {suit} that {they} had to draw on",
    note="Of several such {suit}s, take the one that they drew on last.",
    memory=CLUES,
    effort=1,
)
def next_may_follow(view: Position, rules: Tables, move: Outcome) -> int:
    seat = seat_after(view, rules, view.seat)
    return int(view.sizes[seat] - known_outside(view, seat, move.in_suit))


@trait(
    TABLE,
    "ways for the next player to follow, added up over all their cards",
    least="{pick} that is hardest for {them} to follow",
    note="To see how hard a move is to follow, count the unseen cards that would fit, {wilds} "
    "aside. If the next player has had to draw, favour what they couldn't follow then. To be "
    "exact, make the count once for each card in their hand, and add up. For a card that they "
    "already held when they drew, leave out all that would have fitted at that draw.",
    memory=DISCARDS | CLUES,
    effort=2,
)
def next_chances(view: Position, rules: Tables, move: Outcome) -> int:
    seat = seat_after(view, rules, view.seat)
    chances, cards, known = 0, move.fits, 0
    for clue in range(KEPT_CLUES - 1, -1, -1):  # From the oldest, which is about the fewest cards.
        size = widen(view.clue_sizes[seat, clue])
        if size > known:
            chances += (size - known) * unseen(view, rules, cards & ~view.clue_cards[seat, clue])
            known = size
    return int(chances + (view.sizes[seat] - known) * unseen(view, rules, cards))


@trait(
    TABLE,
    "1 if the next player drew or spent {a_wild} on that {suit} lately, and hasn't laid it since",
    most="{choose} a {suit} on which {they} lately drew or spent {a_wild}",
    note=f"Look back over their last {REMEMBERED} moves. "
    "A {suit} that they have laid since then doesn't count.",
    memory=CHOICES,
    effort=1,
)
def next_avoided(view: Position, rules: Tables, move: Outcome) -> int:
    made = view.choices[seat_after(view, rules, view.seat)]
    for age in range(REMEMBERED):
        act = widen(made[age, knowledge.ACT])
        if act == knowledge.NOTHING:
            break
        if act in (knowledge.DREW, knowledge.WILD) and made[age, knowledge.SUIT] == move.suit:
            return 1
        if act <= knowledge.WILD and made[age, knowledge.SUIT_LEFT] == move.suit:
            break
    return 0


@trait(
    TABLE,
    "1 if the next player named that {suit} last, and hasn't drawn on it since",
    least="don't {choose} the {suit} that {they} named last",
    memory=CHOICES,
    effort=1,
)
def next_named(view: Position, rules: Tables, move: Outcome) -> int:
    return bool(view.tells[seat_after(view, rules, view.seat), knowledge.NAMED] == move.suit)


@trait(
    TABLE,
    "your partner's cards that are not of that {suit}, going by their draws",
    least="don't {choose} a {suit} that your partner had to draw on",
    memory=CLUES,
    effort=1,
)
def partner_lacks(view: Position, rules: Tables, move: Outcome) -> int:
    return known_outside(view, partner_of(rules, view.seat), move.in_suit) if rules.partners else 0


# Drawing and passing by choice


@trait(DECLINING, "1 for a draw or a pass", most="draw or pass, even if a card fits")
def declines(view: Position, rules: Tables, move: Outcome) -> int:
    return view.phase == PLAY and move.option >= DRAW


@trait(
    DECLINING,
    "1 for a draw or a pass when only {wilds} fit",
    most="if only {a_wild} fits, keep it, and draw or pass",
)
def saves_wild(view: Position, rules: Tables, move: Outcome) -> int:
    cards = view.legal & CARDS
    return declines(view, rules, move) and cards != 0 and cards & ~rules.wilds == 0


@trait(
    DECLINING,
    "1 for a draw or a pass when only {wilds} and action cards fit",
    most="if only {wilds} and {actions} fit, keep them, and draw or pass",
    effort=1,
)
def saves_action(view: Position, rules: Tables, move: Outcome) -> int:
    cards = view.legal & CARDS & ~rules.wilds
    while cards and is_an_action(rules, lowest(cards)):
        cards = rest(cards)
    return declines(view, rules, move) and view.legal & CARDS != 0 and cards == 0


_by_index = by_index([each.number for each in TRAITS.values()])


@shared
def value_of(index: int, view: Position, rules: Tables, move: Outcome) -> int:
    """A move's trait, by its index in TRAITS."""
    return _by_index(index, view, rules, move)


@noinline
def read_move(view: ViewRecord, rules: RuleTables, option: int, suit: int, values: Array) -> None:
    """A wild names `suit` or, with NO_SUIT, its player's longest."""
    move = scratch(OUTCOME)
    if suit == NO_SUIT and view.phase == PLAY and contains(rules.wilds, option):
        suit = lowest(longest_suits(view, rules, suits_for(view, rules, option)))
    foresee(view, rules, option, suit, move)
    for index in range(len(values)):
        values[index] = value_of(index, view, rules, move)


@kernel_of("the traits of moves")
def read_traits(views: Array, tables: Array, option: int, suit: int, values: Array) -> None:
    """The same from Python, for an array of one view."""
    read_move(views[0], tables[0], option, suit, values)
