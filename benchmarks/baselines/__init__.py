"""Stock Stable-Baselines3 learners on both games. docs/strength.md explains the method."""
