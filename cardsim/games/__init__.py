"""The engine in Python's and NumPy's terms: `Game`, `Batch`, their views and a game's history.

Nothing here knows about agents.
"""
