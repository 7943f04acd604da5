"""The agents that come with cardsim.

`registry` lists them all, and each other module holds the kernels of some.
"""
