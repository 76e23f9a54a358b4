"""Many games in one array, and the compiled loops over them."""
