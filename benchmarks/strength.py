"""What the benchmarks of the two champions share: their page, their deals and their notation."""

from pathlib import Path
from typing import Any

import pigpen

PAGE = Path(__file__).parents[1] / "docs" / "strength.md"
SEED = 1

Result = dict[str, Any]


def measure(agent: str, game: str, vs: Any, games: int, **rules: Any) -> Result:
    return pigpen.evaluate(agent, game, vs, games, SEED, **rules)


def shown(rate: float, interval: list[float]) -> str:
    return f"{rate:.1%} ({interval[0]:.1%} to {interval[1]:.1%})"


def win_rate(result: Result) -> str:
    return shown(result["win_rate"], result["win_rate_ci"])


def truncated(results: list[Result]) -> str:
    return f"{sum(r['truncated'] for r in results):,} of {sum(r['games'] for r in results):,}"
