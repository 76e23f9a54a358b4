"""Measures a player who follows the rulebook against each level, and rewrites docs/table.md.

Run `python -m benchmarks.levels`. With `--candidates` it prints the same figures for every agent
that could be Easy or Normal, on other deals, which is how the levels are chosen.
"""

import argparse
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

from pigpen.agents.loader import load_agent
from pigpen.arena.stats.intervals import margin, mean_interval
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.registry import get_game
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules
from pigpen.games.pig.state import HELD, LOOK, TOUCH
from pigpen.play.levels import LEVELS
from pigpen.play.web.parts import web_part

PAGE = Path(__file__).parents[1] / "docs" / "table.md"
GAMES = 4000
CHOOSING_SEED, REPORTING_SEED = 0, 1_000_000
PLAYER = {"buta": "tips", "pig": "greedy"}
CANDIDATES = {
    "buta": ("flip", "random", "safe", "tips"),
    "pig": ("random", "watcher", "greedy", "balanced"),
}
TABLES = {
    "buta": [{"players": players} for players in (2, 3, 4, 5)],
    "pig": [{"players": players, "pace": "free"} for players in (3, 4, 6)],
}


def win_shares(game: GameSpec, table: Rules, cpu: str, seed: int) -> np.ndarray:
    """The player's share of the win in each game. It sits in seat 0, marked as a person."""
    engine = Engine(game, web_part(game).with_person(table, 0), GAMES)
    engine.states["people"] = 1
    rows, rewards, rng = engine.all_rows(), engine.blank_rewards(), np.random.default_rng(seed)
    engine.start(rows, seed + rows)
    agents = [load_agent(name, game.name) for name in (PLAYER[game.name], cpu)]
    lineup = Lineup(game, agents, np.tile(np.arange(table.players) > 0, (GAMES, 1)))
    while len(rows):
        lineup.choose(engine.states, rows)
        if game.name == "pig":
            overlook_noses(engine.states, rng)
        rows = engine.advance(rows, 0, rewards)
    return engine.win_shares()[:, 0]


def overlook_noses(states: np.ndarray, rng: np.random.Generator) -> None:
    """The table shows a person every nose. This one spots them as slowly as a CPU that sorts."""
    missed = (1 - states["notice_busy"][:, 0]) ** np.bitwise_count(states["touched"])
    has_four = (states["tallies"][:, 0, HELD : HELD + 13] == 4).any(axis=1)
    late = (states["moves"][:, 0] == TOUCH) & ~has_four & (rng.random(len(states)) < missed)
    states["moves"][late, 0] = LOOK


def results(name: str, titles: Iterable[str], cpus: Collection[str], seed: int) -> str:
    game, rows = get_game(name), []
    for options in TABLES[name]:
        table = game.rules.parse(options)
        shares = [win_shares(game, table, cpu, seed) for cpu in cpus]
        cells = [f"{s.mean():.1%} ± {100 * margin(s.mean(), mean_interval(s)):.1f}" for s in shares]
        rows.append([f"{table.players} players", f"{table.fair_share:.1%}", *cells])
    return markdown_table([game.title, "Fair share", *titles], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", action="store_true", help="compare agents, and only print")
    if parser.parse_args().candidates:
        for name, cpus in CANDIDATES.items():
            print(results(name, cpus, cpus, CHOOSING_SEED), end="\n\n", flush=True)
        return
    tables = []
    for name, levels in LEVELS.items():
        titles = [f"{level.title()}: `{cpu}`" for level, cpu in levels.items()]
        tables.append(results(name, titles, levels.values(), REPORTING_SEED))
        print(tables[-1], end="\n\n", flush=True)
    rewrite_section(PAGE, "levels", "\n\n".join(tables))


if __name__ == "__main__":
    main()
