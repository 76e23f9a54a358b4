"""Measures the champions on deals that training never saw, and rewrites docs/leaderboard.md.

Run `python -m benchmarks.strength [buta] [pig]`, after `pigpen train` of `buta-duel` and `buta-4p`.
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import pigpen
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.train.recipe import load_recipe

PAGE = Path(__file__).parents[1] / "docs" / "leaderboard.md"
SEED = 1
PIG_CPUS = ("greedy", "watcher", "balanced")
PIG_SIZES = (3, 4, 6, 13)

Result = dict[str, Any]


def measure(agent: str, game: str, vs: Any, games: int, **rules: Any) -> Result:
    return pigpen.evaluate(agent, game, vs, games, SEED, **rules)


def shown(rate: float, interval: list[float]) -> str:
    return f"{rate:.1%} ({interval[0]:.1%} to {interval[1]:.1%})"


def win_rate(result: Result) -> str:
    return shown(result["win_rate"], result["win_rate_ci"])


def truncated(results: list[Result]) -> str:
    return f"{sum(r['truncated'] for r in results):,} of {sum(r['games'] for r in results):,}"


def buta(runs: Path) -> Iterator[str]:
    rivals = [("safe", 2), ("tips", 2), ("safe", 4), ("tips", 4), ("buta-duel", 2), ("buta-4p", 4)]
    rows = []
    for rival, players in rivals:
        trained = rival.startswith("buta")
        vs, games = (runs / rival, 10_000) if trained else (rival, 30_000)
        result = measure("champion", "buta", vs, games, players=players)
        rows.append([f"`{rival}`", players, win_rate(result), truncated([result])])
    yield markdown_table(["Against", "Players", "Win rate", "Truncated"], rows)

    tables = dict.fromkeys(load_recipe("buta-league").tables())
    rows = []
    for players, group in itertools.groupby(tables, key=lambda table: table.players):
        rules = [table.options() for table in group]
        results = [
            measure("champion", "buta", vs, 600, **r) for r in rules for vs in ("safe", "tips")
        ]
        alone = [measure("champion", "buta", "champion", 200 * players, **r) for r in rules]
        worst = min(results, key=lambda result: result["win_rate_ci"][0])
        mean = fmean(result["win_rate"] for result in results)
        where = f"{win_rate(worst)} against `{worst['vs'][0]}`, {worst['table']}"
        rows.append(
            [
                players,
                f"{1 / players:.1%}",
                f"{mean:.1%}",
                where,
                truncated(results),
                truncated(alone),
            ]
        )
    yield "At all 32 tables with a hand, 600 games each against `safe` and against `tips`:"
    titles = [
        "Players",
        "Fair share",
        "Mean",
        "Worst of 16",
        "Truncated",
        "Truncated, champions only",
    ]
    yield markdown_table(titles, rows)


def pig(runs: Path) -> Iterator[str]:
    for pace, games in ("together", 24_000), ("free", 8000):
        rows, shares = [], {name: list[float]() for name in ("champion", *PIG_CPUS)}
        for players in PIG_SIZES:
            size, cells = str(players), []
            for vs, agent in itertools.product(PIG_CPUS, shares):
                if agent == vs:  # Every seat of the same deals gives exactly a fair share.
                    shares[agent].append(1)
                    continue
                # Deals among watchers are very long, and the differences there are large.
                count = games // 20 if vs == "watcher" else games
                result = measure(agent, "pig", vs, count, players=players, pace=pace)
                shares[agent].append(result["deal_loss_rate"][size] * players)
                if agent == "champion":
                    cells.append(
                        shown(result["deal_loss_rate"][size], result["deal_loss_rate_ci"][size])
                    )
            alone = measure(
                "champion", "pig", "champion", 200 * players, players=players, pace=pace
            )
            void = f"{alone['void_rate']:.2%} void, {truncated([alone])} truncated"
            rows.append([players, f"{1 / players:.1%}", *cells, void])
        yield f'Deals lost at the full table, with `pace="{pace}"`:'
        against = [f"Against `{name}`" for name in PIG_CPUS]
        yield markdown_table(["Players", "Fair share", *against, "Champions only"], rows)
        means = ", ".join(f"`{name}` {fmean(parts):.3f}" for name, parts in shares.items())
        yield f"Mean loss over these 12 matchups, in fair shares (lower is better): {means}."


def main() -> None:
    parts = {"buta": buta, "pig": pig}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help="buta or pig; by default both")
    parser.add_argument(
        "--runs", type=Path, default=Path("runs"), help="where the rivals' runs are"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.games) - set(parts):
        parser.error(f"unknown game {unknown.pop()!r}; choose from {', '.join(parts)}")
    for game in arguments.games or parts:
        text = "\n\n".join(parts[game](arguments.runs))
        print(text)
        rewrite_section(PAGE, f"{game} champion", f"\n{text}\n")


if __name__ == "__main__":
    main()
