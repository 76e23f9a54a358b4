"""Figures and users' names as text, the same in every kind of output."""

from collections.abc import Sequence


def printable(name: str) -> str:
    """A user's text with control characters spelt out, so that it cannot steer a terminal."""
    return "".join(
        one if one.isprintable() or one == "\u3000" else ascii(one)[1:-1] for one in name
    )


def percent(share: float | None, digits: int = 2) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


def span(interval: Sequence[float] | None, style: str = ".2%") -> str:
    return "" if interval is None else f"{interval[0]:{style}} to {interval[1]:{style}}"


def opponents(names: Sequence[str]) -> str:
    """Such as `3 × safe`, or `safe, tips, safe`."""
    return f"{len(names)} × {names[0]}" if len(set(names)) == 1 < len(names) else ", ".join(names)
