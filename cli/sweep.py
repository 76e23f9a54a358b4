"""`pigpen sweep`."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from pigpen.cli.options import JsonFlag, TrustFlag
from pigpen.cli.training import SetFlag
from pigpen.cli.workers import ResumeJobsFlag, SchedulerFlag, WorkersFlag, running_jobs


def command(
    recipe: Annotated[str, typer.Argument(help="A built-in recipe's name, or a TOML file.")],
    grid: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE,VALUE",
            help="A recipe key and the values to try. Repeat it to try every combination.",
        ),
    ] = None,
    assignments: SetFlag = None,
    seeds: Annotated[
        int, typer.Option(help="The runs of each setting. Their seeds count up from the recipe's.")
    ] = 3,
    out: Annotated[
        Path | None, typer.Option(help="The sweep's folder. By default runs/RECIPE-sweep.")
    ] = None,
    vs: Annotated[
        list[str] | None,
        typer.Option(
            help="The agent to measure against, or repeat it with one for each other seat. "
            "By default the game's usual opponent."
        ),
    ] = None,
    games: Annotated[int, typer.Option(help="How many games measure each run.")] = 10_000,
    workers: WorkersFlag = None,
    scheduler: SchedulerFlag = None,
    resume: ResumeJobsFlag = False,
    trust: TrustFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Train a recipe over a grid of settings and seeds.

    Each run is measured, and each setting is summed up across its seeds. The same command trains
    only what is new or changed. If a run fails, the others go on and the exit status is 1.
    """
    from pigpen.arena.results import setting_label
    from pigpen.core.text import printable
    from pigpen.train.recipes.loading import parse_changes
    from pigpen.train.studies.sweep_grid import parse_grid
    from pigpen.train.studies.sweeps import default_folder, sweep

    with running_jobs():
        summary = sweep(
            recipe,
            parse_grid(grid or []),
            changes=parse_changes(assignments or []),
            seeds=seeds,
            out=out,
            vs=vs,
            games=games,
            workers=workers,
            scheduler=scheduler,
            resume=resume,
            trust=trust,
            progress=True,
        )
    if as_json:
        print(json.dumps(summary))
    else:
        _show(summary, out or default_folder(recipe))
    failures = [
        f"{setting_label(setting['values'] | {'seed': run['seed']})} failed: {run['problem']}"
        for setting in summary["settings"]
        for run in setting["runs"]
        if "problem" in run
    ]
    for failure in failures:
        print("pigpen:", printable(failure), file=sys.stderr)
    if failures:
        raise typer.Exit(1)


def _show(summary: Mapping[str, Any], out: Path) -> None:
    from pigpen.arena.report.names import with_short_names
    from pigpen.arena.report.terminal import say, say_untrained, show_table
    from pigpen.arena.report.wording import game_title, opponents, percent, span

    summary = with_short_names(summary)
    settings = summary["settings"]
    keys = list(settings[0]["values"])
    rivals = dict.fromkeys(
        f"{opponents(one['vs'])} in {game_title(one)}, {one['table']}" for one in settings
    )
    say(f"Mean win rate across seeds, against {'; '.join(rivals)}", "bold")
    figures = ["Seeds", "Win rate", "95% interval", "IQM", "Worst", "Best", "Illegal", "Truncated"]
    rows = [
        [
            *map(str, one["values"].values()),
            _seeds_used(one),
            percent(one["win_rate"]),
            span(one["win_rate_ci"]) or "–",
            *(percent(one[name]) for name in ("iqm", "worst", "best")),
            *(f"{one[name]:,}" for name in ("illegal_actions", "truncated")),
        ]
        for one in settings
    ]
    if any(one["void_rate"] is not None for one in settings):
        figures.append("Void deals")
        for row, one in zip(rows, settings, strict=True):
            row.append(percent(one["void_rate"], 1))
    show_table([*keys, *figures], rows, left=range(len(keys)))
    say_untrained(summary)
    say(f"The runs, their summary and their learning curves are in {out}")


def _seeds_used(setting: Mapping[str, Any]) -> str:
    """The number of seeds behind a setting's figures, which shows if any of its runs failed."""
    used, planned = setting["seeds"], len(setting["runs"])
    return str(used) if used == planned else f"{used} of {planned}"
