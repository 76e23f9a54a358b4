"""Pigpen's speed beside that of its peers. docs/speed.md explains the method."""
