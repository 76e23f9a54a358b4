"""Measures how long people's games against each level last, and rewrites docs/levels.md.

Run `python -m benchmarks.stalls`.
"""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.arena.buta.review.judge import judge_for
from pigpen.arena.buta.review.ranking import quick_first_choices
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import CALLER, Lineup
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP, matching
from pigpen.games.cards import members
from pigpen.play.buta.levels import LEVELS
from pigpen.play.buta.patience import Patience
from pigpen.play.levels import cpu_name

PAGE = Path(__file__).parents[1] / "docs" / "levels.md"
# A game has stalled after this many turns without a flip.
STALL_TURNS = 60
SEED = 2_000_000
TABLE_SIZES = (2, 3, 4, 5)
# The games of each player against each level, at each size of table.
GAMES = 60
PERSON = 0  # The player's seat.

# A player takes the games in which it is to move, and gives its move in each.
Player = Callable[[np.ndarray], np.ndarray]


def follower(table: ButaRules) -> Player:
    """Always plays the Coach's first choice."""
    judge = judge_for(table)
    return lambda states: quick_first_choices(judge, states)


def waiter(table: ButaRules) -> Player:
    """Flips only with an empty hand. With no safe card it would rather take the pile."""
    rng = np.random.default_rng(SEED)

    def move(hand: int, top: int, match_rank: int) -> int:
        options = members(hand & ~matching(top, match_rank)) or members(hand) or [FLIP]
        return options[rng.integers(len(options))]

    def moves(states: np.ndarray) -> np.ndarray:
        columns = states["hands"][:, PERSON], states["top"], states["match_rank"]
        return np.array(list(map(move, *(column.tolist() for column in columns))))

    return moves


PLAYERS = {"Follows the Coach": follower, "Never flips unless it must": waiter}


class Games(NamedTuple):
    """Finished games. Each field has the shape `(cpus, games)`."""

    states: np.ndarray
    longest_waits: np.ndarray


def play(table: ButaRules, player: Player, cpus: Sequence[Agent], games: int) -> Games:
    """Play `games` against each CPU, which takes all the other seats.

    Each step is that of `LiveGame`, for a whole batch. A test holds the two to the same moves.
    """
    engine = Engine(BUTA, table, len(cpus) * games)
    states, rows, rewards = engine.states, engine.all_rows(), engine.zero_rewards()
    states["people"] = 1 << PERSON
    engine.start(rows, SEED + rows)
    seats = np.repeat(rows[:, None] // games, table.players, axis=1)
    seats[:, PERSON] = CALLER
    lineup, patience = Lineup(BUTA, cpus, seats), Patience(states)
    waits, longest_waits = np.zeros_like(rows), np.zeros_like(rows)
    while len(rows):
        lineup.choose(states, rows)
        patience.overrule(lineup, states, rows)
        own = rows[states["mover"][rows] == PERSON]
        if len(own):
            states["moves"][own, PERSON] = player(states[own])
        flips = states["moves"][rows, states["mover"][rows]] == FLIP
        waits[rows] = np.where(flips, 0, waits[rows] + 1)
        longest_waits = np.maximum(longest_waits, waits)
        rows = engine.advance(rows, 0, rewards)
    return Games(states.reshape(-1, games), longest_waits.reshape(-1, games))


def table_row(name: str, players: int, games: int) -> list[object]:
    table = ButaRules.parse({"players": players})
    cpus = [load_agent(cpu_name(level), "buta") for level in LEVELS.values()]
    played = play(table, PLAYERS[name](table), cpus, games)
    stalled = f"{(played.longest_waits >= STALL_TURNS).sum()} of {played.longest_waits.size}"
    nine_in_ten = np.quantile(played.states["clock"], 0.9, axis=1, method="higher")
    return [name, players, stalled, played.longest_waits.max(), *(f"{n:,}" for n in nine_in_ten)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=GAMES, help="for each level and table")
    games = parser.parse_args().games
    with ProcessPoolExecutor(2) as pool:
        jobs = [pool.submit(table_row, *cell, games) for cell in product(PLAYERS, TABLE_SIZES)]
        rows = [job.result() for job in jobs]
    levels = (f"Level {number}" for number in range(1, len(LEVELS) + 1))
    table = markdown_table(["The player", "Seats", "Stalled", "Longest wait", *levels], rows)
    text = (
        f"{table}\n\nUnder each level stands the number of turns within which nine in ten of "
        f"{games} games ended."
    )
    print(text)
    rewrite_section(PAGE, "stalls", text)


if __name__ == "__main__":
    main()
