"""Measures what it costs in Pig not to be told the opponent, and rewrites docs/pig-solver.md.

Run `python -m benchmarks.pig_unknown_opponent`. The opponent's name becomes one more thing that is
hidden from the seat, and the solver finds a plan and a bound for that larger problem.
"""

from dataclasses import fields
from pathlib import Path

import numpy as np
from scipy.sparse import block_diag, csr_array

from pigpen.agents.pig.plans import Problem, model_and_values
from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.games.pig.options import PigRules
from pigpen.solver.pig import bound
from pigpen.solver.pig.model import Link, Model, Situation
from pigpen.solver.pig.plan import value_at_start, values_of
from pigpen.solver.pig.search import find_plan

PAGE = Path(__file__).parents[1] / "docs" / "pig-solver.md"
OPPONENTS = "greedy", "balanced"


def either(models: list[Model]) -> Model:
    """The deal in which chance picks one of the models, whose hidden states stand side by side."""
    mixed = []
    for situations in zip(*models, strict=True):
        by_state = {
            field.name: np.concatenate([getattr(one, field.name) for one in situations], axis=-1)
            for field in fields(Situation)
            if field.name not in ("hand", "links")
        }
        by_state["start"] /= len(models)
        links = [
            _side_by_side(alike) for alike in zip(*(one.links for one in situations), strict=True)
        ]
        mixed.append(Situation(hand=situations[0].hand, links=links, **by_state))
    return mixed


def _side_by_side(links: tuple[Link, ...]) -> Link:
    ((passed, received, target),) = {(one.passed, one.received, one.target) for one in links}
    backward = csr_array(block_diag([one.backward for one in links]))
    return Link(passed, received, target, backward, csr_array(backward.T))


def main() -> None:
    rows = []
    for players in 3, 4:
        table = PigRules.parse({"players": players})
        solved = [model_and_values(Problem.at(table, cpu)) for cpu in OPPONENTS]
        if_told = np.mean([value_at_start(*one) for one in solved])
        model = either([model for model, _ in solved])
        values = values_of(model, find_plan(model))
        regret = 100 * (value_at_start(model, values) - if_told)
        least = "–"
        if players == bound.PLAYERS:
            least_regret = 100 * (bound.least_loss_rate(model, values) - if_told)
            least = f"{np.floor(100 * least_regret) / 100:.2f}"
        rows.append([players, f"{regret:.2f}", least])
    titles = ["Players", "Regret of the plan for both, points", "Nobody has less"]
    rewrite_section(PAGE, "unknown", markdown_table(titles, rows))


if __name__ == "__main__":
    main()
