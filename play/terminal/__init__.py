"""The terminal table. `table.py` runs any game through its `TerminalPart`; see `parts.py`."""
