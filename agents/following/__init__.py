"""Keeping the state of an agent that remembers in step with each seat of each game."""
