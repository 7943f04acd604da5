"""Imagining whole games that agree with one seat's view.

`guess` gathers the facts of a view, and `hand_model` adds what rivals' choices suggest. From such a
guess, `worlds` deals as many games as are wanted.
"""
