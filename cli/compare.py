"""`pigpen compare`."""

import json
import os
import re
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from pigpen.cli.arena_flags import GamesFlag, SuiteFlag, VsFlag
from pigpen.cli.options import GameFlag, JsonFlag, SeedFlag, TrustFlag, with_rule_flags
from pigpen.cli.output import echo

# A CPU's options, as in `search:simulations=9,model=a.onnx`, hold equals signs and commas too. So a
# method's name ends at an `=` only before any colon, and a comma before `word=` is no separator.
_NAME_AND_AGENTS = re.compile(r"(?:([^:=]*)=)?(.*)", re.DOTALL)
_NEXT_AGENT = re.compile(r",(?!\s*\w+=)")


@with_rule_flags
def command(
    methods: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME=AGENT,AGENT...",
            help="A method, with one agent for each seed, or a pattern such as mine=runs/mine-*. "
            "A sweep's folder can also stand alone, and a single agent is a fixed reference.",
        ),
    ],
    game: GameFlag = None,
    vs: VsFlag = None,
    games: GamesFlag = None,
    suite: SuiteFlag = None,
    measure: Annotated[
        str | None,
        typer.Option(
            help="With 'exploitability', each agent is scored by what its exact best response "
            "gains, and no games are played. That needs a small deck."
        ),
    ] = None,
    seed: SeedFlag = 0,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder for the tables and the figure. By default one in runs/."),
    ] = None,
    trust: TrustFlag = False,
    as_json: JsonFlag = False,
    *,
    rules: dict[str, Any],
) -> None:
    """Compare methods over their seeds, with a table and a figure.

    Every agent plays the same deals. A method needs two seeds or more, and two seeds cannot be the
    same model.
    """
    from pigpen.arena.comparison.compare import compare
    from pigpen.arena.comparison.report import prepare_folder, save, show_comparison
    from pigpen.jobs.cache import digest

    with redirect_stdout(sys.stderr):  # A user's policy may print.
        result = compare(
            _parse(methods),
            game,
            vs,
            games,
            seed,
            suite=suite,
            measure=measure,
            out=out,
            trust=trust,
            progress=True,
            **rules,
        )
    if as_json:
        print(json.dumps(result))
    else:
        show_comparison(result)
    if out is None:
        out = Path("runs", f"comparison-{digest(result)[:8]}")
        prepare_folder(out)
        save(result, out)
    echo(f"The tables and the figure are in {out}", err=as_json)


def _parse(arguments: Iterable[str]) -> dict[str, Any]:
    """A name that comes again gets more seeds, so a shell's `mine=runs/{a,b}` works."""
    methods: dict[str, list[str]] = {}
    for argument in arguments:
        name, text = "", argument
        if not _exists(argument):  # A path may hold equals signs and commas as well.
            name, text = _NAME_AND_AGENTS.findall(argument)[0]
        agents = [text] if _exists(text) else [part.strip() for part in _NEXT_AGENT.split(text)]
        methods.setdefault(name.strip() or text, []).extend(agent for agent in agents if agent)
    return {name: agents[0] if len(agents) == 1 else agents for name, agents in methods.items()}


def _exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))  # noqa: PTH110, PTH111
