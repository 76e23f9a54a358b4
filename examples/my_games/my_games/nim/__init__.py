"""Nim: the players take one to three sticks in turn, and whoever takes the last one wins."""
