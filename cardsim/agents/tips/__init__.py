"""Strategies as short lists of tips: their files, their sentences, and how they are played."""
