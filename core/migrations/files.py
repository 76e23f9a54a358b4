"""Exported CPUs and replays that were made under version 0 of a game."""

from typing import Any

from pigpen.core.text import graphemes

_NEW_IDS = {"pigpen/buta-v0": "pigpen/buta-v1", "pigpen/pig-v0": "pigpen/pig-v1"}
# Version 0 of Pig had this default, and its files need not name it.
PIG_V0_RULES = {"time_up": "void"}


def migrated_cpu(metadata: dict[str, Any]) -> dict[str, Any]:
    """Both versions of a game have the same cards encoding, so the model itself still fits."""
    tables = metadata.get("tables")
    if metadata.get("env_id") == "pigpen/pig-v0" and isinstance(tables, list):
        tables = [PIG_V0_RULES | one if isinstance(one, dict) else one for one in tables]
        metadata = metadata | {"tables": tables}
    return _with_new_id(metadata)


def migrated_replay(replay: dict[str, Any]) -> dict[str, Any]:
    """The replay with the options that make today's rules play its moves as they were played."""
    table = replay.get("table")
    if replay.get("env_id") == "pigpen/pig-v0" and isinstance(table, dict):
        table = PIG_V0_RULES | _with_word_of_old_length(table)
        if replay.get("people"):
            table["people_win_ties"] = False  # Version 0 did not spare a person in a tie.
        replay = replay | {"table": table}
    return _with_new_id(replay)


def _with_word_of_old_length(table: dict[str, Any]) -> dict[str, Any]:
    """The replays that have no `time_up` took each code point of the word for a letter.

    Where a reader counts fewer letters, a word of the old length stands in, so that the moves fit.
    """
    word = table.get("word")
    if "time_up" in table or not isinstance(word, str) or not word.isalpha():
        return table
    return table if len(graphemes(word)) == len(word) else table | {"word": "X" * len(word)}


def _with_new_id(stored: dict[str, Any]) -> dict[str, Any]:
    new = _NEW_IDS.get(str(stored.get("env_id")))
    return stored | {"env_id": new} if new else stored
