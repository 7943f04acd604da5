"""A study's cells side by side: its result, tables and plots."""
