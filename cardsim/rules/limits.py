"""The sizes that the engine's records are built for."""

MAX_SEATS = 20
MAX_KINDS = 60
"""Kinds of card. A set of them, with bits for drawing and passing, fits a signed 64-bit word."""
MAX_CARDS = 1024
MAX_COPIES = 250
"""Copies of one card over all decks: a count fits a byte."""
MAX_MENU = 8
MAX_TURNS = 100_000
MAX_HANDS = 10_000
PLAYERS_PER_DECK = 6
"""Where the number of decks follows the table."""
