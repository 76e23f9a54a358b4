"""Users' text on its way to a terminal, a page or a file.

Every command imports this module, so the libraries that few of them need are imported where used.
"""

import re
import shlex
import sys

# Python counts these as unprintable, but names and words are written with them: the ideographic
# space in Japanese, and the two joiners in Persian, Indic scripts and emoji.
_HARMLESS = "\u3000\u200c\u200d"


def printable(text: str) -> str:
    """`text` with its control characters spelt out, so that it cannot steer a terminal."""
    # `ascii` gives the escape sequence, between quotes that are cut off.
    return "".join(
        sign if sign.isprintable() or sign in _HARMLESS else ascii(sign)[1:-1] for sign in text
    )


def graphemes(text: str) -> list[str]:
    """`text` split into the characters that a reader sees, each with its combining marks."""
    import regex

    return list(regex.findall(r"\X", text))


def shell_command(*words: object) -> str:
    """A command line for the user to paste, quoted for this platform's shell."""
    quote = _quote_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def _quote_for_windows(word: str) -> str:
    import mslex

    # mslex writes `R^&D`, which only cmd understands. PowerShell understands `"R&D"` too, so
    # double quotes come first wherever they are enough for cmd.
    has_operator = re.search(r"[&|<>^(){};,'@#]", word)
    is_unsafe_in_quotes = re.search(r'[%!"]|\\$', word)
    if has_operator and not is_unsafe_in_quotes:
        return f'"{word}"'
    return mslex.quote(word)
