"""Arrays in, estimates out. Nothing here knows about cards.

Nearly every figure is a ratio of two totals, such as wins over seats played. Each independent
unit (a deal) adds an `x` to the one and a `y` to the other, and five sums over the units are
enough for the ratio and its standard error.
"""
