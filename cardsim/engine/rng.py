"""Addressed randomness: any stream starts from a hash of its name, and no stream affects another.

The generator is Wang Yi's wyrand: a counter, hashed by one folded 128-bit product. Its 64 bits
travel in an int64, because Numba turns a mix of signed and unsigned words into floats.
"""

import secrets

from cardsim.engine.native import intrinsics
from cardsim.engine.native.jit import compiled_as, inline
from cardsim.support.errors import whole_number

MAX_SEED = 2**63 - 1
STOCK, CHANCE, LINEUP, FIRST_SEAT = range(4)
"""What a stream is for. Seat s has the purpose FIRST_SEAT + s."""

_WORD = (1 << 64) - 1


def _signed(word: int) -> int:
    return ((word + (1 << 63)) & _WORD) - (1 << 63)


_STRIDE = _signed(0xA0761D6478BD642F)
_SALT = _signed(0xE7037ED1A0B428DB)
_GOLDEN = _signed(0x9E3779B97F4A7C15)


@compiled_as(intrinsics.wrapping_sum)
def _add(a: int, b: int) -> int:
    return _signed(int(a) + int(b))


@compiled_as(intrinsics.high_product)
def _high(a: int, b: int) -> int:
    return _signed((int(a) & _WORD) * (int(b) & _WORD) >> 64)


@compiled_as(intrinsics.folded_product)
def _fold(a: int, b: int) -> int:
    product = (int(a) & _WORD) * (int(b) & _WORD)
    return _signed(product >> 64 ^ product)


@inline
def step(stream: int) -> int:
    """The next position in a stream."""
    return _add(stream, _STRIDE)


@inline
def _bits(stream: int) -> int:
    return _fold(stream, stream ^ _SALT)


@inline
def below(stream: int, n: int) -> int:
    """The whole number from 0 to n - 1 at a stream's position."""
    return _high(_bits(stream), n)


@inline
def uniform(stream: int) -> float:
    """The number from 0 up to 1 at a stream's position."""
    return below(stream, 1 << 53) / (1 << 53)


@inline
def derive(key: int, part: int) -> int:
    """The key or stream that is called `part` under `key`."""
    return _bits(_add(_bits(step(key)), _fold(part ^ _SALT, _GOLDEN)))


def settle_seed(seed: object) -> int:
    """Check a seed, or draw one."""
    return secrets.randbelow(10**9) if seed is None else whole_number("seed", seed, 0, MAX_SEED)
