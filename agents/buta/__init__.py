"""Agents for Buta no Shippo."""
