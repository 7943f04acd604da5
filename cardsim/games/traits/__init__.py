"""Saying what a move is like, in whole numbers that a person could work out at the table.

`catalogue` declares each trait, and `quantities` what a condition may ask about a position.
Strategy files, guides, a review's suggestions and `View.traits` all read these.
"""
