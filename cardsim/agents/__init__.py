"""The agent interface, the three ways to write an agent, and the built-in agents."""
