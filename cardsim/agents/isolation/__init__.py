"""Keeping users' agents apart in one process, and noticing what they read and draw on."""
