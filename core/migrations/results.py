"""The arena's results that earlier releases stored, and the suites that they had."""

from contextlib import suppress
from typing import Any

from pigpen.core.migrations.files import PIG_V0_RULES

# Each suite that a release had and this one lacks, with the suite that takes its place.
REPLACED_SUITES = {
    "buta-v0": "buta-v1",
    "buta-memory-v0": "buta-memory-v1",
    "pig-v0": "pig-v1",
}


def migrated_result(result: dict[str, Any]) -> dict[str, Any]:
    """Changes `result` in place. Its `env_id` stays, because it says what was really played."""
    result.setdefault("untrained", [])
    if result.get("kind") in ("suite", "exact"):
        result.setdefault("model_hash", None)
    elif result.get("kind") == "tournament":
        with suppress(KeyError, TypeError, AttributeError):
            _migrate_tournament(result)
    return result


def _migrate_tournament(result: dict[str, Any]) -> None:
    for table in result["tables"]:
        table.setdefault("untrained", [])
        if result["env_id"] == "pigpen/pig-v0":
            table["rules"] = PIG_V0_RULES | table["rules"]
    for agent in (*result["agents"], *result["failures"]):
        agent.setdefault("model_hash", None)
