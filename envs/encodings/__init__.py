"""The ways in which a seat's turn is put into numbers, behind one interface."""

from functools import cache

from pigpen.core.errors import InputError, pick
from pigpen.envs.encodings.cards import Cards
from pigpen.envs.encodings.interface import Encoding, Game, Turns

__all__ = ["TEXT", "Encoding", "Turns", "all_encodings", "encoding_of_size", "get_encoding"]

# The option `encoding` takes this name too, but words are no `Encoding`. `envs/text/` has them.
TEXT = "text"


def get_encoding(game: Game, name: str | None, memory: str) -> Encoding:
    """The encoding of that name, at that memory level.

    Without a name it is the game's default if that offers the level, and otherwise "cards".
    """
    memory = game.layout.memory(memory)
    if isinstance(name, str) and name.lower() == TEXT:
        raise InputError(
            "the encoding 'text' is only for single games, from pettingzoo.make or gymnasium.make; "
            "batches, vector environments, JAX and trainers need numbers. To seat a language "
            "model in many games, use pigpen.text_agent"
        )
    kinds = _kinds(game)
    if name is None:
        default = kinds[game.default_encoding]
        name = Cards.name if default.why_not_memory(memory) else default.name
    return _encoding(kinds[pick("encoding", name, kinds)], game, memory)


def all_encodings(game: Game) -> list[Encoding]:
    """Each of the game's encodings, at each memory level that it offers."""
    return [
        _encoding(kind, game, memory)
        for kind in _kinds(game).values()
        for memory in game.layout.memories
        if not kind.why_not_memory(memory)
    ]


@cache
def encoding_of_size(game: Game, size: int) -> Encoding | None:
    """The encoding whose observations are that long. No two of one game have the same size."""
    return next((encoding for encoding in all_encodings(game) if encoding.size == size), None)


def _kinds(game: Game) -> dict[str, type[Encoding]]:
    kinds: list[type[Encoding]] = [Cards, *game.own_encodings]
    return {kind.name: kind for kind in kinds}


@cache
def _encoding(kind: type[Encoding], game: Game, memory: str) -> Encoding:
    """Each is made once, and shared by all who ask for it."""
    return kind(game, memory)
