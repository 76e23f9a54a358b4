"""PettingZoo's and Gymnasium's interfaces, for any game."""
