"""The `pigpen` command. Each command imports what it needs when it runs, to keep `--help` quick."""

from pigpen.cli.app import main

__all__ = ["main"]
