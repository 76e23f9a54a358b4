"""Training recipes: their schema, and loading them from TOML."""
