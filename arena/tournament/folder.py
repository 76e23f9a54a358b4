"""A tournament's folder: its result as JSON, CSV and a page, beside its finished jobs."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pigpen.arena.report.page import render
from pigpen.arena.report.wording import csv_text
from pigpen.arena.results import AnyResult, check_folder, make_folder
from pigpen.core.files import write_atomically

RESULT = "results.json"
REPORT = "report.html"
MATCHUPS = "matchups.csv"
RATINGS = "ratings.csv"
JOBS = "jobs"

_MATCHUP_COLUMNS = (
    *("table", "mixed", "agent", "vs", "fair_share", "win_rate", "low", "high"),
    *("games", "illegal_actions", "truncated", "void_rate", "untrained", "vs_untrained"),
    *("env_id", "model_hash", "vs_model_hash"),
)
_RATING_COLUMNS = (
    *("agent", "memory", "rating", "low", "high", "illegal_actions"),
    *("worst_table", "worst_vs", "worst_win_rate", "problem", "untrained", "env_id", "model_hash"),
)


def prepare_folder(folder: Path) -> None:
    """Make the folder, or refuse one in which a tournament would replace other files."""
    check_folder(folder, "tournament", RESULT, (REPORT, MATCHUPS, RATINGS))
    make_folder(folder)


def save(result: AnyResult, folder: Path) -> None:
    # The result goes first, because it is what marks the other files as a tournament's own.
    write_atomically(folder / RESULT, json.dumps(result) + "\n")
    write_atomically(folder / MATCHUPS, _csv(_MATCHUP_COLUMNS, _matchup_records(result)))
    write_atomically(folder / RATINGS, _csv(_RATING_COLUMNS, _rating_records(result)))
    write_atomically(folder / REPORT, render(result))


def _csv(columns: Sequence[str], records: Iterable[dict[str, Any]]) -> str:
    """A column that a record lacks stays empty in its row."""
    return csv_text([columns, *([record.get(name) for name in columns] for record in records)])


def _matchup_records(result: AnyResult) -> Iterator[dict[str, Any]]:
    hashes = {agent["agent"]: agent["model_hash"] for agent in result["agents"]}
    for table in result["tables"]:
        mixed = [table["mixed"] | agent for agent in table["mixed"]["agents"]]
        for matchup in [*table["matchups"], *mixed]:
            agent, opponent = matchup["agent"], matchup.get("vs")
            yield matchup | {
                "table": table["table"],
                "mixed": int(opponent is None),
                "fair_share": table["fair_share"],
                "low": matchup["win_rate_ci"][0],
                "high": matchup["win_rate_ci"][1],
                "untrained": int(agent in table["untrained"]),
                "vs_untrained": None if opponent is None else int(opponent in table["untrained"]),
                "env_id": result["env_id"],
                "model_hash": hashes[agent],
                "vs_model_hash": hashes.get(opponent),
            }


def _rating_records(result: AnyResult) -> Iterator[dict[str, Any]]:
    for agent in result["agents"]:
        worst = agent["worst_matchup"] or {}
        yield agent | {
            "low": agent["rating_ci"][0],
            "high": agent["rating_ci"][1],
            "worst_table": worst.get("table"),
            "worst_vs": worst.get("vs"),
            "worst_win_rate": worst.get("win_rate"),
            "untrained": int(agent["agent"] in result["untrained"]),
            "env_id": result["env_id"],
        }
    for failure in result["failures"]:
        yield failure | {"env_id": result["env_id"]}
