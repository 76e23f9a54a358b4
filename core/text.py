"""Users' text on its way to a terminal, a page or a file."""

import shlex
import subprocess
import sys

import regex

# Python counts these as unprintable, but names and words are written with them: the ideographic
# space in Japanese, and the two joiners in Persian, Indic scripts and emoji.
_HARMLESS = "\u3000\u200c\u200d"


def printable(text: str) -> str:
    """`text` with its control characters spelt out, so that it cannot steer a terminal."""
    return "".join(
        sign if sign.isprintable() or sign in _HARMLESS else ascii(sign)[1:-1] for sign in text
    )


def graphemes(text: str) -> list[str]:
    """`text` split into the characters that a reader sees, each with its combining marks."""
    return list(regex.findall(r"\X", text))


def shell_command(*words: object) -> str:
    """A command line for the user to paste, quoted for this platform's shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([str(word) for word in words])
