"""From a request to the sums of its games, and the folder that stores them.

Read it in this order: `planning`, `sums`, `playing`, `storing`, and then `run` and `league`.
"""
