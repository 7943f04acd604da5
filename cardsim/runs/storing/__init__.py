"""A run's folder: writing it, checking that it holds the same run, and going on with it."""
