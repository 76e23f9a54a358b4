"""Buta no Shippo's part of a CPU for the web. Its JavaScript is `module/buta.js`."""

from pathlib import Path

from pigpen.play.web_export.folder import files_in

# The options that `module/buta.js` follows, then `preset`, which only sets two of those, and
# `max_turns`, which is left to the user's game.
KNOWN_OPTIONS = frozenset(
    {"players", "match", "hand", "jokers", "after_take", "suits", "ranks", "preset", "max_turns"}
)

_PAGE = Path(__file__).parent / "buta_page"
_STATIC = Path(__file__).parents[1] / "web" / "static"
_ART = ("dom.js", "art/cards.js", "art/faces.js", "art/back.svg", "art/icon.svg")


def extra_files() -> dict[str, bytes]:
    """An example page, with the cards and faces of Pigpen's own."""
    art = {f"example/{name}": (_STATIC / name).read_bytes() for name in _ART}
    return files_in(_PAGE) | art
