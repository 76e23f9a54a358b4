"""Printing messages that may hold users' text, such as the names of files."""

import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pigpen.core.text import printable


def echo(*lines: str, err: bool = False) -> None:
    """Print each line with its control characters spelt out."""
    print(*map(printable, lines), sep="\n", file=sys.stderr if err else sys.stdout)


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


@contextmanager
def command_output() -> Iterator[None]:
    """Show Pigpen's log on stderr, and escape what stdout's encoding lacks, as stderr does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    handler, log = logging.StreamHandler(sys.stderr), logging.getLogger("pigpen")
    handler.setFormatter(_PrintableFormatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
