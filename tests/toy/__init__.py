"""A third game, wholly outside the package: the example for "Adding a game" in the manual."""
