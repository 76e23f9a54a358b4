"""The part `solver` of the registration of Pig."""

from typing import Any, cast

from pigpen.agents.loader import load_agent
from pigpen.agents.pig.plans import Problem
from pigpen.agents.pig.policies import BY_NAME
from pigpen.agents.tables import choose_table, is_untrained
from pigpen.agents.trust import trusting
from pigpen.arena.isolation import isolated
from pigpen.arena.matchup import require_fit
from pigpen.arena.pig.own_deals import play_deals
from pigpen.arena.pig.plan_result import PlanResult
from pigpen.arena.pig.report import show_solution
from pigpen.arena.results import Result, heading
from pigpen.core.errors import InputError, brief, whole_number
from pigpen.core.files import PathLike
from pigpen.core.progress import Progress
from pigpen.envs.pig.spec import PIG
from pigpen.games.chance import checked_seed
from pigpen.games.pig.options import PigRules
from pigpen.solver.pig import bound, search
from pigpen.solver.pig.limits import why_no_plan
from pigpen.solver.pig.model import Model
from pigpen.solver.pig.plan import Values, losses_of, values_of

__all__ = ["show_solution", "solve"]

_DEFAULT_DEALS, _MOST_DEALS = 5000, 10_000_000


def solve(
    *,
    agent: Any,
    vs: Any,
    games: int | None,
    seed: int | None,
    keep: PathLike | None,
    trust: bool,
    progress: bool,
    **rules: Any,
) -> PlanResult:
    """`pigpen.solve` describes the arguments."""
    if keep is not None:
        raise InputError("a plan for Pig is found within a minute and is not kept; leave out keep")
    if agent is None and games is not None:
        raise InputError("games describes an agent's deals, so name the agent too")
    deals = whole_number("games", _DEFAULT_DEALS if games is None else games, 2, _MOST_DEALS)
    cpu, seed = _simple_cpu(vs), checked_seed(seed)
    with trusting(trust):
        agents = [] if agent is None else [load_agent(agent, PIG.name)]
    table = choose_table(PIG, agents, rules, possible=lambda one: why_no_plan(one) is None)
    assert isinstance(table, PigRules)
    if problem := why_no_plan(table):
        raise InputError(problem)
    require_fit(agents, table)

    model = Problem.at(table, cpu).model()
    figures, values = _plan(model, table, progress)
    result = heading("solve", PIG) | {"table": table.options(), "vs": cpu}
    result |= {"untrained": [one.name for one in agents if is_untrained(one, table)], **figures}
    for player in agents:
        with isolated([agent], seed), Progress("deals", deals, shown=progress) as bar:
            played = play_deals(player, cpu, table, (model, values), deals, seed, bar)
        result |= {"agent": player.name, "model_hash": player.model_hash, "seed": seed}
        result |= played.figures()
    return cast(PlanResult, result)


def _simple_cpu(vs: Any) -> str:
    name = PIG.default_opponent if vs is None else vs
    if not isinstance(name, str) or name.lower() not in BY_NAME:
        raise InputError(
            f"a plan for Pig is made against a simple CPU, so vs must be the name of one "
            f"({', '.join(BY_NAME)}), not {brief(vs)}"
        )
    return name.lower()


def _plan(model: Model, table: PigRules, progress: bool) -> tuple[Result, Values]:
    """The keys of the result that describe the plan, and the plan's values."""
    with Progress("rounds of the search", len(search.ROUNDS), shown=progress) as bar:
        plan = search.find_plan(model, bar.advance)
    values = values_of(model, plan)
    figures = {
        "hidden_states": sum(situation.size for situation in model),
        "nodes": sum(len(nodes.actions) for nodes in plan),
        **losses_of(model, plan)._asdict(),
    }
    if table.players == bound.PLAYERS:
        with Progress("passes of the bound", bound.PASSES, shown=progress) as bar:
            figures["least_loss_rate"] = bound.least_loss_rate(model, values, bar.advance)
    return figures, values
