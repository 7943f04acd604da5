"""Reviews: where an agent loses against a reference in the same seat, and what to change."""
