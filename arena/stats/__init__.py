"""What is measured of agents, with its intervals and ratings."""
