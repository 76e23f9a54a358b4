"""Keeping the generated parts of the manual current."""

from collections.abc import Iterable
from pathlib import Path

from pigpen.files import write_atomically


def rewrite_section(page: Path, name: str, text: str) -> None:
    """Replace what stands between `<!-- name -->` and `<!-- /name -->`."""
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(opening)
    _, found, after = rest.partition(closing)
    if not found:
        raise ValueError(f"{page} has no section between {opening} and {closing}")
    write_atomically(page, f"{before}{opening}\n{text}\n{closing}{after}")


def markdown_table(titles: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    header = list(titles)
    lines = header, ["---"] * len(header), *rows
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
