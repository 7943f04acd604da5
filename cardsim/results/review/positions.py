"""A mistake's position in words, which outlast the view that they were taken from."""

from typing import TYPE_CHECKING, Any

from cardsim.rules.cards import Card, spell
from cardsim.support.text import listing

if TYPE_CHECKING:
    from cardsim.games.view import View

MISTAKE_COLUMNS = (
    "game", "turn", "decision", "move", "better_move", "cost", "low", "high", "view",
    "seat", "hand", "top", "suit", "hand_sizes", "others",
)  # fmt: skip


def position(view: "View") -> dict[str, Any]:
    """What a mistake's position has to be set up again, or understood."""
    return {
        "seat": view.seat,
        "hand": spell(view.hand),
        "top": str(view.top),
        "suit": view.suit,
        "hand_sizes": view.hand_sizes,
        "others": _others(view),
    }


def _others(view: "View") -> str:
    """The others' hand sizes, with what the play has shown of at least half of a hand."""
    lacking, parts = view._as_batch()._off_suit()[0], []
    for seat in view._rivals():
        offset, size = (seat - view.seat) % view.players, view.hand_sizes[seat]
        limits = [
            f"no {suit}" if count >= size else f"at most {size - count} in {suit}"
            for suit, count in zip(view.rules.suits, lacking[offset].tolist(), strict=True)
            if 2 * count >= size
        ]
        if len(possible := _possible(view, seat)) <= size + 2:
            limits = [spell(possible) if len(possible) == size else f"among {spell(possible)}"]
        parts.append(f"seat {seat} has {size}" + (f" ({listing(limits)})" if limits else ""))
    return ", ".join(parts)


def _possible(view: "View", seat: int) -> list[Card]:
    """The unseen cards that a seat may hold. Once the stock has run out, they can be very few."""
    record = view._records[view._row]
    covers_hand = record["clue_sizes"][seat] >= view.hand_sizes[seat]
    ruled_out = record["clue_cards"][seat][covers_hand]
    return [card for card in view.unseen if not (ruled_out >> card.id & 1).any()]
