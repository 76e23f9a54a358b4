"""Showing a game as text or as a picture."""
