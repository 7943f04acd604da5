"""Questions about positions and moves, answered by playing games out: `advise` and `review`.

`rollouts` plays the games out, and the other modules say which and what to make of them.
"""
