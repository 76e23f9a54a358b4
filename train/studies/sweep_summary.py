"""Summing up a sweep's runs across their seeds, as JSON, as CSV and as a chart."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, cast

from pigpen.arena.entrants import Entrant
from pigpen.arena.report.chart import CHART_FILES, save_chart
from pigpen.arena.report.curves import Band, bands_of, logged_curves, win_rate_title
from pigpen.arena.report.wording import csv_text
from pigpen.arena.results import SWEEP_SUMMARY, check_folder, heading, setting_label
from pigpen.arena.stats.seeds import Score, over_seeds
from pigpen.core.files import write_atomically
from pigpen.envs.registry import get_game
from pigpen.train.algos.recipe import Recipe
from pigpen.train.studies.result_types import SweepResult, SweepRun, SweepSetting

_CSV = "summary.csv"


def refuse_others_files(out: Path) -> None:
    """Refuse a folder in which the summary would replace a file that no sweep made."""
    check_folder(out, "sweep", SWEEP_SUMMARY, [_CSV], newer=CHART_FILES)


def sum_up_setting(
    values: dict[str, Any], recipe: Recipe, vs: Sequence[Entrant], runs: list[SweepRun]
) -> SweepSetting:
    game = get_game(recipe.game)
    measured = [run for run in runs if "win_rate" in run]
    win_rates = [run["win_rate"] for run in measured]
    void_rates = [rate for run in measured if (rate := run["void_rate"]) is not None]
    figures = over_seeds([Score(run["win_rate"], *run["win_rate_ci"]) for run in measured])
    return SweepSetting(
        values=values,
        game=game.name,
        env_id=game.env_id,
        table=recipe.tables()[0].label(),
        vs=[opponent.name for opponent in vs],
        vs_model_hash=[opponent.model_hash for opponent in vs],
        untrained=_all_untrained(measured),
        seeds=figures["seeds"],
        win_rate=figures["mean"],
        win_rate_ci=figures["mean_ci"],
        iqm=figures["iqm"],
        iqm_ci=figures["iqm_ci"],
        worst=min(win_rates, default=None),
        best=max(win_rates, default=None),
        illegal_actions=sum(run["illegal_actions"] for run in measured),
        truncated=sum(run["truncated"] for run in measured),
        void_rate=fmean(void_rates) if void_rates else None,
        runs=runs,
    )


def save_summary(settings: list[SweepSetting], out: Path) -> SweepResult:
    summary = {
        **heading("sweep", get_game(settings[0]["env_id"])),
        "untrained": _all_untrained(settings),
        "files": [_CSV, *CHART_FILES],
        "settings": settings,
    }
    if len({setting["game"] for setting in settings}) > 1:
        summary |= {"game": None, "env_id": None}
    write_atomically(out / SWEEP_SUMMARY, json.dumps(summary, indent=2) + "\n")
    write_atomically(out / _CSV, csv_text(_csv_rows(settings)))
    save_chart(list(_bands(settings, out)), out)
    return cast(SweepResult, summary)


def _all_untrained(parts: Sequence[SweepRun | SweepSetting]) -> list[str]:
    return list(dict.fromkeys(name for part in parts for name in part["untrained"]))


def _bands(settings: Sequence[SweepSetting], out: Path) -> Iterator[Band]:
    """The best settings come first, because a chart has room for only some."""
    for setting in sorted(settings, key=lambda one: one["win_rate"] or 0, reverse=True):
        if runs := [run for run in setting["runs"] if "win_rate" in run]:
            yield from bands_of(
                setting_label(setting["values"]) or "The recipe",
                win_rate_title(setting["vs"], setting["table"]),
                [run["win_rate"] for run in runs],
                [logged_curves(out / run["folder"]) for run in runs],
            )


def _csv_rows(settings: Sequence[SweepSetting]) -> Iterator[list[Any]]:
    yield [*settings[0]["values"], *_csv_figures(settings[0])]
    for setting in settings:
        values = setting["values"].values()
        cells = [str(value) if isinstance(value, list | dict) else value for value in values]
        yield [*cells, *_csv_figures(setting).values()]


def _csv_figures(setting: SweepSetting) -> dict[str, Any]:
    win_rate_low, win_rate_high = setting["win_rate_ci"] or (None, None)
    iqm_low, iqm_high = setting["iqm_ci"] or (None, None)
    return {
        "seeds": setting["seeds"],
        "win_rate": setting["win_rate"],
        "worst": setting["worst"],
        "best": setting["best"],
        "illegal_actions": setting["illegal_actions"],
        "truncated": setting["truncated"],
        "win_rate_low": win_rate_low,
        "win_rate_high": win_rate_high,
        "void_rate": setting["void_rate"],
        "untrained": ", ".join(setting["untrained"]),
        "env_id": setting["env_id"],
        "iqm": setting["iqm"],
        "iqm_low": iqm_low,
        "iqm_high": iqm_high,
        "failed": len(setting["runs"]) - setting["seeds"],
    }
