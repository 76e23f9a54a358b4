"""What knows nothing of cards: errors, files, settings, text, limits and compiling."""
