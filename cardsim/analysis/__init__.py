"""Questions about positions and moves, answered by playing games out.

Today that is `advise`.
"""
