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
from pigpen.play.levels import Level, levels_of
from pigpen.play.pig.levels import pig_level
from pigpen.play.web.parts import browser_part

PAGE = Path(__file__).parents[1] / "docs" / "playing.md"
GAMES = 4000
CHOOSING_SEED, REPORTING_SEED = 0, 1_000_000
PLAYER = {"buta": "tips", "pig": "greedy"}
PLAYERS_SEAT = 0b1  # Seat 0, as a bit mask.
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


def win_shares(game: GameSpec, table: Rules, level: Level, seed: int, games: int) -> np.ndarray:
    """The player's share of the win in each game. It sits in seat 0, marked as a person."""
    engine = Engine(game, browser_part(game).with_person(table.changed(level["rules"]), 0), games)
    engine.states["people"] = PLAYERS_SEAT
    rows, rewards = engine.all_rows(), engine.zero_rewards()
    engine.start(rows, seed + rows)
    agents = [load_agent(name, game.name) for name in (PLAYER[game.name], level["cpu"])]
    agent_by_seat = [0 if seat == 0 else 1 for seat in range(table.players)]
    lineup = Lineup(game, agents, np.tile(agent_by_seat, (games, 1)))
    reactions = Reactions(games, np.random.default_rng(seed))
    while len(rows):
        lineup.choose(engine.states, rows)
        if game.name == "pig":
            reactions.delay(engine.states)
        rows = engine.advance(rows, 0, rewards)
        still_in = (engine.states["playing"][rows] & PLAYERS_SEAT) != 0
        rows = rows[still_in]  # A player who is out has lost, so the rest need not be played.
    return engine.win_shares()[:, 0]


def results(name: str, levels: Mapping[str, Level], seed: int) -> str:
    """A Markdown table of the player's win rate at each of `TABLES`, with a column a level."""
    game, rows = get_game(name), []
    for options in TABLES[name]:
        table = game.rules.parse(options)
        label = f"{table.players} players"
        if options.get("pace") == "together":
            label += ", passing together"
        cells = [with_margin(win_shares(game, table, one, seed, GAMES)) for one in levels.values()]
        rows.append([label, f"{table.fair_share:.1%}", *cells])
    return markdown_table([game.title, "Fair share", *levels], rows)


def with_margin(shares: np.ndarray) -> str:
    return f"{shares.mean():.1%} ± {100 * margin(shares.mean(), mean_interval(shares)):.1f}"


def described(level: Level) -> str:
    return ", ".join([f"`{level['cpu']}`", *(f"{value:g}" for value in level["rules"].values())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", choices=list(TABLES), help="measure only this game")
    parser.add_argument("--candidates", action="store_true", help="compare others, and only print")
    arguments = parser.parse_args()
    for name in [arguments.game] if arguments.game else TABLES:
        if arguments.candidates:
            table = results(name, {described(one): one for one in CANDIDATES[name]}, CHOOSING_SEED)
        else:
            named = levels_of(get_game(name)).items()
            levels = {f"{key.title()}: {described(one)}": one for key, one in named}
            table = results(name, levels, REPORTING_SEED)
            rewrite_section(PAGE, f"{name}-levels", table)
        print(table, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
