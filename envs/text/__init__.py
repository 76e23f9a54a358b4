"""Games in words: what the terminal shows and reads, and the text that language models get."""
