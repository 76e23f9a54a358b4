"""`pigpen solve`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from pigpen.cli.options import AGENT_HELP, JsonFlag, SeedFlag, TrustFlag, rule_flags_of


@rule_flags_of("buta")
def command(
    rules: dict[str, Any],
    agent: Annotated[
        str | None, typer.Option(help=f"Measure this agent against the solution. {AGENT_HELP}")
    ] = None,
    vs: Annotated[
        str | None,
        typer.Option(help="The opponent in the agent's games. By default it plays itself."),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            help="How many games the agent plays, 1,000 by default. With --vs, each deal is "
            "played from both seats."
        ),
    ] = None,
    seed: SeedFlag = 0,
    keep: Annotated[
        Path | None,
        typer.Option(
            help="With --match suit and no jokers: a folder to store the solution in, or to read "
            "it from. An interrupted solve goes on where it stopped."
        ),
    ] = None,
    trust: TrustFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Solve two-player Buta no Shippo, and measure an agent against perfect play.

    The table is the agent's own if that can be solved, and otherwise has 3 suits by 3 ranks. With
    --match suit and no jokers any deck can be solved, and otherwise decks of up to 12 cards. The
    solution plays as the built-in CPU 'perfect', or 'perfect:keep=FOLDER'.
    """
    from pigpen.arena.buta.exact.solve import solve
    from pigpen.arena.buta.exact.solve_report import show_solution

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
