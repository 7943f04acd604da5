"""Memory is lent again only when nothing can see it."""

import numpy as np

from cardsim.support.memory import Buffer


def test_memory_is_used_again_unless_any_part_of_it_is_held():
    buffer, words = Buffer(), np.dtype([("a", "i8"), ("b", "i8")])
    buffer.lend((4,), words)["a"] = 7
    found = buffer.lend((2,), words)["a"].tolist()
    assert found == [7, 7] and not buffer.was_kept
    for part_of in (lambda rows: rows["a"][1:], lambda rows: rows[0], lambda rows: rows):
        held = part_of(buffer.lend((2,), words))
        before = np.array(held).tolist()
        buffer.lend((2,), words)["a"] += 1
        assert np.array(held).tolist() == before and buffer.was_kept
