"""A cell's sums: where each figure lies, how games add to them, and what they say."""
