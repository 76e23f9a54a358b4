"""The terminal. `session.py` runs any game through its `TerminalPart`, from `parts.py`."""
