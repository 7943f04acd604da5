"""From a request to the sums of its games, and the folder that stores them.

Read it in this order: `options`, `request`, `plan`, `execute`, `workers`, `job`, `tally`.
"""
