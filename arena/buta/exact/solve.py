"""The value of a table of Buta no Shippo, and an agent's distance from perfect play."""

import logging
from typing import Any, NamedTuple, cast

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.buta.perfect import Perfect
from pigpen.agents.loader import load_agent
from pigpen.agents.tables import choose_table, is_untrained
from pigpen.agents.trust import trusting
from pigpen.arena.buta.exact.exploitability import USUAL_TABLE, why_not_against
from pigpen.arena.buta.exact.own_games import DEFAULT_GAMES, OwnGames, checked_games
from pigpen.arena.buta.exact.solve_result import SolveResult, WinRates
from pigpen.arena.exploitability import exploitability
from pigpen.arena.results import distinct_names, heading
from pigpen.core.errors import AgentError, InputError
from pigpen.core.files import PathLike
from pigpen.core.progress import Progress
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import ButaRules
from pigpen.games.chance import checked_seed
from pigpen.solver.buta import general
from pigpen.solver.buta.limits import (
    SUIT_COUNT_RULES,
    general_positions,
    only_suits_count,
    why_no_general_solution,
    why_unknown_options,
)
from pigpen.solver.buta.suit_count.folder import SolutionFolder, stored_rules
from pigpen.solver.buta.suit_count.layers import check_memory
from pigpen.solver.buta.suit_count.layout import LayerLayout, rounding_error
from pigpen.solver.buta.suit_count.lookup import opening_value, solve_in_passing

_DIGITS = 6


def solve(
    *,
    agent: Any = None,
    vs: Any = None,
    games: int | None = None,
    seed: int | None = 0,
    keep: PathLike | None = None,
    trust: bool = False,
    progress: bool = False,
    **rules: Any,
) -> SolveResult:
    """Solve a two-player table, and measure an agent there. `pigpen.solve` has the arguments."""
    turn_limit = {"max_turns": rules.pop("max_turns")} if "max_turns" in rules else {}
    if agent is None and turn_limit:
        raise InputError("the solver has no max_turns: it scores endless play as a draw")
    if agent is None and (vs is not None or games is not None):
        raise InputError("vs and games describe an agent's games, so name the agent too")
    given = [one for one in (agent, vs) if one is not None]
    with trusting(trust):
        agents = [load_agent(one, BUTA.name) for one in given]
    player = None if agent is None else agents[0]
    opponent = None if vs is None else agents[1]
    table, seed = _choose_table(agents, rules, keep), checked_seed(seed)
    played_table = table.changed(turn_limit)
    games = checked_games(DEFAULT_GAMES if games is None else games, played_table)
    is_small = why_no_general_solution(table) is None

    folder = None
    if keep is not None:
        folder = _complete_folder(keep, table, agents, progress)
    elif not is_small:
        check_memory(LayerLayout(table))  # A refusal should not have to wait for the games.

    # The games come first, because a large solution is not kept, and is read as it is worked out.
    played = None if player is None else OwnGames(played_table, player, opponent, games, seed)
    states = np.zeros(0, BUTA.state) if played is None else played.states
    if is_small:
        solved = _solve_small(table, player, states, progress)
    else:
        solved = _solve_large(table, folder, states, progress)

    names = distinct_names(given, [one.name for one in agents])
    untrained = [name for name, one in zip(names, agents, strict=True) if is_untrained(one, table)]
    result = {
        **heading("solve", BUTA),
        "table": table.options(),
        "untrained": list(dict.fromkeys(untrained)),
        **solved.figures,
    }
    if played:
        result |= {"agent": names[0], "model_hash": agents[0].model_hash}
        result |= {"vs": names[-1], "vs_model_hash": agents[-1].model_hash}
        result |= played.result(solved.move_values)
    return cast(SolveResult, result)


class _Solved(NamedTuple):
    figures: dict[str, Any]  # the keys of the result that come from the solver
    move_values: np.ndarray  # for the positions that were asked about


def _choose_table(agents: list[Agent], rules: dict[str, Any], keep: PathLike | None) -> ButaRules:
    """The table of the solution in `keep`, or else that of the agents with `rules` changed."""

    def why_not(table: ButaRules) -> str | None:
        if problem := why_unknown_options(table):
            return problem
        if only_suits_count(table):
            return None
        if problem := why_no_general_solution(table):
            return problem
        return None if keep is None else f"a solution can be kept only with {SUIT_COUNT_RULES}"

    stored = None if keep is None or rules else stored_rules(keep)
    table = stored or choose_table(
        BUTA, agents, rules, usual=USUAL_TABLE, possible=lambda one: why_not(one) is None
    )
    assert isinstance(table, ButaRules)
    if table.players > 2:
        raise InputError(
            f"exact solving is for 2 players, not {table.players}; pigpen.exploitability measures "
            "an agent with up to 4"
        )
    if problem := why_not(table):
        raise InputError(problem)
    return table


def _complete_folder(
    keep: PathLike, table: ButaRules, agents: list[Agent], progress: bool
) -> SolutionFolder:
    """Solve what `keep` lacks, and let any `perfect` among the agents play from it."""
    folder = SolutionFolder(keep, table)
    folder.complete(progress=progress)
    for agent in agents:
        if isinstance(agent, Perfect) and agent.kept is None:
            agent.kept = folder
    return folder


def _solve_small(
    table: ButaRules, agent: Agent | None, states: np.ndarray, progress: bool
) -> _Solved:
    """Use the general solver, which alone gives fractions. Its tables have best responses too."""
    response = _best_response(table, agent, progress) if agent else {}
    size = general_positions(table.deck_size)
    with Progress("positions", size, shown=progress) as bar:
        solution = general.solve(table, bar.advance)
    figures = _value_figures(size, float(solution.value), rounding=0.0)
    figures["value_fraction"] = str(solution.value)
    return _Solved(figures | response, solution.move_values(states))


def _solve_large(
    table: ButaRules, folder: SolutionFolder | None, states: np.ndarray, progress: bool
) -> _Solved:
    """Use the suit-count solver, or its kept solution."""
    layout = LayerLayout(table)
    if folder:
        value, move_values = opening_value(folder.layers[-1]), folder.move_values(states)
    else:
        with Progress("positions", layout.positions, shown=progress) as bar:
            value, move_values = solve_in_passing(layout, states, bar.advance)
    figures = _value_figures(layout.positions, value, rounding_error(table.deck_size))
    return _Solved(figures, move_values)


def _best_response(table: ButaRules, agent: Agent, progress: bool) -> dict[str, Any]:
    try:
        result = exploitability(agent, BUTA.name, progress=progress, **table.options())
    except InputError as error:
        # An agent that has no best response still gets its regret, if it is one that remembers
        # or the table is a suit-count one.
        keeps_regret = why_not_against(agent) or only_suits_count(table)
        if isinstance(error, AgentError) or not keeps_regret:
            raise
        logging.getLogger("pigpen").info(f"The exploitability is left out: {error}.")
        return {}
    return {
        "best_response": _win_rates(*result["best_response_by_seat"]),
        "best_response_win_rate": result["best_response_win_rate"],
        "exploitability": result["exploitability"],
    }


def _value_figures(positions: int, opener_share: float, rounding: float) -> dict[str, Any]:
    value = _win_rates(opener_share, 1 - opener_share)
    return {"positions": positions, "value": value, "rounding_error": rounding}


def _win_rates(first: float, second: float) -> WinRates:
    return {"first": round(first, _DIGITS), "second": round(second, _DIGITS)}
