"""Users' text on its way to a terminal, a page or a file."""

import shlex
import subprocess
import sys


def printable(text: str) -> str:
    """`text` with its control characters spelt out, so that it cannot steer a terminal."""
    # Python counts the ideographic space as unprintable, but Japanese names are written with it.
    return "".join(
        sign if sign.isprintable() or sign == "\u3000" else ascii(sign)[1:-1] for sign in text
    )


def shell_command(*words: object) -> str:
    """A command line for the user to paste, quoted for this platform's shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([str(word) for word in words])
