"""Finding the move in a model's reply: its last line `Move: ...`, or else the whole reply."""

import string

import regex

from pigpen.envs.text.reading import split

# Markdown, quotation marks, brackets and invisible signs, none of which is part of any move.
_MARKUP = "*_`#>$!\"'()[]{}<\u2018\u2019\u201c\u201d\u200b\ufeff"
_BULLETS = "-+\u2022"
_MARKUP_TO_SPACES = str.maketrans(dict.fromkeys(_MARKUP, " "))
_PADDING = _MARKUP + _BULLETS + string.whitespace + "."
_LONGEST_MOVE = 200  # Anything longer names no move, and is not worth splitting into words.

_SPACES = r"\p{Zs}\t"
_LINE_END = r"[\n\r\u2028\u2029]"
# The search runs backwards, so it stops at the last such line, and its time is linear.
_MOVE_LABEL = regex.compile(
    rf"""
    (?<= \A | {_LINE_END} | </think> )  # A reasoning model may answer right after this tag.
    [{_SPACES}\d.{regex.escape(_MARKUP + _BULLETS)}]*  # It may be an item of a list.
    move
    [{_SPACES}{regex.escape(_MARKUP)}]*
    [:\uff1a]
    """,
    regex.IGNORECASE | regex.REVERSE | regex.VERBOSE,
)
_NEXT_LINE_END = regex.compile(_LINE_END)


def words_of_move(reply: str) -> list[str]:
    """The words with which `reply` names its move, as the terminal would split them."""
    move = _after_last_label(reply).strip(_PADDING)
    if len(move) > _LONGEST_MOVE:
        return []
    return split(move.translate(_MARKUP_TO_SPACES))


def _after_last_label(reply: str) -> str:
    """The rest of the last line `Move:`. If the label stands alone, it is all that follows."""
    label = _MOVE_LABEL.search(reply)
    if label is None:
        return reply
    rest = reply[label.end() :]
    line: str = _NEXT_LINE_END.split(rest, maxsplit=1)[0]
    return line if line.strip(_PADDING) else rest
