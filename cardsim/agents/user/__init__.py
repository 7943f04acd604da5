"""The agents that users write: their decorators, their files, and the processes that run them."""
