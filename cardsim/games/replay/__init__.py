"""A game as a page to step through. The page knows no rules: it shows recorded frames."""
