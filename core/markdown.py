"""Markdown pages whose generated sections stand between two marker comments."""

from collections.abc import Iterable
from pathlib import Path

from pigpen.core.errors import InputError
from pigpen.core.files import read_text, write_atomically

MAX_PAGE_BYTES = 2**24


def markers(section: str) -> tuple[str, str]:
    return f"<!-- {section}:start -->", f"<!-- {section}:end -->"


def with_section(text: str, section: str, content: str, page: Path) -> str:
    """`text` with `content` between the section's markers. `page` is named in an error."""
    start, end = markers(section)
    if text.count(start) != 1 or text.count(end) != 1 or text.index(end) < text.index(start):
        raise InputError(f"{page} must hold {start} and then {end}, once each")
    before, after = text[: text.index(start)], text[text.index(end) :]
    return f"{before}{start}\n\n{content.strip()}\n\n{after}"


def rewrite_section(page: Path, section: str, content: str) -> None:
    """Replace what stands between the section's markers in the file `page`."""
    write_atomically(page, with_section(read_text(page, MAX_PAGE_BYTES), section, content, page))


def markdown_table(titles: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    header = list(titles)
    lines: list[Iterable[object]] = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
