"""The commands that only Buta no Shippo has."""
