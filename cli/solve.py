"""`pigpen solve`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pigpen.cli.options import AGENT_HELP, JsonFlag, with_rule_flags
from pigpen.core.errors import InputError

if TYPE_CHECKING:
    from pigpen.agents.agent import Agent
    from pigpen.games.buta.options import ButaRules

FORMAT = 1

_USUAL = {"players": 2, "suits": 3, "ranks": 3}
_DIGITS = 6


@with_rule_flags
def command(
    rules: dict[str, Any],
    agent: Annotated[
        str | None, typer.Option(help=f"Find this agent's exact exploitability. {AGENT_HELP}")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Solve two-player Buta no Shippo on a small deck, by default 3 suits by 3 ranks.

    The solution plays as the built-in CPU 'perfect'.
    """
    from pigpen.agents.loader import load_agent
    from pigpen.games.buta.options import ButaRules
    from pigpen.solver.limits import why_no_general_solution as why_unsolvable

    if "max_turns" in rules:
        raise InputError("the solver has no max_turns: it scores endless play as a draw")
    table = ButaRules.parse(_USUAL | rules)
    if problem := why_unsolvable(table):
        raise InputError(problem)
    result = _solve(table, None if agent is None else load_agent(agent, "buta"))
    print(json.dumps(result) if as_json else _describe(table, result))


def _solve(table: "ButaRules", agent: "Agent | None") -> dict[str, Any]:
    from pigpen.core.progress import Progress
    from pigpen.solver.best_response import best_response
    from pigpen.solver.general import solve
    from pigpen.solver.graph import Graph

    size = Graph(table).size
    with Progress("positions", size * (2 if agent else 1)) as bar:
        response = best_response(table, agent, bar.advance) if agent else None
        value = solve(table, bar.advance).value
    result = {
        "format": FORMAT,
        "table": table.options(),
        "positions": size,
        "value": _by_seat(float(value), float(1 - value)),
        "value_fraction": str(value),
    }
    if agent and response:
        rate = (response.first + response.second) / 2
        result |= {
            "agent": agent.name,
            "best_response": _by_seat(response.first, response.second),
            "best_response_win_rate": round(rate, _DIGITS),
            "exploitability": max(0.0, round(rate - 0.5, _DIGITS)),
        }
    return result


def _by_seat(first: float, second: float) -> dict[str, float]:
    return {"first": round(first, _DIGITS), "second": round(second, _DIGITS)}


def _describe(table: "ButaRules", result: dict[str, Any]) -> str:
    def row(label: str, first: float, second: float) -> str:
        return f"{label:<16}{first:>10.3%}{second:>10.3%}{(first + second) / 2:>10.3%}"

    lines = [
        f"Buta no Shippo, {table.label()}: {result['positions']:,} positions",
        f"With perfect play the opener's share of the win is exactly {result['value_fraction']}.",
        "",
        f"{'Win rate':<16}{'opening':>10}{'second':>10}{'mean':>10}",
        row("perfect play", **result["value"]),
    ]
    if "agent" in result:
        lines += [
            row("best response", **result["best_response"]),
            "",
            f"The best response to {result['agent']!r} gains "
            f"{100 * result['exploitability']:.3f} points over the game's value.",
        ]
    return "\n".join(lines)
