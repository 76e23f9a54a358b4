"""Everything that picks moves."""
