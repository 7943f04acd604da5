"""Keeping users' agents apart in one process, and noticing what they read."""
