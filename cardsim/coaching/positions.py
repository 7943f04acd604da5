"""A position in words, which outlast the view that they were taken from."""

from typing import TYPE_CHECKING, Any

from cardsim.rules.cards import Card, spell
from cardsim.support.text import counted, listing

if TYPE_CHECKING:
    from cardsim.games.view import View

MISTAKE_COLUMNS = (
    "game", "turn", "decision", "move", "better_move", "cost", "low", "high", "view",
    "seat", "hand", "top", "suit", "hand_sizes", "others", "hand_number", "last_moves", "reason",
)  # fmt: skip
_LAST_TURNS = 3


def position(view: "View") -> dict[str, Any]:
    """What a mistake's position has to be set up again, or understood."""
    names = {
        s: f"partner in seat {s}" if s == view.partner else f"seat {s}" for s in view._rivals()
    }
    others = (f"{name} has {view.hand_sizes[s]}{_limits(view, s)}" for s, name in names.items())
    return {
        "seat": view.seat,
        "hand": spell(view.hand),
        "top": str(view.top),
        "suit": view.suit,
        "hand_sizes": view.hand_sizes,
        "others": ", ".join(others),
        "hand_number": view._get("games"),
        "last_moves": _last_moves(view),
    }


def known_of_rivals(view: "View") -> str:
    """The same as `others`, for a reader who doesn't know the seats."""
    first, *later = view._rivals()
    known = f"The next player has {counted(view.hand_sizes[first], 'card')}{_limits(view, first)}"
    sizes = [str(view.hand_sizes[seat]) for seat in later]
    known += f", and those after them {listing(sizes)}." if later else "."
    if view.partner is not None:
        known += f" Your partner is the one with {view.hand_sizes[view.partner]}, opposite you."
    return known


def _last_moves(view: "View") -> str:
    from cardsim.games.history import narrate

    names = [f"Seat {seat}" for seat in range(view.players)]
    turns = [text for turn, text in narrate(view.history, names, view.rules) if turn]
    return " ".join(turns[-_LAST_TURNS:])


def _limits(view: "View", seat: int) -> str:
    """In brackets, what the play has shown of at least half of a hand."""
    lacking = view._as_batch()._off_suit()[0, (seat - view.seat) % view.players].tolist()
    size = view.hand_sizes[seat]
    limits = [
        f"no {suit}" if count >= size else f"at most {size - count} in {suit}"
        for suit, count in zip(view.rules.suits, lacking, strict=True)
        if 2 * count >= size
    ]
    if len(possible := _possible(view, seat)) <= size + 2:
        limits = [spell(possible) if len(possible) == size else f"among {spell(possible)}"]
    return f" ({listing(limits)})" if limits else ""


def _possible(view: "View", seat: int) -> list[Card]:
    """The unseen cards that a seat may hold. Once the stock has run out, they can be very few."""
    record = view._records[view._row]
    covers_hand = record["clue_sizes"][seat] >= view.hand_sizes[seat]
    ruled_out = record["clue_cards"][seat][covers_hand]
    return [card for card in view.unseen if not (ruled_out >> card.id & 1).any()]
