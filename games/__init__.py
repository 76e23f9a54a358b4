"""The rules, state and events of each game, with no reinforcement learning and no I/O."""
