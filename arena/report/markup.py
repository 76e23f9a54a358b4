"""HTML in which every string is text unless it was made here."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

from pigpen.core.text import printable


class Html(str):
    """Markup that is safe as it stands."""


Content: TypeAlias = "str | Iterable[Content] | None"


def tag(name: str, *content: Content, **attributes: object) -> Html:
    """`class_="x"` gives `class="x"`, and `aria_label` gives `aria-label`."""
    settings = "".join(
        f' {key.strip("_").replace("_", "-")}="{escape(printable(str(value)))}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{settings}>{_joined(content)}</{name}>")


def table(titles: Iterable[Content], rows: Iterable[Iterable[Html]], kind: str) -> Html:
    """A table of ready cells, which scrolls sideways where it is too wide."""
    head = tag("thead", tag("tr", (tag("th", title, scope="col") for title in titles)))
    body = tag("tbody", (tag("tr", row) for row in rows))
    return tag("div", tag("table", head, body, class_=kind), class_="scroll")


def _joined(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Html) else escape(printable(content))
    return "".join(map(_joined, content or ()))
