"""Exact values of Buta no Shippo."""
