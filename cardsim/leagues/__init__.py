"""Leagues: round robins whose pairings are stored one by one, so that the field can change.

Read it in this order: `update`, `members`, `matching`, `versions`, `pairings`, `totals`.
"""
