"""`pigpen bench`."""

import json
from typing import Annotated, Any

import typer

from pigpen.cli.options import AGENT_HELP, GameFlag, JsonFlag, SeedFlag, with_rule_flags
from pigpen.errors import InputError


@with_rule_flags
def command(
    agent: Annotated[str, typer.Argument(help=AGENT_HELP)],
    game: GameFlag = None,
    vs: Annotated[
        list[str] | None,
        typer.Option(help="The opponent, or one for each other seat. By default safe or greedy."),
    ] = None,
    games: Annotated[int | None, typer.Option(help="How many to play. By default 20,000.")] = None,
    precision: Annotated[
        float | None, typer.Option(help="Play until the interval is this close, such as 0.005.")
    ] = None,
    compare: Annotated[
        str | None, typer.Option(help="A second agent, to compare on the same deals.")
    ] = None,
    seed: SeedFlag = 0,
    as_json: JsonFlag = False,
    *,
    rules: dict[str, Any],
) -> None:
    """Measure an agent's win rate, with a 95% interval."""
    from pigpen.arena import bench, terminal

    if games is not None and precision is not None:
        raise InputError("--precision picks the number of games; give it or --games, not both")
    count = bench.DEFAULT_GAMES if games is None else games
    result = bench.evaluate(
        agent, game, vs, count, seed, precision=precision, compare=compare, progress=True, **rules
    )
    if as_json:
        print(json.dumps(result))
    else:
        terminal.show_bench(result)
