"""What the benchmarks of the two champions share: their command, page, deals and notation."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pigpen
from pigpen.core.markdown import markdown_table, rewrite_section

PAGE = Path(__file__).parents[1] / "docs" / "strength.md"
SEED = 1

Result = dict[str, Any]
# A table's titles, and then its rows.
Rows = Iterator[list[str]]


def measure(agent: str, game: str, vs: Any, games: int, **rules: Any) -> Result:
    return pigpen.evaluate(agent, game, vs, games, SEED, **rules)


def shown(rate: float, interval: list[float]) -> str:
    return f"{rate:.1%} ({interval[0]:.1%} to {interval[1]:.1%})"


def win_rate(result: Result) -> str:
    return shown(result["win_rate"], result["win_rate_ci"])


def truncated(results: list[Result]) -> str:
    return f"{sum(r['truncated'] for r in results):,} of {sum(r['games'] for r in results):,}"


def run_parts(game: str, description: str | None, parts: list[Callable[[str], Rows]]) -> None:
    """Measure the parts that the command line names. Each fills the page's section of its name."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default all")
    parser.add_argument("--agent", default="champion")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(by_name):
        parser.error(f"unknown part {unknown.pop()!r}; choose from {', '.join(by_name)}")
    for name in arguments.parts or by_name:
        titles, *rows = by_name[name](arguments.agent)
        print(text := markdown_table(titles, rows), flush=True)
        if arguments.agent == "champion":
            rewrite_section(PAGE, f"{game} {name}", text)
