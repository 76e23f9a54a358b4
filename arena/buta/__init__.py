"""Measures that only Buta no Shippo has: exact scores and reviews."""
