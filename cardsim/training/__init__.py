"""Making stronger agents: learning a network, tuning parameters, and finding best responses."""
