"""`pigpen solve`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from pigpen.cli.options import AGENT_HELP, JsonFlag, SeedFlag, TrustFlag, with_rule_flags


@with_rule_flags
def command(
    rules: dict[str, Any],
    agent: Annotated[
        str | None, typer.Option(help=f"Score this agent against perfect play. {AGENT_HELP}")
    ] = None,
    vs: Annotated[
        str | None, typer.Option(help="The opponent in its games. By default the agent itself.")
    ] = None,
    games: Annotated[int | None, typer.Option(help="How many it plays. By default 1,000.")] = None,
    seed: SeedFlag = 0,
    keep: Annotated[
        Path | None,
        typer.Option(help="With --match suit: a folder to store the solution in, or read it from."),
    ] = None,
    trust: TrustFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Solve two-player Buta no Shippo, by default at the agent's table or with 3 by 3 cards.

    With --match suit and no jokers it takes any deck, and otherwise up to 12 cards.
    The solution plays as the built-in CPU 'perfect', or 'perfect:keep=FOLDER'.
    """
    from pigpen.arena.buta.exact.report import show_solution
    from pigpen.arena.buta.exact.solve import solve

    with redirect_stdout(sys.stderr):  # A user's policy may print.
        result = solve(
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
        show_solution(result)
