"""Measure the plans for Pig and the learners below them, and rewrite their tables in the manual."""

import argparse
import io
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

import pigpen
from pigpen.agents.pig.plans import SHIPPED_PLANS, Problem, model_and_values
from pigpen.arena.pig.exact_suite import MATCHUPS, ExactSuite
from pigpen.arena.pig.own_deals import OwnDeals, play_deals
from pigpen.arena.stats.intervals import margin
from pigpen.core.files import write_atomically
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.core.progress import Progress
from pigpen.envs.batch.engine import Engine
from pigpen.envs.batch.lineup import Lineup
from pigpen.envs.pig.spec import PIG
from pigpen.games.pig.options import PigRules
from pigpen.games.pig.state import HELD, LOOK, TOUCH
from pigpen.solver.pig.plan import value_at_start, values_of
from pigpen.solver.pig.search import find_plan

DOCS = Path(__file__).parents[1] / "docs"
PAGE = DOCS / "pig-solver.md"
SUITE = ExactSuite()
TABLES = {title: (PigRules.parse(rules), cpu) for title, (rules, cpu) in MATCHUPS.items()}
SHARP = "3, `balanced`, sharp"
RECIPE, SEEDS = "pig-memory", (0, 1, 2)
LEARNERS: dict[str, dict[str, Any]] = {
    'No memory: `"table"`': {"network.kind": "mlp", "memory": "table"},
    '`"seen"`': {"network.kind": "mlp"},
    '`"seen"` and a GRU': {},
}
SIMPLE_CPUS = ("greedy", "balanced", "watcher")
SCANNED_CHANCES = [(0.5, 0.25), (1, 0.25), (1, 0), (0.5, 0), (0.25, 0.05), (0, 0)]
SCANNED_GAMES = 60_000
HABIT_DEALS = 20_000
SHAPES = {(1, 1): "No pair", (2, 1): "A pair", (2, 2): "Two pairs", (3, 1): "Three of a kind"}
TICKS = {"Tick 0": range(1), "1": range(1, 2), "2": range(2, 3), "3 on": range(3, 200)}


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        "ship": ship_plans,
        "plans": measure_plans,
        "noise": measure_noise,
        "learners": measure_learners,
        "chances": scan_chances,
        "habits": measure_habits,
    }
    parser = argparse.ArgumentParser("python -m benchmarks.pig_ceiling", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    names = parser.parse_args().names
    if unknown := set(names) - set(parts):
        parser.error(f"there is no part {', '.join(unknown)}")
    for name in names or parts:
        parts[name]()


def ship_plans() -> None:
    """Make the file of shipped plans. A suite never changes, so this adds only what it lacks."""
    path = Path(str(SHIPPED_PLANS))
    arrays = dict(np.load(path)) if path.exists() else {}
    problems = [Problem.at(table, cpu) for table, cpu in TABLES.values()]
    missing = [one for one in problems if one.stored_name(0, "actions") not in arrays]
    for problem in missing:
        for situation, nodes in enumerate(find_plan(problem.model())):
            for field, array in nodes._asdict().items():
                arrays[problem.stored_name(situation, field)] = array.astype(np.int16)
    if missing:
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)
        write_atomically(path, file.getvalue())


def measure_plans() -> None:
    rows = []
    for title, (table, cpu) in TABLES.items():
        began = time.process_time()
        result = pigpen.solve(game="pig", vs=cpu, **table.options())
        seconds, least = time.process_time() - began, result.get("least_loss_rate")
        bound = "–" if least is None else f"{np.floor(least * 1e5) / 1e5:.3%}"
        loss_rate = f"**{result['loss_rate']:.3%}**"
        rows.append([title, f"{1 / table.players:.1%}", loss_rate, bound, f"{seconds:.0f}"])
    titles = ["Players, opponent", "Fair share", "The plan loses", "Nobody loses less", "Seconds"]
    rewrite_section(PAGE, "plans", markdown_table(titles, rows))


def measure_noise() -> None:
    rows = []
    for agent in ("champion", "balanced", "random"):
        played = [_suite_deals(agent, title) for title in TABLES]
        rows.append(
            [f"`{agent}`", *(f"{one.lost.var() / one.regrets.var():.1f}" for one in played)]
        )
    rewrite_section(PAGE, "noise", markdown_table(["Agent", *TABLES], rows))


def measure_learners() -> None:
    from pigpen.train import train  # Only this part needs torch.

    table, cpu = TABLES[SHARP]
    planned = value_at_start(*model_and_values(Problem.at(table, cpu)))

    def row(title: str, agents: list[Any], seconds: str) -> list[str]:
        results = [_suite_deals(agent, SHARP).figures() for agent in agents]
        regrets = [result["regret_per_deal"] for result in results]
        widest = max(margin(one["regret_per_deal"], one["regret_per_deal_ci"]) for one in results)
        each = ", ".join(f"{100 * regret:z.2f}" for regret in regrets)
        loses = f"**{planned + statistics.median(regrets):.1%}**"
        print(title, loses, each, seconds, flush=True)
        return [title, seconds, loses, f"{each} (±{100 * widest:.2f})"]

    rows = [row("`watcher`, the best simple CPU", ["watcher"], "–")]
    for title, changes in LEARNERS.items():
        with tempfile.TemporaryDirectory() as folder:
            began = time.process_time()
            runs = [train(RECIPE, Path(folder, str(n)), n, changes=changes, games=2) for n in SEEDS]
            rows.append(row(title, runs, f"{(time.process_time() - began) / len(SEEDS):.0f}"))
    rows.append(row("The plan", [f"planner:against={cpu}"], "–"))
    titles = ["Agent", "Seconds a run", "Loses", "Regret of each seed, points"]
    rewrite_section(PAGE, "learners", markdown_table(titles, rows))


def _suite_deals(agent: Any, title: str) -> OwnDeals:
    (table, cpu), seed = TABLES[title], SUITE.pairings[list(TABLES).index(title)].seed
    solution, silent = model_and_values(Problem.at(table, cpu)), Progress("deals", shown=False)
    player = pigpen.load_agent(agent, "pig")
    return play_deals(player, cpu, table, solution, SUITE.deals, seed, silent)


def scan_chances() -> None:
    """How much less the plan loses than the best simple CPU, with three players."""
    rows = []
    for looking, busy in SCANNED_CHANCES:
        rules: dict[str, Any] = {"players": 3, "notice_looking": looking, "notice_busy": busy}
        gains = []
        for cpu in SIMPLE_CPUS:
            model = Problem.at(PigRules.parse(rules), cpu).model()
            planned = value_at_start(model, values_of(model, find_plan(model)))
            wins = max(
                pigpen.evaluate(one, "pig", cpu, SCANNED_GAMES, episode="deal", **rules)["win_rate"]
                for one in SIMPLE_CPUS
            )
            gains.append(f"{100 * (1 - wins - planned):.1f}")
        rows.append([looking, busy, *gains])
    titles = ["`notice_looking`", "`notice_busy`", *(f"Against `{cpu}`" for cpu in SIMPLE_CPUS)]
    rewrite_section(PAGE, "chances", markdown_table(titles, rows))


def measure_habits() -> None:
    """How the plan and the champion spend their ticks, with four players against `balanced`."""
    plan, champion = (_habits(agent) for agent in ("planner:against=balanced", "champion"))

    def both(habit: str, shape: tuple[int, int], ticks: range) -> str:
        shares = []
        for counts in (plan, champion):
            turns = sum(counts["turns", shape, tick] for tick in ticks)
            shares.append(f"{sum(counts[habit, shape, tick] for tick in ticks) / turns:.0%}")
        return " / ".join(shares)

    habits = {"looks": "Looks", "breaks": "Breaks up its pair"}
    rows = [
        [habits[habit], hand, *(both(habit, shape, ticks) for ticks in TICKS.values())]
        for habit, (shape, hand) in product(habits, SHAPES.items())
        if habit == "looks" or shape == (2, 1)
    ]
    table = markdown_table(["The plan / the champion", "Hand", *TICKS], rows)
    rewrite_section(DOCS / "strategy.md", "plan", table)


def _habits(agent: str) -> Counter[tuple[str, tuple[int, int], int]]:
    """Seat 0's turns in which it may not touch, by habit, its two largest sets, and the tick."""
    agents = [pigpen.load_agent(name, "pig") for name in (agent, "balanced")]
    lineup = Lineup(PIG, agents, np.tile([0, 1, 1, 1], (HABIT_DEALS, 1)))
    engine = Engine(PIG, PigRules(episode="deal"), HABIT_DEALS)
    running = engine.all_rows()
    engine.reset(running, 0, None)
    lineup.begin(running)
    counts: Counter[tuple[str, tuple[int, int], int]] = Counter()
    while len(running):
        lineup.choose(engine.states, running)
        states = engine.states[running]
        has_choice = ((states["options"][:, 0] >> TOUCH) | states["touched"]) & 1 == 0
        for state in states[has_choice]:
            hand, move = state["tallies"][0, HELD : HELD + 4].tolist(), int(state["moves"][0])
            largest, second, *_ = sorted(hand, reverse=True)
            where = (largest, second), int(state["tick"])
            counts["turns", *where] += 1
            counts["looks", *where] += move == LOOK
            counts["breaks", *where] += move != LOOK and hand[move] > 1
        running = engine.advance(running, 0, engine.zero_rewards())
    return counts


if __name__ == "__main__":
    main()
