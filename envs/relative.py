"""Old names, which go as soon as nothing imports them."""

from typing import Any

from pigpen.envs import encodings

Relabelled = encodings.Turns


def relative_encoding(game: Any, memory: str) -> Any:
    return encodings.get_encoding(game, "relative", memory)


def encoding_of_size(game: Any, size: int) -> Any:
    found = encodings.encoding_of_size(game, size)
    return _Old(found) if found and found.name == "relative" else None


class _Old:
    def __init__(self, encoding: Any) -> None:
        self.to_cards = lambda seen: encoding.to_cards(seen, seen).observations
