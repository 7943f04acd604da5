"""`assess`: what a rule does to a game's length, fairness, luck and skill."""
