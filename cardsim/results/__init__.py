"""Result objects, with their tables, sentences, plots and files.

All of it is computed from a run's sums. Only a replay loads the engine or runs an agent.
"""
