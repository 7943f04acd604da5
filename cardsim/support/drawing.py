"""The one drawing of a card, for every page and notebook. Its size follows the font's.

The styles are inline, since a notebook has no sheet of ours.
"""

from html import escape

SYMBOLS = {"clubs": "♣", "diamonds": "♦", "hearts": "♥", "spades": "♠"}
_SHAPES = "●▲■★"
"""For any other suit, by its number. So suits differ by more than colour."""
_BLACK, _RED, _WHITE = "#1a1a1a", "#c1121f", "#fff"
_INKS = {"clubs": _BLACK, "diamonds": _RED, "hearts": _RED, "spades": _BLACK}
_OTHER_INKS = (_RED, "#00754f", "#0062a3", "#8f6b00")
_FILLS = {"red": _RED, "green": "#00754f", "blue": "#0062a3", "yellow": "#f4c430"}
_CARD = (
    "display:inline-flex;flex-direction:column;align-items:center;justify-content:center;"
    "box-sizing:border-box;width:2.5em;height:3.4em;margin:.08em;padding:.1em;overflow:hidden;"
    "vertical-align:middle;border:1px solid #8a919c;border-radius:.3em;text-align:center;"
    "font-family:system-ui,sans-serif;font-weight:700;line-height:1.05;overflow-wrap:anywhere;"
    "white-space:normal;print-color-adjust:exact;-webkit-print-color-adjust:exact"
)
_FACE_SIZES = {2: 1.15, 3: 0.9, 4: 0.78, 6: 0.63}
"""In em, by the most letters that a word of the face may have."""
_SMALLEST = 0.48
_AS_PRINTED = {
    "draw-2": "+2", "d2": "+2", "wild-draw-4": "wild +4", "drink-4-wild": "wild +4", "reverse": "⇄",
    "u-turn": "⇄", "uturn": "⇄",
}  # fmt: skip
"""Faces whose names are too long for a small card."""


def _colours(suit: str | None, number: int) -> str:
    if suit is None:
        return f"color:{_WHITE};background:{_BLACK}"
    if suit in _FILLS:
        return f"color:{_BLACK if suit == 'yellow' else _WHITE};background:{_FILLS[suit]}"
    return f"color:{_INKS.get(suit, _OTHER_INKS[number])};background:{_WHITE}"


def _symbol(suit: str, number: int) -> str:
    return SYMBOLS.get(suit, _SHAPES[number])


def card(name: str, face: str, suit: str | None, suit_number: int) -> str:
    words = _AS_PRINTED.get(face, face).replace("-", " ").split() or [face]
    letters = max(map(len, words)) if len(words) == 1 else max(*map(len, words), 4)
    size = next((em for most, em in _FACE_SIZES.items() if letters <= most), _SMALLEST)
    size = _SMALLEST if len(face) > 14 else size
    parts = f'<span style="font-size:{size}em">{escape(" ".join(words))}</span>'
    if suit is not None:
        parts += f'<span style="font-size:1.15em">{_symbol(suit, suit_number)}</span>'
    label = f'role="img" aria-label="{escape(name)}" title="{escape(name)}"'
    return f'<span style="{_colours(suit, suit_number)};{_CARD}" {label}>{parts}</span>'


def back() -> str:
    stripes = "repeating-linear-gradient(45deg,#33475b 0 .2em,#4d6580 .2em .4em)"
    return f'<span style="background:{stripes};{_CARD}" role="img" aria-label="hidden card"></span>'


def suit(name: str, number: int) -> str:
    return badge(f"{_symbol(name, number)} {name}", _colours(name, number))


def badge(text: str, colours: str = _colours("spades", 0)) -> str:
    """A suit, or a move that is no card."""
    style = (
        f"{colours};display:inline-block;margin:.08em;padding:.1em .45em;border:1px solid #8a919c;"
        "border-radius:1em;font-weight:600;vertical-align:middle;print-color-adjust:exact"
    )
    return f'<span style="{style}">{escape(text)}</span>'
