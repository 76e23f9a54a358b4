"""How far the Review and the Coach can be trusted. This rewrites the figures of docs/review.md.

python -m benchmarks.review
"""

import argparse
import time
from pathlib import Path

import numpy as np

import pigpen
from benchmarks.stalls import STALL_TURNS
from pigpen.agents.agent import Agent
from pigpen.agents.exported import ExportedAgent
from pigpen.arena.buta.exact.decisions import regrets
from pigpen.arena.buta.exact.positions import RULES, shipped
from pigpen.arena.buta.review.estimates import ModelEstimates
from pigpen.arena.buta.review.judge import ERRORS, Judge, judge_for
from pigpen.arena.buta.review.ranking import close_ranking, quick_first_choices
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Match, Record
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.games.cards import FIRST_JOKER

PAGE = Path(__file__).parents[1] / "docs" / "review.md"
# Seat 0 plays as a newcomer does on Hard: a safe card whenever there is one, and else a flip.
NEWCOMER = "safe"
TABLE = ButaRules.parse({"players": 4})
SAMPLED_POSITIONS = 2000
LARGE_COST = 0.1
NEWCOMERS_GAMES, COACHED_GAMES = 40, 10
FIRST_SEED = 1000


def play(rules: ButaRules, agents: list[Agent], seed: int) -> Record:
    """One game, with `agents[seat]` in each seat."""
    match, rng = Match(BUTA, rules, seed), np.random.default_rng(seed)
    while not match.over:
        (seat,) = match.acting
        _move(match, agents[seat], rng)
    return match.record


def _move(match: Match, agent: Agent, rng: np.random.Generator) -> None:
    (seat,) = match.acting
    observation, mask = match.observe(seat, agent.memory)
    match.move(agent.choose(observation[None], mask[None], rng.random(1)).tolist())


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
    suspect = regrets(reviewed)[rows, best] > ERRORS["estimate"]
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


def on_games(agent: Agent) -> str:
    """Review games of a newcomer against three of `agent`."""
    agents = [pigpen.load_agent(NEWCOMER, "buta"), *[agent] * (TABLE.players - 1)]
    records = [play(TABLE, agents, FIRST_SEED + game) for game in range(NEWCOMERS_GAMES)]
    pigpen.review(records[0], agent)  # This compiles the kernels.
    reviews, seconds = [], []
    for record in records:
        began = time.process_time()
        reviews.append(pigpen.review(record, agent))
        seconds.append(time.process_time() - began)

    newcomers = [review["seats"][0] for review in reviews]
    lost = [seat for seat in newcomers if seat["result"] == 0]
    own_moves = _median_points([-seat["own_moves"] for seat in newcomers])
    unexplained = _median_points([abs(seat["unexplained"]) for seat in newcomers])
    return (
        f"In {len(records)} games of `{NEWCOMER}` against three champions, a review takes a median "
        f"of {np.median(seconds):.1f} seconds of processor time. The mistakes of `{NEWCOMER}` cost "
        f"a median of {own_moves} points, and {unexplained} are unexplained. The Review names a "
        f"mistake in {sum(bool(seat['habits']) for seat in lost)} of its {len(lost)} lost games."
    )


def on_following_the_coach(agent: Agent) -> str:
    """Seat 0 makes the Coach's first choices, with its full search, against copies of `agent`."""
    rows = []
    for players in range(2, 6):
        rules = ButaRules.parse({"players": players})
        records, agreed = _coached_games(judge_for(rules, agent), rules, agent)
        reviews = [pigpen.review(record, agent) for record in records]
        turns = [len(record.moves) for record in records]
        rows.append(
            [
                players,
                f"{sum(map(_has_stalled, records))} of {len(records)}",
                f"{np.median(turns):.0f}",
                max(turns),
                sum(one["seat"] == 0 for review in reviews for one in review["mistakes"]),
                _share(np.array(agreed)),
            ]
        )
    titles = ["Players", "Stalled", "Median turns", "Most turns", "Moves blamed"]
    return markdown_table([*titles, "Same choice without the long search"], rows)


def _coached_games(judge: Judge, rules: ButaRules, cpu: Agent) -> tuple[list[Record], list[bool]]:
    """The games, and for each real choice of seat 0 whether the quick look would have made it."""
    matches = [Match(BUTA, rules, FIRST_SEED + game) for game in range(COACHED_GAMES)]
    rng = np.random.default_rng(FIRST_SEED)
    agreed: list[bool] = []
    while True:
        for match in matches:
            while not match.over and 0 not in match.acting:
                _move(match, cpu, rng)
        # The games go in step, because the search is several times as fast on a batch.
        waiting = [match for match in matches if not match.over]
        if not waiting:
            return [match.record for match in matches], agreed
        states = np.concatenate([match.states for match in waiting])
        first = close_ranking(judge, states).first
        has_a_choice = states["hands"][:, 0] != 0
        agreed += (first == quick_first_choices(judge, states))[has_a_choice].tolist()
        for match, action in zip(waiting, first.tolist(), strict=True):
            match.move([action])


def _has_stalled(record: Record) -> bool:
    flips = np.flatnonzero(np.array(record.moves) == FLIP)
    turns_between_flips = np.diff([-1, *flips, len(record.moves)]) - 1
    return bool(turns_between_flips.max() >= STALL_TURNS)


def _share(hits: np.ndarray) -> str:
    return f"{hits.mean():.1%} of {len(hits):,}" if len(hits) else "none"


def _median_points(shares: list[float]) -> str:
    return f"{100 * np.median(shares):.1f}"


if __name__ == "__main__":
    sections = {"solved": on_solved_positions, "games": on_games, "coach": on_following_the_coach}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=sections, help="measure one section")
    only = parser.parse_args().only
    champion = pigpen.load_agent("champion", "buta")
    assert isinstance(champion, ExportedAgent)
    for section in [only] if only else sections:
        figures = sections[section](champion)
        rewrite_section(PAGE, section, figures)
        print(figures, end="\n\n")
