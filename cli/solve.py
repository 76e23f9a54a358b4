"""`pigpen solve`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from pigpen.cli.options import AGENT_HELP, GameFlag, JsonFlag, SeedFlag, TrustFlag, with_rule_flags


@with_rule_flags
def command(
    rules: dict[str, Any],
    game: GameFlag = None,
    agent: Annotated[
        str | None, typer.Option(help=f"Measure this agent against the solution. {AGENT_HELP}")
    ] = None,
    vs: Annotated[
        str | None,
        typer.Option(
            help="buta: The opponent in the agent's games, by default the agent itself. "
            "pig: The simple CPU to plan against, by default greedy."
        ),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            help="How many games the agent plays. buta: 1,000 by default, and with --vs each deal "
            "is played from both seats. pig: 5,000 single deals by default."
        ),
    ] = None,
    seed: SeedFlag = 0,
    keep: Annotated[
        Path | None,
        typer.Option(
            help="buta: With --match suit and no jokers, a folder to store the solution in, or to "
            "read it from. An interrupted solve goes on where it stopped."
        ),
    ] = None,
    trust: TrustFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Solve a table, and measure an agent against the solution.

    Buta no Shippo is solved for two players. The table is the agent's own if that can be solved,
    and otherwise has 3 suits by 3 ranks. With --match suit and no jokers any deck can be solved,
    and otherwise decks of up to 12 cards. The solution plays as the built-in CPU 'perfect', or
    'perfect:keep=FOLDER'.

    For Pig it finds a plan for one deal against copies of a simple CPU, with three or four players
    who pass together. The plan plays as the built-in CPU 'planner:against=CPU'.
    """
    from pigpen.arena.solving import solve, solver_of
    from pigpen.envs.registry import get_game

    with redirect_stdout(sys.stderr):  # A user's policy may print.
        result = solve(
            game=game,
            agent=agent,
            vs=vs,
            games=games,
            seed=seed,
            keep=keep,
            trust=trust,
            progress=True,
            **rules,
        )
    if as_json:
        print(json.dumps(result))
    else:
        solver_of(get_game(result["game"])).show_solution(result)
