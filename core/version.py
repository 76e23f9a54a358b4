"""The version of Pigpen, here so that any folder can import it."""

__version__ = "0.3.0"
