"""Buta no Shippo as an environment."""
