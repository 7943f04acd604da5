"""The records of a game in play, and the numbering of its phases and moves.

A game is a sequence of steps. Each belongs to a phase, and has a set of legal options:

    PLAY       a card's number, DRAW or PASS
    SUIT       the suit that a wild names
    REVERSE    none: the direction flips
    ROTATE     none: every hand moves on
    SWAP       the seat to swap hands with
    EFFECT     the rival that the card falls on, where its player chooses; otherwise none
    GIVE       the seat that gets a drink
    RULE       an entry of the menu
    CHALLENGE  ACCEPTS or CHALLENGES, from the victim of a drawing wild
    DEAL       none: the next game of a match is dealt
    DEMAND     the face to demand. Face n has the cards from 4 * n on

A seat is asked only where there are two options or more. Stored reviews hold the phases' numbers,
so a new phase takes the next one. They also hold views, so a new field must mean nothing at zero.
"""

from cardsim.engine.native.records import Array, Record, array
from cardsim.rules.cards import MAX_CARDS, MAX_KINDS, MAX_SEATS
from cardsim.rules.measures import CAUSES, OUTCOMES

PLAY, SUIT, REVERSE, ROTATE, SWAP, EFFECT, GIVE, RULE, CHALLENGE, DEAL, OVER, DEMAND = range(12)
PHASES = DEMAND + 1
ACTS = 1 << REVERSE | 1 << EFFECT | 1 << GIVE
"""The phases that a starter or a winning card can have, where the rules let those act."""
ACCEPTS, CHALLENGES = range(2)
TO_THE_NEXT, OVER_THE_NEXT, TO_THE_SAME, TO_A_CHALLENGE = range(4)
"""The ways in which a turn is handed on."""

NEXT, PREVIOUS, OTHERS, FEWEST, CHOSEN = VICTIMS = range(5)
"""Whom a card can fall on."""

DRAW, PASS = MAX_KINDS, MAX_KINDS + 1
CARDS = (1 << MAX_KINDS) - 1
"""The part of a set of options that is cards."""
NOBODY = NO_SUIT = NO_CARD = -1

WON, BLOCKED, CAPPED = range(len(OUTCOMES))
MATCHED, CALLED, CAUGHT, NO_PLAY, ACTION, GIFT, DRAW_CARD, DRAW_WILD, TABLE_RULE = range(
    len(CAUSES)
)

CLUES = 6
TELLS = 6
CHOICES, CHOICE_FIELDS = 8, 6
MAX_HANDED = 256
"""Cards that were handed over and are still held. A table with more forgets the further ones."""
WIDTH = 64
"""The length of an array with an entry for each kind of card: one cache line."""


class ViewRecord(Record):
    """What the seat that is asked can know. It is all that an agent gets of a game."""

    # These two come first, so that each lies on one line of the cache.
    copies: Array = array("u1", WIDTH)
    """How many of each card the hand holds."""
    discards: Array = array("u1", WIDTH)
    """How many of each card lie under the top card."""
    seat: int
    phase: int
    legal: int
    """The set of options."""
    hand: int
    """The set of cards held."""
    rng: int
    """The seat's own random stream."""
    top: int
    suit: int
    """The suit in force."""
    face: int
    """The set of cards that match the face in force."""
    fits: int
    """The set of cards that may follow."""
    laid_by: int
    direction: int
    """1 or -1."""
    turns: int
    """Turns finished in this game."""
    idle: int
    """Turns in a row with neither a play nor a draw."""
    drawn: int
    """Cards drawn in this turn."""
    stock_ran_out: bool
    """In this turn."""
    pending: int
    """The set of phases that the top card has yet to go through."""
    handover: int
    going_on: bool
    """The mover has laid a card, and may lay another."""
    debt: int
    """Cards of a penalty that has yet to be taken."""
    debt_drinks: int
    stock_size: int
    pile_size: int
    """Discards under the top card."""
    table_rules: int
    """The set of menu entries in force."""
    games: int
    """Games finished in this match."""
    skip_owed: bool
    """The mover must answer the top card's skip, or submit to it."""
    gifts: int
    """Drinks to give, from the earlier cards of this turn."""
    suit_before: int
    """The suit that was in force when a wild that can be challenged was laid."""
    passed_on: int
    """The card whose penalty the top card has passed on, or NO_CARD."""
    out: int
    """The set of seats that have left the game: with `play_on`, or by reaching `hand_limit`."""
    sizes: Array = array("i8", MAX_SEATS)
    scores: Array = array("i8", MAX_SEATS)
    drinks: Array = array("i8", MAX_SEATS)
    shots: Array = array("i8", MAX_SEATS)
    clue_cards: Array = array("i8", MAX_SEATS, CLUES)
    clue_sizes: Array = array("i2", MAX_SEATS, CLUES)
    """At least clue_sizes[s, i] of seat s's cards lie outside clue_cards[s, i]; see `clues`."""
    tells: Array = array("i1", MAX_SEATS, TELLS)
    """What each seat's choices suggest; see `choices`."""
    places: Array = array("i8", MAX_SEATS)
    """With `play_on`, each seat's place from 1, and 0 until it has one."""
    choices: Array = array("i1", MAX_SEATS, CHOICES, CHOICE_FIELDS)
    """What was last done with each seat's hand, newest first; see `choices`."""
    known: Array = array("u1", MAX_SEATS, WIDTH)
    """How many of each card a seat is sure to hold, since the viewer handed them over."""
    falls_on: int
    """The set of VICTIMS that this turn's cards have yet to fall on, the next player aside."""
    falling: Array = array("i4", len(VICTIMS), 2)
    """The cards and the drinks for each of those."""
    knocked_out: int
    """The set of seats that have reached `hand_limit`."""
    forfeits: Array = array("i4", MAX_SEATS)
    """The points that each of those held."""
    may_be_jumped: bool
    """With `jump_in`: the top card was laid in the latest turn, and nobody has been asked yet."""
    jumping: bool
    """The seat is asked whether it jumps in."""
    due: int
    """While it is, the seat whose turn it would be."""
    answered: bool
    """With `runs`: the latest turn with a card began with an answer."""
    demand: int
    """The set of cards of the face that is demanded. It is empty while none is."""
    demanded_by: int
    demanded_in: int
    """The seat that made the demand, and the turn in which it did."""


class State(Record):
    """A whole game or match: the view that is shown to seats, and all that is hidden."""

    public: ViewRecord
    copies: Array = array("u1", MAX_SEATS, WIDTH)
    key: int
    """What all of this deal's random streams derive from."""
    stock_rng: int
    chance_rng: int
    just_drawn: int
    held_before: int
    """The mover's hand before this turn's draws."""
    scripted: int
    """How many cards at the end of the stock are drawn in order and not at random."""
    keeps_clues: bool
    keeps_choices: bool
    """Whether to record rivals' choices, and the cards handed over. Needs `keeps_clues`."""
    handed: int
    """How many entries the `handed_` arrays have; see `exchanges`."""
    outcome: int
    winner: int
    """The seat that went out first, or that leads the match at its end."""
    winners: int
    """The set of that seat and its partner."""
    total_turns: int
    blocked_hands: int
    capped_hands: int
    """The games so far that ended in each of these ways."""
    declined: int
    """Draws and passes by a seat that could have played."""
    answer: int
    """A move from outside that has yet to be made."""
    refused: int
    """The illegal move that stopped the loop."""
    had_the_suit: bool
    """Whether a wild that can be challenged was laid from a hand with a card of `suit_before`."""
    victims: int
    """The set of seats that have yet to take what `victims_owe`."""
    has_other_luck: bool
    """The first hands and starter are the deal's own, and all later chance is drawn anew."""
    lineup: Array = array("i8", MAX_SEATS)
    preferred_cards: Array = array("i8", MAX_SEATS)
    """Each seat's `Player.preferred_cards`."""
    hands: Array = array("i8", MAX_SEATS)
    streams: Array = array("i8", MAX_SEATS)
    counted: Array = array("i8", MAX_SEATS)
    """This game's points. They are shown only at its end, as they tell of cards still in play."""
    cards: Array = array("u1", MAX_CARDS)
    """The stock from the front, and the discards from the back."""
    causes: Array = array("i4", MAX_SEATS, len(CAUSES))
    victims_owe: Array = array("i4", MAX_SEATS, 2)
    """Cards and drinks, from cards that fall on others than the next player."""
    handed_cards: Array = array("u1", MAX_HANDED)
    handed_holders: Array = array("u1", MAX_HANDED)
    handed_watchers: Array = array("i4", MAX_HANDED)
    """For each card that was handed over, the set of seats that know where it is."""
