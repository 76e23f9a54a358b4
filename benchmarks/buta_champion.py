"""Measures the Buta no Shippo champion on fresh deals, and rewrites docs/strength.md.

Run `python -m benchmarks.buta_champion`.
"""

import numpy as np

import pigpen
from benchmarks.strength import PAGE, SEED, measure, shown, win_rate
from pigpen.arena.buta.exact.decisions import record_games
from pigpen.arena.stats.intervals import Rate
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.games.buta.options import ButaRules
from pigpen.train.recipes.loading import load_recipe

MATCHES = [
    ("champion-v1", {"players": 2}, 8000),
    ("champion-v1", {"players": 2, "match": "suit"}, 2000),
    ("champion-v1", {"players": 4}, 20_000),
    ("safe", {"players": 2}, 2000),
    ("safe", {"players": 4}, 4000),
]
STALL_GAMES = 600


def matches() -> str:
    results = [measure("champion", "buta", vs, games, **rules) for vs, rules, games in MATCHES]
    rows = [
        [f"`{one['vs'][0]}`", one["table"], f"{one['games']:,}", win_rate(one)] for one in results
    ]
    return markdown_table(["Against", "Table", "Games", "The champion wins"], rows)


def stalls() -> str:
    """Truncations among champions, at the usual limit of turns and not at the recipe's."""
    champion, trained = pigpen.load_agent("champion", "buta"), load_recipe("buta-selfplay").tables()
    tables = [ButaRules.parse(table.options()) for table in dict.fromkeys(trained)]
    counts = [
        record_games(table, [champion] * table.players, STALL_GAMES, SEED, seats=0).truncated
        for table in tables
    ]
    worst = Rate.of(np.arange(STALL_GAMES) < max(counts))
    return (
        f"Of {STALL_GAMES} games among champions at each of the {len(tables)} tables with a hand, "
        f"{sum(counts)} in all were truncated. The worst table's rate is "
        f"{shown(worst.value, worst.interval())}."
    )


def main() -> None:
    for section, measured in {"buta champion": matches, "buta stalls": stalls}.items():
        text = measured()
        print(text, flush=True)
        rewrite_section(PAGE, section, text)


if __name__ == "__main__":
    main()
