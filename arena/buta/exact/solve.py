"""`pigpen.solve`, and what `pigpen solve` prints."""

import logging
from typing import Any

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.buta.perfect import Perfect
from pigpen.agents.loader import load_agent
from pigpen.agents.tables import choose_table, is_untrained
from pigpen.agents.trust import trusting
from pigpen.arena.buta.exact.own_games import DEFAULT_GAMES, OwnGames, checked_games
from pigpen.arena.results import distinct_names, heading
from pigpen.core.errors import AgentError, InputError
from pigpen.core.files import PathLike
from pigpen.core.progress import Progress
from pigpen.envs.buta.spec import BUTA
from pigpen.games.buta.options import ButaRules
from pigpen.games.chance import checked_seed
from pigpen.solver.buta import general
from pigpen.solver.buta.best_response import best_response
from pigpen.solver.buta.graph import Graph
from pigpen.solver.buta.limits import SUIT_COUNT_RULES, only_suits_count, why_no_general_solution
from pigpen.solver.buta.suit_count.folder import SolutionFolder, stored_rules
from pigpen.solver.buta.suit_count.layers import check_memory
from pigpen.solver.buta.suit_count.layout import LayerLayout, rounding_error
from pigpen.solver.buta.suit_count.lookup import opening_value, solve_in_passing

_USUAL = {"players": 2, "suits": 3, "ranks": 3}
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
) -> dict[str, Any]:
    """Solve two-player Buta no Shippo, and return what `pigpen solve --json` prints.

    The table is the agent's own if that can be solved, and otherwise has 3 suits by 3 ranks;
    `rules` change it. `keep` is a folder in which to store the solution; one that holds a solution
    needs no rules. With an `agent`, the result has its win rate and regret in `games` games
    against `vs` or itself, and on a small deck its exploitability.
    """
    limit = {"max_turns": rules.pop("max_turns")} if "max_turns" in rules else {}
    if agent is None and limit:
        raise InputError("the solver has no max_turns: it scores endless play as a draw")
    if agent is None and (vs is not None or games is not None):
        raise InputError("vs and games describe an agent's games, so name the agent too")
    given = [one for one in (agent, vs) if one is not None]
    with trusting(trust):
        agents = [load_agent(one, BUTA.name) for one in given]
    player, opponent, *_ = *agents, None, None
    table, seed = _table(agents, rules, keep), checked_seed(seed)
    limited = table.changed(limit)
    games = checked_games(DEFAULT_GAMES if games is None else games, limited)
    is_small = why_no_general_solution(table) is None

    folder = None if keep is None else SolutionFolder(keep, table)
    if folder:
        folder.complete(progress=progress)
        for one in agents:
            if isinstance(one, Perfect) and one.kept is None:
                one.kept = folder
    elif not is_small:
        check_memory(LayerLayout(table))  # A refusal should not have to wait for the games.
    played = None if player is None else OwnGames(limited, player, opponent, games, seed)
    states = np.zeros(0, BUTA.state) if played is None else played.states

    if is_small:
        result, values = _solve_small(table, player, states, progress)
    else:
        result, values = _solve_large(table, folder, states, progress)
    names = distinct_names(given, [one.name for one in agents])
    if played:
        result |= {"agent": names[0], "vs": names[-1]} | played.result(values)
    untrained = {name: is_untrained(one, table) for name, one in zip(names, agents, strict=True)}
    about = {"table": table.options(), "untrained": list(filter(untrained.get, untrained))}
    return heading("solve", BUTA) | about | result


def _table(agents: list[Agent], rules: dict[str, Any], keep: PathLike | None) -> ButaRules:
    def why_not(table: ButaRules) -> str | None:
        if only_suits_count(table):
            return None
        problem = None if keep is None else f"a solution can be kept only with {SUIT_COUNT_RULES}"
        return why_no_general_solution(table) or problem

    stored = None if keep is None or rules else stored_rules(keep)
    table = stored or choose_table(
        BUTA, agents, rules, usual=_USUAL, possible=lambda one: not why_not(one)
    )
    assert isinstance(table, ButaRules)
    if problem := why_not(table):
        raise InputError(problem)
    return table


def _solve_small(
    table: ButaRules, agent: Agent | None, states: np.ndarray, progress: bool
) -> tuple[dict[str, Any], np.ndarray]:
    """By the general solver, which alone gives fractions and best responses."""
    size = Graph(table).size
    with Progress("positions", size * (2 if agent else 1), shown=progress) as bar:
        exploitation = _exploit(table, agent, bar) if agent else {}
        solution = general.solve(table, bar.advance)
    result = _value(size, float(solution.value), 0.0) | {"value_fraction": str(solution.value)}
    return result | exploitation, solution.move_values(states)


def _solve_large(
    table: ButaRules, folder: SolutionFolder | None, states: np.ndarray, progress: bool
) -> tuple[dict[str, Any], np.ndarray]:
    layout = LayerLayout(table)
    if folder:
        value, values = opening_value(folder.layers[-1]), folder.move_values(states)
    else:
        with Progress("positions", layout.positions, shown=progress) as bar:
            value, values = solve_in_passing(layout, states, bar.advance)
    return _value(layout.positions, value, rounding_error(table.deck_size)), values


def _exploit(table: ButaRules, agent: Agent, progress: Progress) -> dict[str, Any]:
    try:
        response = best_response(table, agent, progress.advance)
    except InputError as error:
        if isinstance(error, AgentError) or not only_suits_count(table):
            raise
        logging.getLogger("pigpen").info(f"The exploitability is left out: {error}.")
        return {}
    rate = (response.first + response.second) / 2
    return {
        "best_response": _by_seat(response.first, response.second),
        "best_response_win_rate": round(rate, _DIGITS),
        "exploitability": max(0.0, round(rate - 0.5, _DIGITS)),
    }


def _value(positions: int, value: float, error: float) -> dict[str, Any]:
    return {"positions": positions, "value": _by_seat(value, 1 - value), "rounding_error": error}


def _by_seat(first: float, second: float) -> dict[str, float]:
    return {"first": round(first, _DIGITS), "second": round(second, _DIGITS)}
