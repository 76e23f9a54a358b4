"""Pig as an environment."""
