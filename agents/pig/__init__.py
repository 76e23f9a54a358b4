"""Agents for Pig."""
