"""The baselines as the manual's table and chart."""

import io
import statistics
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pigpen.core.markdown import markdown_table

# By name: the baseline's settings, and its run with each seed.
Measured = dict[str, tuple[dict[str, Any], list[dict[str, Any]]]]
_NORMAL_95 = 1.96


def table(measured: Measured) -> str:
    rows = []
    for name, (baseline, runs) in measured.items():
        env, curves = baseline["env"], [_curve(baseline, run)[1] for run in runs]
        finals = [curve[-1] for curve in curves]
        margin = max(_NORMAL_95 * run["deviation"] / run["games"] ** 0.5 for run in runs)
        rows.append(
            [
                f"`{name}`",
                baseline["algorithm"],
                _measure(env),
                f"{baseline['steps']:,}",
                f"{statistics.median(curve[0] for curve in curves):.1%}",
                f"**{statistics.median(finals):.1%}**",
                f"{', '.join(f'{final:.1%}' for final in finals)} (±{100 * margin:.1f})",
            ]
        )
    titles = "Baseline", "Learner", "Measure", "Steps", "Untrained", "Median", "Each seed"
    return markdown_table(titles, rows)


def chart(measured: Measured) -> bytes:
    """A panel for each measure. A line is the median of the seeds, and its band their range."""
    measures = list(dict.fromkeys(_measure(one["env"]) for one, _ in measured.values()))
    figure = Figure(figsize=(4 * len(measures), 3.6), dpi=110, layout="constrained")
    panels = dict(zip(measures, figure.subplots(1, len(measures), squeeze=False)[0], strict=True))
    for name, (baseline, runs) in measured.items():
        axes = panels[_measure(baseline["env"])]
        steps, rates = np.array([_curve(baseline, run) for run in runs]).transpose(1, 0, 2)
        (line,) = axes.plot(steps[0] / 1e6, np.median(rates, axis=0), marker=".", label=name)
        band = rates.min(axis=0), rates.max(axis=0)
        axes.fill_between(steps[0] / 1e6, *band, color=line.get_color(), alpha=0.2, linewidth=0)
    for measure, axes in panels.items():
        axes.set_title(measure.replace("`", ""), fontsize=10)
        axes.set_xlabel("Million steps")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize=8)
        if measure.startswith("Pig"):  # An untrained model is far off this scale.
            axes.set_ylim(0.19, 0.29)
    figure.savefig(picture := io.BytesIO(), format="png")
    return picture.getvalue()


def _curve(baseline: dict[str, Any], run: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    steps, won = np.array(run["curve"]).T
    return steps, 1 - won if baseline["env"]["game"] == "pig-v1" else won


def _measure(env: dict[str, Any]) -> str:
    if env["game"] == "pig-v1":
        return f"Pig, {env['players']} players: deals lost to `greedy`"
    return f"Buta, {env['players']} players: wins against `safe`"
