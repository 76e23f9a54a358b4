"""Our own PPO, for one seat or all of them, with or without a state and a central critic."""
