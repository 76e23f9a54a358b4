"""Buta no Shippo (Pig's Tail)."""
