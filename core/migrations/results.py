"""The results of tournaments that earlier releases stored."""

from contextlib import suppress
from typing import Any

from pigpen.core.migrations.files import PIG_V0_RULES


def migrated_result(result: dict[str, Any]) -> dict[str, Any]:
    """Changes `result` in place. Its `env_id` stays, because it says what was really played."""
    with suppress(KeyError, TypeError, AttributeError):
        result.setdefault("untrained", [])
        for table in result["tables"]:
            table.setdefault("untrained", [])
            if result["env_id"] == "pigpen/pig-v0":
                table["rules"] = PIG_V0_RULES | table["rules"]
    return result
