"""Stock Stable-Baselines3 learners on both games. docs/results.md explains the method."""
