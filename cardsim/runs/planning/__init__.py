"""What a run is to play: from a call's options, or a study, to a `Plan` with its agents."""
