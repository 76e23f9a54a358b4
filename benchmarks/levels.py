"""Measures a player who follows the rulebook against each level, and rewrites docs/playing.md.

Run `python -m benchmarks.levels`, or name one game after it. With `--candidates` it prints the same
figures for other possible levels, on other deals, which is how the levels are chosen.
"""

import argparse
from collections.abc import Mapping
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
from pigpen.games.pig.state import LOOK, TOUCH, WAIT
from pigpen.play.levels import LEVELS, Level, pig_level
from pigpen.play.web.parts import web_part

PAGE = Path(__file__).parents[1] / "docs" / "playing.md"
GAMES = 4000
CHOOSING_SEED, REPORTING_SEED = 0, 1_000_000
PLAYER = {"buta": "tips", "pig": "greedy"}
# The page's tick at its usual speed. A browser test holds the page to this figure.
TICK_MS = 950
# Reaction times are log-normal, and 19 of 20 lie between 0.55 and 1.8 seconds.
MEDIAN_REACTION_MS, REACTION_SPREAD = 1000, 0.3
CANDIDATES: dict[str, list[Level]] = {
    "buta": [{"cpu": cpu, "rules": {}} for cpu in ("flip", "random", "safe", "tips")],
    "pig": [
        pig_level("watcher", 0.3, 0.15, 0.6),
        pig_level("greedy", 0.3, 0.15, 0.5),
        pig_level("greedy", 0.5, 0.25, 0.5),
        pig_level("balanced", 0.5, 0.25, 0.7),
        pig_level("balanced", 0.7, 0.5, 0.7),
        pig_level("balanced", 0.75, 0.5, 0.7),
        pig_level("balanced", 0.8, 0.4, 0.7),
        pig_level("balanced", 0.8, 0.6, 0.7),
        pig_level("champion", 0.95, 0.8, 0.9),
    ],
}
TABLES = {
    "buta": [{"players": players} for players in (2, 3, 4, 5)],
    "pig": [
        *({"players": players, "pace": "free"} for players in (3, 4, 6, 9)),
        {"players": 4, "pace": "together"},
    ],
}


class Reactions:
    """Holds back the moves of seat 0 in Pig, as a person's are held back at the browser table.

    The page shows a tick's result, and plays what the person has pressed when the next tick ends,
    or as soon after as the move is possible. The person takes one reaction time to choose each move
    with the cards, and one to touch after seeing a paw or four of a kind.
    """

    def __init__(self, games: int, rng: np.random.Generator) -> None:
        self._rng = rng
        # The tick of the deal at whose end the press has been made.
        self._card, self._nose = np.zeros(games), np.zeros(games)

    def delay(self, states: np.ndarray) -> None:
        moves, tick = states["moves"][:, 0], states["tick"]
        reaction = self._rng.lognormal(np.log(MEDIAN_REACTION_MS), REACTION_SPREAD, (2, len(tick)))
        for_card, for_nose = tick + reaction // TICK_MS
        self._card[tick == 0], self._nose[tick == 0] = for_card[tick == 0], np.inf
        touching = moves == TOUCH
        self._nose = np.where(touching & np.isinf(self._nose), for_nose, self._nose)
        ready = (moves != LOOK) & (tick >= np.where(touching, self._nose, self._card))
        self._card[ready] = for_card[ready] + 1
        moves[~ready] = WAIT


def win_shares(game: GameSpec, table: Rules, level: Level, seed: int, games: int) -> np.ndarray:
    """The player's share of the win in each game. It sits in seat 0, marked as a person."""
    engine = Engine(game, web_part(game).with_person(table.changed(level["rules"]), 0), games)
    engine.states["people"] = 1
    rows, rewards = engine.all_rows(), engine.blank_rewards()
    engine.start(rows, seed + rows)
    agents = [load_agent(name, game.name) for name in (PLAYER[game.name], level["cpu"])]
    lineup = Lineup(game, agents, np.tile(np.arange(table.players) > 0, (games, 1)))
    reactions = Reactions(games, np.random.default_rng(seed))
    while len(rows):
        lineup.choose(engine.states, rows)
        if game.name == "pig":
            reactions.delay(engine.states)
        rows = engine.advance(rows, 0, rewards)
        rows = rows[engine.states["playing"][rows] & 1 == 1]  # A player who is out has lost.
    return engine.win_shares()[:, 0]


def results(name: str, levels: Mapping[str, Level], seed: int) -> str:
    game, rows = get_game(name), []
    for options in TABLES[name]:
        table = game.rules.parse(options)
        shares = [win_shares(game, table, level, seed, GAMES) for level in levels.values()]
        cells = [f"{s.mean():.1%} ± {100 * margin(s.mean(), mean_interval(s)):.1f}" for s in shares]
        label = f"{table.players} players" + ", passing together" * ("together" in options.values())
        rows.append([label, f"{table.fair_share:.1%}", *cells])
    return markdown_table([game.title, "Fair share", *levels], rows)


def described(level: Level) -> str:
    return ", ".join([f"`{level['cpu']}`", *(f"{value:g}" for value in level["rules"].values())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", choices=list(LEVELS), help="measure only this game")
    parser.add_argument("--candidates", action="store_true", help="compare others, and only print")
    arguments = parser.parse_args()
    for name in [arguments.game] if arguments.game else LEVELS:
        if arguments.candidates:
            table = results(name, {described(one): one for one in CANDIDATES[name]}, CHOOSING_SEED)
        else:
            levels = {f"{key.title()}: {described(one)}": one for key, one in LEVELS[name].items()}
            table = results(name, levels, REPORTING_SEED)
            rewrite_section(PAGE, f"{name}-levels", table)
        print(table, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
