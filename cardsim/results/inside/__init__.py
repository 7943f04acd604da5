"""What happened inside a run's games, as tables made by replaying them."""
