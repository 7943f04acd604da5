"""Finding the best short list of tips.

`gains` says which changes look promising and tries lists in real play, and `search` grows a list
by those. `guide` measures what was found on deals of its own, and `result` shows it.
"""
