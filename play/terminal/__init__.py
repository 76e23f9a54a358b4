"""The terminal table.

`table.py` runs any game through the module named after it here, which has:

- `help_text(table)`: the rules in brief, and what to type;
- `board(view, table, names)`: the lines shown before the person moves;
- `has_choice(view)`: whether the person has anything to decide in this step;
- `usual_move(view)`: the move that Enter makes, and its name;
- `read_move(words, view, table)`: the move typed, `None` if the words name no move, or an
  `InputError` that says why it cannot be made;
- `MOVE_WORDS`: the words that `read_move` knows, to suggest after a typo.
"""
