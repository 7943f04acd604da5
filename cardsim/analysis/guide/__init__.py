"""Finding the best short list of tips.

`survey` says which changes look promising, `racing` tries lists in real play, and `search` grows a
list by those two. `guide` measures what was found on deals of its own, with `examples` to show it.
"""
