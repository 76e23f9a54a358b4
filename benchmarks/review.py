"""How quick a review's estimates are, and how far they can be trusted, for docs/solver.md.

python -m benchmarks.review --games 40
"""

import argparse
import time

import numpy as np

import pigpen
from pigpen.arena.buta.review.estimate import EstimatingJudge
from pigpen.arena.buta.review.game import review_by
from pigpen.arena.buta.review.playouts import Playouts
from pigpen.arena.buta.review.value_network import results
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Match, Record
from pigpen.envs.replay import replay_steps
from pigpen.games.buta.options import ButaRules

TABLES = [
    {"players": 2},
    {"players": 4},
    {"players": 5, "jokers": 2, "after_take": "again"},
    {"players": 4, "preset": "standard"},
]
SOLVED = {"players": 2, "match": "suit", "ranks": 7}
PLAYOUTS, LONGEST = 200, 600


def play(rules: ButaRules, names: list[str], seed: int) -> Record:
    match = Match(BUTA, rules.changed({"max_turns": LONGEST}), seed)
    agents = {name: pigpen.load_agent(name, "buta", seed) for name in set(names)}
    while not match.over:
        (seat,) = match.acting
        observation, mask = match.observe(seat, "perfect")
        match.move([int(agents[names[seat]].act([observation], [mask])[0])])
    return match.record


def mean(values: list[float]) -> str:
    """In points, with the margin of its 95% interval."""
    return f"{100 * np.mean(values):+.1f} ±{196 * np.std(values, ddof=1) / len(values) ** 0.5:.1f}"


def played_out(agent, record: Record, turn: int) -> np.ndarray:
    """The win chances after a turn, by plain playouts to the end."""
    state = [match.states.copy() for match in replay_steps(record)][turn]
    playouts = Playouts(agent, state.repeat(PLAYOUTS), np.arange(PLAYOUTS) + record.seed * PLAYOUTS)
    for _ in range(LONGEST):
        if playouts.states["tail"].any():
            playouts.step()
    ended = playouts.states["tail"][:, None] == 0
    return np.where(ended, results(playouts.states), record.table.fair_share)


def at_full_decks(games: int, first_seed: int, name: str) -> None:
    """Seat 0 is `tips`, and the others are the agent. Luck should have a mean of 0."""
    agent = pigpen.load_agent(name, "buta")
    for table in TABLES:
        rules = ButaRules.parse(table)
        names = ["tips"] + [name] * (rules.players - 1)
        records = [play(rules, names, first_seed + game) for game in range(games)]
        review_by(EstimatingJudge(pigpen.load_agent("safe", "buta"), rules), records[0])  # compiles
        began = time.process_time()
        judge = EstimatingJudge(agent, rules)
        fitted = time.process_time()
        reviews = [review_by(judge, record) for record in records]
        seconds = (time.process_time() - fitted) / games
        errors, rng = [], np.random.default_rng(first_seed)
        for record, review in zip(records, reviews, strict=True):
            turn = rng.integers(len(record.moves))
            shares = played_out(agent, record, turn)
            squares = (shares.mean(axis=0) - review["win_chances"][turn]) ** 2
            errors.append(squares - shares.var(axis=0, ddof=1) / PLAYOUTS)
        luck, skill = ([one["seats"][0][key] for one in reviews] for key in ("luck", "skill"))
        print(
            f"{rules.label()}: {np.mean([len(one.moves) for one in records]):.0f} turns; "
            f"fit {fitted - began:.1f} s, review {seconds:.1f} s; "
            f"RMS error {100 * max(np.mean(errors), 0) ** 0.5:.1f} points; "
            f"luck of tips {mean(luck)}, skill {mean(skill)}; "
            f"{np.mean([len(one['mistakes']) for one in reviews]):.1f} mistakes a game",
            flush=True,
        )


def against_the_solution(games: int, first_seed: int, name: str) -> None:
    """With `perfect` as the estimating agent, every difference is the method's own error."""
    rules = ButaRules.parse(SOLVED)
    for judging, players in (
        ("perfect", ["perfect"] * 2),
        ("perfect", ["tips", name]),
        (name, ["tips", name]),
    ):
        judge = EstimatingJudge(pigpen.load_agent(judging, "buta"), rules)
        reported = true = large = found = 0
        errors = []
        for game in range(games):
            record = play(rules, players, first_seed + game)
            exact, estimate = pigpen.review(record), review_by(judge, record)
            costs = {one["turn"]: one["cost"] for one in exact["mistakes"]}
            turns = {one["turn"] for one in estimate["mistakes"]}
            reported, true = reported + len(turns), true + len(turns & set(costs))
            blunders = {turn for turn, cost in costs.items() if cost >= 0.2}
            large, found = large + len(blunders), found + len(blunders & turns)
            errors.append(np.mean(np.subtract(exact["win_chances"], estimate["win_chances"]) ** 2))
        print(
            f"{' against '.join(players)}, estimated by {judging}: {true} of {reported} reported "
            f"mistakes are true; {found} of {large} mistakes of 20 points are found; "
            f"RMS error {100 * np.mean(errors) ** 0.5:.1f} points",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--agent", default="champion")
    arguments = parser.parse_args()
    against_the_solution(arguments.games, arguments.seed, arguments.agent)
    at_full_decks(arguments.games, arguments.seed, arguments.agent)
