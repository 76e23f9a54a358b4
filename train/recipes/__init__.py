"""Finding a recipe, and reading it as one for the algorithm that it chooses."""
