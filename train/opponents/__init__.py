"""Who sits where in the training games, and the tally of their results."""
