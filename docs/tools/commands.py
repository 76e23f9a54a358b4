"""The reference of the commands, which is their `--help`."""

import contextlib
import io
import os
import re
from collections.abc import Iterator
from unittest.mock import patch

from pigpen.cli import main


def sections() -> list[str]:
    return [
        "# Commands",
        "This is what `--help` prints for each command. A command ends with status 2 and one line "
        "of explanation after bad input, and with status 130 after Ctrl-C.",
        *_command_and_subcommands([]),
    ]


def _command_and_subcommands(words: list[str]) -> Iterator[str]:
    text = _help(words)
    yield f"## {' '.join(['pigpen', *words])}"
    yield f"```text\n{text}\n```"
    _, _, listing = text.partition("\nCommands:\n")
    for name in re.findall(r"^  (\S+)", listing, re.MULTILINE):
        yield from _command_and_subcommands([*words, name])


def _help(words: list[str]) -> str:
    """The width is fixed, so that the page does not depend on the terminal that made it."""
    with patch.dict(os.environ, COLUMNS="80"), contextlib.redirect_stdout(io.StringIO()) as printed:
        main([*words, "--help"])
    return printed.getvalue().strip()
