"""Measures a simulated person against each level of Pig, and rewrites docs/playing.md.

Run `python -m benchmarks.levels`. With `--candidates` it prints the same figures for other possible
levels, on other deals, which is how the levels are chosen.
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
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import LOOK, TOUCH, WAIT
from pigpen.play.levels import Level
from pigpen.play.pig.levels import LEVELS, pig_level
from pigpen.play.web.pig import with_person

PAGE = Path(__file__).parents[1] / "docs" / "playing.md"
PIG = get_game("pig")
GAMES, CHOOSING_GAMES = 4000, 1000
CHOOSING_SEED, REPORTING_SEED = 0, 1_000_000
PLAYERS_SEAT = 0b1  # Seat 0, as a bit mask.
# The page's tick at its usual speed. A browser test holds the page to this figure.
TICK_MS = 950
# Reaction times are log-normal, and 19 of 20 lie between 0.55 and 1.8 seconds.
MEDIAN_REACTION_MS, REACTION_SPREAD = 1000, 0.3
CANDIDATES = [
    pig_level("greedy", 0.3, 0.15, 0.5),
    pig_level("greedy", 0.1, 0.05, 0.5),
    pig_level("dreamer", 0.3, 0.15, 0.6),
    pig_level("dreamer", 0.2, 0.1, 0.5),
    pig_level("balanced", 0.5, 0.25, 0.7),
    pig_level("balanced", 0.7, 0.5, 0.7),
    pig_level("balanced", 0.8, 0.6, 0.7),
    pig_level("champion", 0.95, 0.8, 0.9),
]
TABLES = [
    *(PigRules.parse({"players": players, "pace": "free"}) for players in (3, 4, 6, 9, 13)),
    *(PigRules.parse({"players": players, "pace": "together"}) for players in (4, 9)),
]


class Reactions:
    """Holds back the moves of seat 0 in Pig, as a person's are held back in the browser.

    The page shows a tick's result, and plays what the person has pressed when the next tick ends,
    or as soon after as the move is possible. The person takes one reaction time to choose each move
    with the cards, and one to touch after seeing a paw or four of a kind.
    """

    def __init__(self, games: int, rng: np.random.Generator) -> None:
        self._rng = rng
        # For each game, the tick of the deal by whose end the person has pressed a card, or the
        # nose. The second is infinite until there is a reason to touch.
        self._card_pressed = np.zeros(games)
        self._nose_pressed = np.zeros(games)

    def delay(self, states: np.ndarray) -> None:
        """Replace each move of seat 0 that has not been pressed yet by `WAIT`."""
        moves, tick = states["moves"][:, 0], states["tick"]
        shape = (2, len(tick))
        reactions_ms = self._rng.lognormal(np.log(MEDIAN_REACTION_MS), REACTION_SPREAD, shape)
        card_due, nose_due = tick + reactions_ms // TICK_MS

        new_deal = tick == 0
        self._card_pressed[new_deal] = card_due[new_deal]
        self._nose_pressed[new_deal] = np.inf
        touching = moves == TOUCH
        just_spotted = touching & np.isinf(self._nose_pressed)
        self._nose_pressed[just_spotted] = nose_due[just_spotted]

        pressed = np.where(touching, self._nose_pressed, self._card_pressed)
        played = (moves != LOOK) & (tick >= pressed)
        # The person starts on the next move once this one has been shown, a tick later.
        self._card_pressed[played] = card_due[played] + 1
        moves[~played] = WAIT


def play(table: PigRules, level: Level, seed: int, games: int, *, sorts: bool = True) -> Engine:
    """Play until the person in seat 0 is out or has won. One who does not sort passes at random."""
    engine = Engine(PIG, with_person(table.changed(level["rules"]), 0), games)
    engine.states["people"] = PLAYERS_SEAT
    rows, rewards = engine.all_rows(), engine.zero_rewards()
    engine.start(rows, seed + rows)
    agents = [load_agent(name, PIG.name) for name in ("greedy", level["cpu"])]
    agent_by_seat = [0 if seat == 0 else 1 for seat in range(table.players)]
    lineup = Lineup(PIG, agents, np.tile(agent_by_seat, (games, 1)))
    reactions = Reactions(games, np.random.default_rng(seed))
    moves = engine.states["moves"][:, 0]
    while len(rows):
        lineup.choose(engine.states, rows)
        reactions.delay(engine.states)
        if not sorts:
            # The moves below `LOOK` pass a chosen rank, and a look passes a random card.
            moves[moves < LOOK] = LOOK
        rows = engine.advance(rows, 0, rewards)
        still_in = (engine.states["playing"][rows] & PLAYERS_SEAT) != 0
        rows = rows[still_in]  # A player who is out has lost, so the rest need not be played.
    return engine


def win_shares(table: PigRules, level: Level, seed: int, games: int) -> np.ndarray:
    """The person's share of the win in each game."""
    return play(table, level, seed, games).win_shares()[:, 0]


def deal_seconds(table: PigRules, level: Level, seed: int, games: int) -> np.ndarray:
    """How long each first deal lasts, when the person passes at random."""
    deals = play(table.changed({"episode": "deal"}), level, seed, games, sorts=False)
    return deals.states["last_length"] * TICK_MS / 1000


def cpu_touched_first(table: PigRules, level: Level, seed: int, games: int) -> np.ndarray:
    """For each first deal, whether a CPU's paw showed before that of a person who sorts."""
    deals = play(table.changed({"episode": "deal"}), level, seed, games)
    return (deals.states["last_touched_first"] & PLAYERS_SEAT) == 0


def wins_table(levels: Mapping[str, Level], seed: int, games: int) -> str:
    """The person's win rate at each of `TABLES`, with a column for each level."""
    rows = [
        [
            label(table),
            f"{table.fair_share:.1%}",
            *(with_margin(win_shares(table, level, seed, games)) for level in levels.values()),
        ]
        for table in TABLES
    ]
    return markdown_table(["Table", "Fair share", *levels], rows)


def deals_table(level: Level, seed: int, games: int) -> str:
    """How lively the first deal is at each of `TABLES`."""
    rows = []
    for table in TABLES:
        median, nine_in_ten = np.quantile(deal_seconds(table, level, seed, games), [0.5, 0.9])
        paw_first = with_margin(cpu_touched_first(table, level, seed, games).astype(float))
        rows.append([label(table), f"{median:.0f} s", f"{nine_in_ten:.0f} s", paw_first])
    titles = ["Table", "Median deal", "Nine in ten end within", "A CPU's paw is first"]
    return markdown_table(titles, rows)


def label(table: PigRules) -> str:
    return f"{table.players} players" + (", passing together" if table.pace == "together" else "")


def with_margin(shares: np.ndarray) -> str:
    return f"{shares.mean():.1%} ± {100 * margin(shares.mean(), mean_interval(shares)):.1f}"


def described(level: Level) -> str:
    return ", ".join([f"`{level['cpu']}`", *(f"{value:g}" for value in level["rules"].values())])


def compare_candidates() -> None:
    for level in CANDIDATES:
        print(wins_table({described(level): level}, CHOOSING_SEED, CHOOSING_GAMES), end="\n\n")
        print(deals_table(level, CHOOSING_SEED, CHOOSING_GAMES), end="\n\n", flush=True)


def publish() -> None:
    levels = {f"{name.title()}: {described(level)}": level for name, level in LEVELS.items()}
    sections = {
        "pig-levels": wins_table(levels, REPORTING_SEED, GAMES),
        "pig-easy": deals_table(LEVELS["easy"], REPORTING_SEED, GAMES),
    }
    for section, table in sections.items():
        rewrite_section(PAGE, section, table)
        print(table, end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", action="store_true", help="compare others, and only print")
    if parser.parse_args().candidates:
        compare_candidates()
    else:
        publish()


if __name__ == "__main__":
    main()
