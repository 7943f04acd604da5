"""A review's result: its rows, costs and sentences, and its files."""
