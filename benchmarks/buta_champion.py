"""Measures the Buta no Shippo champion on fresh deals, and rewrites docs/strength.md.

Run `python -m benchmarks.buta_champion [matches] [endgames] [stalls] [exploiters]`. With
`--agent FILE` it measures that file in the champion's place, and only prints.
"""

from tempfile import TemporaryDirectory

import numpy as np

import pigpen
import pigpen.train
from benchmarks.strength import SEED, Rows, run_parts, shown, win_rate
from pigpen.arena.buta.exact.decisions import TailRange, record_games
from pigpen.arena.buta.exact.positions import shipped
from pigpen.arena.stats.intervals import Rate
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.states import observe_movers
from pigpen.train.recipes.loading import load_recipe

FORMER = "champion-v2"
MATCH_SEED = 2  # The deals of `SEED` chose the network for more than two players.
MATCHES = [
    (FORMER, {"players": 2}, 6000),
    (FORMER, {"players": 2, "match": "suit"}, 2000),
    (FORMER, {"players": 4}, 10_000),
    ("safe", {"players": 2}, 2000),
    ("safe", {"players": 4}, 4000),
]
ENDGAME, FAR_OFF = TailRange(most=6, fewest=1), 0.25
STALL_GAMES = 150
FULL_DECK = 4, 13
# The exact best response needs a small deck.
SMALL_TABLES = [{"players": 2, "suits": 3, "ranks": 3}, {"players": 3, "suits": 2, "ranks": 4}]
# A learner from scratch wins next to nothing in this many steps, so it starts as a strong policy.
EXPLOITER = {"steps": 1_500_000, "start_from": "champion-v0", "ppo.learning_rate": 1e-3}
EXPLOITER_GAMES = 1000


def matches(new: str) -> Rows:
    yield ["Against", "Table", "Games", "The champion wins"]
    for opponent, rules, games in MATCHES:
        result = pigpen.evaluate(new, "buta", opponent, games, MATCH_SEED, **rules)
        yield [f"`{opponent}`", result["table"], f"{result['games']:,}", win_rate(result)]


def endgames(new: str) -> Rows:
    """How far a network's win chance for a position, that of its best move, is from the truth."""
    positions = shipped()
    is_late = ENDGAME.holds(positions.states)
    states, values = positions.states[is_late], positions.values[is_late]
    observations, masks = observe_movers(states)
    yield ["Network", "Positions that are off by over 25 points", "Root mean square error, points"]
    for title, name in {"champion": new, FORMER: FORMER}.items():
        chances = pigpen.load_agent(name, "buta").win_chances(observations, masks)[:, :, 0]
        errors = np.abs(chances.max(axis=1) - np.nanmax(values, axis=1))
        far_off = f"{np.sum(errors > FAR_OFF)} of {len(errors):,}"
        yield [f"`{title}`", far_off, f"{100 * np.sqrt(np.mean(errors**2)):.1f}"]


def stalls(new: str) -> Rows:
    """Truncations among champions, at the usual limit of turns and not at the recipe's."""
    champion, trained = pigpen.load_agent(new, "buta"), load_recipe("buta-selfplay").tables()
    tables = [
        ButaRules.parse(table.options())
        for table in dict.fromkeys(trained)
        if (table.suits, table.ranks) == FULL_DECK
    ]
    counts = [
        record_games(table, [champion] * table.players, STALL_GAMES, SEED, seats=0).truncated
        for table in tables
    ]
    worst = Rate.of(np.arange(STALL_GAMES) < max(counts))
    yield [f"Among champions, at the {len(tables)} full-deck tables with a hand", "Truncated"]
    yield ["All tables", f"{sum(counts)} of {STALL_GAMES * len(tables):,} games"]
    yield ["The worst table", shown(worst.value, worst.interval())]


def exploiters(new: str) -> Rows:
    yield ["Opponent", "Table", "Its wins"]
    for rules in SMALL_TABLES:
        result = pigpen.exploitability(new, **rules)
        wins = 1 / rules["players"] + result["exploitability"]
        yield ["The exact best response", result["table"], f"{wins:.1%}"]
    with TemporaryDirectory() as folder:
        result = pigpen.train.exploit(
            new, "buta", out=folder, games=EXPLOITER_GAMES, seed=SEED, changes=EXPLOITER, players=2
        )
    trained = f"`champion-v0` after {result['steps']:,} steps against it"
    yield [trained, "2 players", f"{result['trials'][result['best_trained']]:.1%}"]
    strongest = result["exploiter"]
    label = f"The best of that and the built-in CPUs: `{strongest['agent']}`"
    yield [label, "2 players", win_rate(strongest)]


if __name__ == "__main__":
    run_parts("buta", __doc__, [matches, endgames, stalls, exploiters])
