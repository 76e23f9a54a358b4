"""Buta no Shippo as a language model is told it. This module is a `TextPart`."""

from itertools import groupby

import numpy as np

from pigpen.envs.buta import sentences
from pigpen.envs.buta.moves import read_move
from pigpen.envs.buta.sentences import result
from pigpen.envs.text.naming import (
    SUIT_NAMES,
    card_name,
    card_names,
    counted,
    listed,
    own_names,
    rank_name,
)
from pigpen.envs.text.parts import Fields
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP, FLIP_AT, deck_of
from pigpen.games.cards import FIRST_JOKER, SUITS, members

__all__ = ["endings", "move_name", "position", "read_action", "remembered", "result", "rules"]


def rules(fields: Fields) -> str:
    table = _table(fields)
    ranks = " ".join(map(rank_name, range(table.ranks)))
    suit_names = [f"{name}s ({letter})" for name, letter in zip(SUIT_NAMES, SUITS, strict=True)]
    jokers = ", and 2 jokers" if table.jokers else ""
    setting = [
        f"You are playing Buta no Shippo, a card game for {table.players} players.",
        f"The deck has {table.deck_size} cards: {ranks} in each of "
        f"{listed(range(table.suits), suit_names)}{jokers}.",
        "It starts shuffled and face down, as the tail, and nobody holds a card.",
    ]
    if table.players > 2:
        setting.append("Play goes from you to Opponent 1, and on by number.")
    if "recent_seats" in fields:
        setting.append("You are told each move once, so keep track of the cards yourself.")
    return f"{' '.join(setting)}\n\n{sentences.rules(table)}"


def endings(table: ButaRules | None) -> str:
    if table is None:
        return ""
    return f"A game that has not ended after {counted(table.max_turns, 'turn')} in all is a draw."


def position(fields: Fields) -> list[str]:
    names = own_names(fields["players"])
    view = {
        "tail_size": fields["tail_size"],
        "pile_size": fields["pile_size"],
        "top": next(iter(_cards(fields["top"])), None),
        "counts": fields["counts"][: len(names)],
    }
    lines = [*_recent_moves(fields, names), *sentences.open_table(view, names)]
    if hand := _cards(fields["hand"]):
        lines.append(f"Your hand: {_by_suit(hand)}.")
    return lines


def remembered(fields: Fields) -> list[str]:
    """The cards that lie in each place. An empty place has no line, as `position` gives its 0."""
    if "seen" not in fields:
        return []
    deck = members(deck_of(fields["suits"], fields["ranks"], fields["jokers"]))
    places = {
        "In the tail, in unknown order": [card for card in deck if not fields["seen"][card]],
        "In the pile": _cards(fields["pile"]),
    }
    if "holder" in fields:
        for place, name in enumerate(own_names(fields["players"])):
            is_told_as_hand = place == 0 and fields["play_from_hand"]
            if not is_told_as_hand:
                places[f"Held by {name}"] = _cards(fields["holder"] == 1 + place)
    return [f"{place}: {_by_suit(cards)}." for place, cards in places.items() if cards]


def move_name(action: int) -> str:
    return "flip" if action == FLIP else f"play {card_name(action)}"


def read_action(words: list[str], fields: Fields) -> int | None:
    table = _table(fields)
    view = {"hand": _cards(fields["hand"]), "positions": list(range(table.deck_size))}
    move = read_move(words, view, table)
    # Every position of the tail is the same gamble, so an agent has just the one flip.
    return FLIP if move is not None and move >= FLIP_AT else move


def _table(fields: Fields) -> ButaRules:
    """The table that an observation shows. Its `max_turns` is only the default."""
    options = {name: fields[name] for name in ("players", "jokers", "suits", "ranks")}
    options["match"] = "suit_or_rank" if fields["match_rank"] else "suit"
    options["hand"] = bool(fields["play_from_hand"])
    options["after_take"] = "again" if fields["again"] else "next"
    return ButaRules.parse(options)


def _recent_moves(fields: Fields, names: list[str]) -> list[str]:
    if "recent_seats" not in fields:
        return []
    return [
        sentences.move_sentence(
            names[fields["recent_seats"][move] - 1],
            fields["recent_cards"][move],
            fields["recent_flipped"][move],
            "took the pile" if fields["recent_took"][move] else "",
        )
        for move in np.flatnonzero(fields["recent_seats"])
    ]


def _cards(flags: np.ndarray) -> list[int]:
    return np.flatnonzero(flags).tolist()


def _by_suit(cards: list[int]) -> str:
    """Such as "2 spades (AS QS), 1 heart (10H), 1 joker"."""
    groups = []
    for suit, group in groupby(cards, key=lambda card: card // 13):
        held = list(group)
        if held[0] >= FIRST_JOKER:
            groups.append(counted(len(held), "joker"))
        else:
            groups.append(f"{counted(len(held), SUIT_NAMES[suit])} ({card_names(held)})")
    return ", ".join(groups)
