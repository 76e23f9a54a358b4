"""To be deleted once its importers name `algos/recipe.py`."""

from pigpen.train.algos.recipe import Recipe as Recipe
