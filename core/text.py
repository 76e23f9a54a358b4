"""Users' text on its way to a terminal, a page or a file."""


def printable(text: str) -> str:
    """`text` with its control characters spelt out, so that it cannot steer a terminal."""
    # Python counts the ideographic space as unprintable, but Japanese names are written with it.
    return "".join(
        sign if sign.isprintable() or sign == "\u3000" else ascii(sign)[1:-1] for sign in text
    )
