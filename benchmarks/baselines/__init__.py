"""Stock Stable-Baselines3 learners on both games. docs/baselines.md explains the method."""
