"""Measures the Buta no Shippo champions on fresh deals, and rewrites docs/results.md.

Run `python -m benchmarks.buta_champion FOLDER`, where FOLDER holds the solution of the full deck
from `pigpen solve --match suit --suits 4 --ranks 13 --keep FOLDER`.
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np

import pigpen
from benchmarks.strength import PAGE, SEED, measure, shown, win_rate
from pigpen.arena.buta.exact.decisions import record_games
from pigpen.arena.buta.exact.own_games import OwnGames
from pigpen.arena.buta.exact.positions import RULES
from pigpen.arena.stats.intervals import Rate
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.suit_count.folder import SolutionFolder
from pigpen.train.recipes.loading import load_recipe

NEW, OLD = "champion", "champion-v0"
MATCHES = [
    (OLD, "2 players", {"players": 2}, 10_000),
    (OLD, '2 players, `match="suit"`', {"players": 2, "match": "suit"}, 4000),
    (OLD, "4 players", {"players": 4}, 40_000),
    ("safe", "2 players", {"players": 2}, 4000),
    ("safe", "4 players", {"players": 4}, 8000),
]
SOLVED_GAMES = 300
# With this many games at a table, no truncation shows that their rate is under 0.5%.
STALL_GAMES = 800


def points(value: float, interval: list[float], digits: int) -> str:
    middle, low, high = (f"{100 * number:.{digits}f}" for number in (value, *interval))
    return f"{middle} ({low} to {high})"


def regret(agent: str) -> str:
    result = pigpen.evaluate(agent, suite="buta-exact-v0")
    return points(result["regret"], result["regret_ci"], 3)


def given_away(agent: str, solution: SolutionFolder) -> str:
    played = OwnGames(RULES, pigpen.load_agent(agent, "buta"), None, SOLVED_GAMES, SEED)
    result = played.result(solution.move_values(played.states))
    return points(result["regret_per_game"], result["regret_per_game_ci"], 1)


def measures(solution: SolutionFolder) -> Iterator[list[str]]:
    def both(title: str, figure: Callable[[str], str]) -> list[str]:
        return [title, figure(NEW), figure(OLD)]

    for rival, where, rules, games in MATCHES:
        cells = [
            f"{1 / rules['players']:.0%}"
            if agent == rival
            else win_rate(measure(agent, "buta", rival, games, **rules))
            for agent in (NEW, OLD)
        ]
        yield [f"Wins against `{rival}`, {where}, in {games:,} games", *cells]
    yield both("Regret on `buta-exact-v0`, in points a decision", regret)
    title = (
        f"Points given away in a game against itself at the solved table, in {SOLVED_GAMES} games"
    )
    yield both(title, lambda agent: given_away(agent, solution))


def stalls() -> str:
    """Truncations among champions, at the usual limit of turns and not at the recipe's."""
    champion, trained = pigpen.load_agent(NEW, "buta"), load_recipe("buta-selfplay").tables()
    tables = [ButaRules.parse(table.options()) for table in dict.fromkeys(trained)]
    counts = [
        record_games(table, [champion] * table.players, STALL_GAMES, SEED).truncated
        for table in tables
    ]
    worst = Rate.of(np.arange(STALL_GAMES) < max(counts))
    return (
        f"Of {STALL_GAMES} games among champions at each of the {len(tables)} tables with a hand, "
        f"{sum(counts)} in all were truncated. The worst table's rate is "
        f"{shown(worst.value, worst.interval())}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    solution = SolutionFolder.open(parser.parse_args().folder)
    sections = {
        "buta champion": markdown_table(["", f"`{NEW}`", f"`{OLD}`"], measures(solution)),
        "buta stalls": stalls(),
    }
    for section, text in sections.items():
        print(text, flush=True)
        rewrite_section(PAGE, section, text)


if __name__ == "__main__":
    main()
