"""Pigpen's speed beside that of its peers. docs/results.md explains the method."""
