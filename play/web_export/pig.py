"""Pig's part of a CPU for the web. Its JavaScript is `module/pig.js`."""

_FOLLOWED = {"players", "word", "pace", "notice_looking", "notice_busy", "speed"}
# These say only how a deal or a match ends, which the user's game decides and tells the module.
_LEFT_TO_THE_GAME = {"time_up", "episode", "max_cycles", "people_win_ties"}

KNOWN_OPTIONS = frozenset(_FOLLOWED | _LEFT_TO_THE_GAME)


def extra_files() -> dict[str, bytes]:
    """Pig has no example page."""
    return {}
