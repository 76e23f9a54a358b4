"""How far a review's estimates can be trusted, and how quick it is, for docs/review.md.

python -m benchmarks.review --games 40
"""

import argparse
import time

import numpy as np

import pigpen
from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent
from pigpen.arena.buta.exact.decisions import regrets
from pigpen.arena.buta.exact.positions import RULES, shipped
from pigpen.arena.buta.review.estimates import ModelEstimates
from pigpen.arena.buta.review.judge import CLEARLY_WORSE
from pigpen.arena.buta.review.result import Review
from pigpen.core.markdown import markdown_table
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Match, Record
from pigpen.games.buta.options import ButaRules
from pigpen.games.cards import FIRST_JOKER

# Seat 0 plays as a newcomer does on Hard: a safe card whenever there is one, and else a flip.
NEWCOMER = "safe"
TABLE = ButaRules.parse({"players": 4})
SAMPLED_POSITIONS = 2000
LARGE_COST = 0.1


def play(rules: ButaRules, agents: list[Agent], seed: int) -> Record:
    """One game, with `agents[seat]` in each seat."""
    match, rng = Match(BUTA, rules, seed), np.random.default_rng(seed)
    while not match.over:
        (seat,) = match.acting
        observation, mask = match.observe(seat, agents[seat].memory)
        match.move(agents[seat].choose(observation[None], mask[None], rng.random(1)).tolist())
    return match.record


def on_solved_positions(model: ExportedAgent) -> str:
    """Compare the estimates with the true values of `buta-exact-v0`."""
    solved = shipped()
    # The search's constants were chosen on the games with even numbers, so those are left out.
    unseen = solved.games % 2 == 1
    states, truth = solved.states[unseen], solved.values[unseen]
    estimates = ModelEstimates(model, RULES.players)
    alone = estimates.without_search(states)[:, :, 0]

    sample = np.random.default_rng(0).choice(len(states), SAMPLED_POSITIONS, replace=False)
    coached = estimates.close_look(states[sample])[:, :, 0]

    # This is how a review would price a best move, had it been played.
    rows, best = np.arange(len(states)), np.nanargmax(truth, axis=1)
    reviewed = estimates.first_look(states)[:, :, 0]
    suspect = regrets(reviewed)[rows, best] > CLEARLY_WORSE
    reviewed[suspect] = estimates.close_look(states[suspect])[:, :, 0]

    forced_wins = (np.bitwise_count(states["tail"]) == 1) & (np.nanmax(truth, axis=1) == 1)
    in_forced_wins = estimates.close_look(states[forced_wins])[:, :, 0]

    titles = [
        "Moves priced at 10 points or more that truly cost at least 3",
        "Moves that cost 20 points or more and are priced at 10 or more",
        "Root mean square error of a price, in points",
        f"Best moves priced at 10 points or more, of {len(states):,}",
        f"Lowest chance given to any of {forced_wins.sum()} forced wins with one card left",
    ]
    columns = [
        [
            *_price_accuracy(in_sample, truth[sample]),
            str((regrets(everywhere)[rows, best] >= LARGE_COST).sum()),
            f"{np.nanmax(in_wins, axis=1).min():.1%}",
        ]
        for in_sample, everywhere, in_wins in [
            (alone[sample], alone, alone[forced_wins]),
            (coached, reviewed, in_forced_wins),
        ]
    ]
    table = [list(row) for row in zip(titles, *columns, strict=True)]
    return markdown_table(["", "The model alone", "With the search"], table)


def _price_accuracy(estimates: np.ndarray, truth: np.ndarray) -> list[str]:
    # Cards of one suit are the same move at this table, so each suit counts once.
    counted = ~np.isnan(truth)
    by_suit = counted[:, :FIRST_JOKER].reshape(-1, 4, 13)
    counted[:, :FIRST_JOKER] &= (by_suit.cumsum(axis=2) == 1).reshape(-1, FIRST_JOKER)
    prices, costs = regrets(estimates)[counted], regrets(truth)[counted]
    return [
        _share(costs[prices >= LARGE_COST] >= 0.03),
        _share(prices[costs >= 0.2] >= LARGE_COST),
        f"{100 * np.sqrt(np.mean((prices - costs) ** 2)):.1f}",
    ]


def on_games(agent: Agent, games: int, first_seed: int) -> str:
    """Review games of a newcomer against three of `agent`."""
    agents = [pigpen.load_agent(NEWCOMER, "buta"), *[agent] * (TABLE.players - 1)]
    records = [play(TABLE, agents, first_seed + game) for game in range(games)]
    pigpen.review(records[0], agent)  # This compiles the kernels.
    reviews, seconds = [], []
    for record in records:
        began = time.process_time()
        reviews.append(pigpen.review(record, agent))
        seconds.append(time.process_time() - began)

    turns = np.median([len(record.moves) for record in records])
    newcomers = [review["seats"][0] for review in reviews]
    lost = [review for review in reviews if review["seats"][0]["result"] == 0]
    worst_costs = [_costliest_of_seat_0(review) for review in lost]
    figures = {
        f"Seconds for a review, median; the median game has {turns:.0f} turns": (
            f"{np.median(seconds):.2f}"
        ),
        "Seconds for the slowest review": f"{max(seconds):.2f}",
        f"Games lost by `{NEWCOMER}` that name a move of its own": _share(
            np.array(worst_costs) > 0
        ),
        "Points that the costliest of those moves costs, median": _median_points(worst_costs),
        "Points that its own moves cost in a game, median": _median_points(
            [-seat["own_moves"] for seat in newcomers]
        ),
        "Points that are unexplained, either way, median": _median_points(
            [abs(seat["unexplained"]) for seat in newcomers]
        ),
    }
    return markdown_table(["", "Measured"], [list(row) for row in figures.items()])


def _costliest_of_seat_0(review: Review) -> float:
    return max((one["cost"] for one in review["mistakes"] if one["seat"] == 0), default=0)


def _share(hits: np.ndarray) -> str:
    return f"{hits.mean():.1%} of {len(hits):,}" if len(hits) else "none"


def _median_points(shares: list[float]) -> str:
    return f"{100 * np.median(shares):.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--agent", default="champion")
    arguments = parser.parse_args()
    model = pigpen.load_agent(arguments.agent, "buta")
    assert isinstance(model, ExportedAgent)
    print(on_solved_positions(model), end="\n\n")
    print(on_games(model, arguments.games, arguments.seed))
