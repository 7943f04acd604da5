"""`check`: trying an agent at many tables, and reading its code for likely mistakes."""
