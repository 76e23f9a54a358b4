"""The learning curves that training leaves in a run's folder, and their charts."""

import colorsys
import csv
import io
import logging
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pigpen.agents.loader import RUN_EXPORT
from pigpen.core.errors import InputError
from pigpen.core.files import read_text

# Each column, with its title and the format of its values.
MEASURES = {"win_rate": ("Win rate", ".0%"), "mean_reward": ("Mean reward", ".2f")}
MOST_POINTS = 200
_MAX_BYTES = 2**26
# These suit colour-blind readers. Further curves get evenly spread hues.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#808080"
_GREY = "#8a817b"  # It is legible on both the light and the dark page.
_CHART_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "pigpen",  # Without it, the same chart gets new ids each time.
    "font.size": 12,
    **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color", "grid.color"), _GREY),
}

Curve = list[list[float]]  # [steps, value] pairs


def read_curves(name: str) -> dict[str, Curve]:
    """The curves of the run folder `name`, by measure. An unreadable file costs only them."""
    folder = Path(name).expanduser()
    path = (folder.parent if folder.name == RUN_EXPORT else folder) / "progress.csv"
    if not path.is_file():
        return {}
    try:
        rows = list(csv.DictReader(io.StringIO(read_text(path, _MAX_BYTES))))
    except (InputError, csv.Error) as error:
        logging.getLogger("pigpen").warning(f"Leaving out the curves of {name}: {error}")
        return {}
    curves = {measure: _thinned(_points(rows, measure)) for measure in MEASURES}
    return {measure: curve for measure, curve in curves.items() if curve}


def line_chart(curves: Sequence[Curve], style: str) -> str:
    """An SVG element that holds none of the users' text. `style` formats the values."""
    from matplotlib import figure, rc_context, ticker  # Matplotlib is slow to import.

    with rc_context(_CHART_STYLE):
        chart = figure.Figure((5, 3), layout="constrained")
        axes = chart.add_subplot(frameon=False, xlabel="Training steps")
        for index, curve in enumerate(curves):
            steps, values = ([point[part] for point in curve] for part in (0, 1))
            axes.plot(steps, values, "o" if len(curve) == 1 else "-", color=colour(index))
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:z{style}}")
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        axes.tick_params(left=False, bottom=False)
        axes.grid(axis="y", alpha=0.25)
        file = io.StringIO()
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        chart.savefig(file, format="svg", transparent=True, metadata=no_metadata)
    return "<svg" + file.getvalue().partition("<svg")[2]


def colour(index: int) -> str:
    if index < len(_COLOURS):
        return _COLOURS[index]
    channels = colorsys.hls_to_rgb(137 * index % 360 / 360, 0.45, 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def _points(rows: list[dict[str, str]], measure: str) -> Curve:
    points = []
    for row in rows:
        try:
            point = [float(row["steps"]), float(row[measure])]
        except (KeyError, TypeError, ValueError):  # Not measured in that row.
            continue
        if all(map(math.isfinite, point)):
            points.append(point)
    return points


def _thinned(curve: Curve) -> Curve:
    """At most `MOST_POINTS` evenly spaced points, of which the last is the curve's own last."""
    return curve[:: -max(math.ceil(len(curve) / MOST_POINTS), 1)][::-1]
