"""The agent interface, loading and checking agents, and seating them at games.

Users' agents are in `user`, and those that come with cardsim are in `builtin`.
"""
