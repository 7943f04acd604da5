"""The agents that users write: the three decorators, their files, and their identity.

The watchdog is here too, since only users' code may hang or crash.
"""
