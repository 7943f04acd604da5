"""Saying how to play: advice on a position, a guide to a game, and the review of an agent.

`rollouts` plays the games out, and the other modules say which and what to make of them.
"""
