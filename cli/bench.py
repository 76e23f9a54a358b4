"""`pigpen bench`."""

import json
import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer

from pigpen.cli.arena_flags import OptionalSeedFlag, PrecisionFlag, SuiteFlag, refuse_both
from pigpen.cli.options import AGENT_HELP, GameFlag, JsonFlag, with_rule_flags
from pigpen.core.errors import InputError


@with_rule_flags
def command(
    agent: Annotated[str, typer.Argument(help=AGENT_HELP)],
    game: GameFlag = None,
    vs: Annotated[
        list[str] | None,
        typer.Option(help="The opponent, or one for each other seat. By default safe or greedy."),
    ] = None,
    games: Annotated[int | None, typer.Option(help="How many to play. By default 20,000.")] = None,
    precision: PrecisionFlag = None,
    compare: Annotated[
        str | None, typer.Option(help="A second agent, to compare on the same deals.")
    ] = None,
    suite: SuiteFlag = None,
    seed: OptionalSeedFlag = None,
    as_json: JsonFlag = False,
    *,
    rules: dict[str, Any],
) -> None:
    """Measure an agent's win rate, with a 95% interval."""
    from pigpen.arena import bench, suites
    from pigpen.arena.buta.exact import report as exact_report
    from pigpen.arena.buta.exact import suite as exact
    from pigpen.arena.report import terminal

    refuse_both(games, precision)
    choices = {"vs": vs or None, "games": games, "precision": precision, "seed": seed} | rules
    given: dict[str, Any] = {name: value for name, value in choices.items() if value is not None}
    with redirect_stdout(sys.stderr):  # A user's policy may print.
        if suite is None:
            result = bench.evaluate(agent, game, compare=compare, progress=True, **given)
        elif given:
            flags = ", ".join(f"--{name.replace('_', '-')}" for name in given)
            raise InputError(f"a suite fixes its tables, opponents and deals; leave out {flags}")
        elif exact.is_exact_suite(suite):
            result = exact.score(agent, game, compare=compare, progress=True)
        else:
            fixed = suites.get_suite(suite, game)
            result = suites.score(agent, fixed, compare=compare, progress=True)
    if as_json:
        print(json.dumps(result))
    elif exact.is_exact_suite(suite):
        exact_report.show_suite(result)
    else:
        (terminal.show_bench if suite is None else terminal.show_suite)(result)
