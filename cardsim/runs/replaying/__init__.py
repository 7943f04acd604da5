"""Playing a run's games again from their numbers, and seeing that they are the same games."""
