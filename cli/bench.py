"""`pigpen bench`."""

import json
import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer

from pigpen.cli.arena_flags import GamesFlag, PrecisionFlag, SuiteFlag, VsFlag
from pigpen.cli.options import AGENT_HELP, GameFlag, JsonFlag, SeedFlag, TrustFlag, with_rule_flags
from pigpen.core.errors import InputError


@with_rule_flags
def command(
    agent: Annotated[str, typer.Argument(help=AGENT_HELP)],
    game: GameFlag = None,
    vs: VsFlag = None,
    games: GamesFlag = None,
    precision: PrecisionFlag = None,
    compare: Annotated[
        str | None,
        typer.Option(
            help="A second agent, which plays the same deals. The difference gets an interval."
        ),
    ] = None,
    suite: SuiteFlag = None,
    seed: SeedFlag = 0,
    workers: Annotated[
        int | None,
        typer.Option(
            help="How many threads share the games, which does not change the result. By default "
            "one for each core."
        ),
    ] = None,
    trust: TrustFlag = False,
    as_json: JsonFlag = False,
    *,
    rules: dict[str, Any],
) -> None:
    """Measure an agent's win rate, with a 95% interval.

    The agent plays every seat of each deal. The table is the one that the named models were
    trained for, and a rule flag such as --players changes only that rule.
    """
    from pigpen.arena.bench import evaluate
    from pigpen.arena.report.terminal import show_bench
    from pigpen.arena.suites import get_suite

    if games is not None and precision is not None:
        raise InputError("--precision picks the number of games; give it or --games, not both")
    with redirect_stdout(sys.stderr):  # A user's policy may print.
        result = evaluate(
            agent,
            game,
            vs,
            games,
            seed,
            precision=precision,
            compare=compare,
            suite=suite,
            workers=workers,
            trust=trust,
            progress=True,
            **rules,
        )
    if as_json:
        print(json.dumps(result))
    elif suite is None:
        show_bench(result)
    else:
        get_suite(suite).show(result)
