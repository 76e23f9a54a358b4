"""Pig, with no stockpile."""
