"""Finding the best short list of tips.

`survey` says which additions look promising, `racing` tries lists in real play, `search` grows a
list by those two, and `guide` measures what was found on deals of its own.
"""
