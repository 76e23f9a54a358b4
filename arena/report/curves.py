"""The learning curves that training leaves in a run's folder."""

import csv
import io
import logging
import math
from pathlib import Path

from pigpen.agents.loader import RUN_EXPORT
from pigpen.core.errors import InputError
from pigpen.core.files import read_text

# Each column, with its title and the format of its values.
MEASURES = {"win_rate": ("Win rate", ".0%"), "mean_reward": ("Mean reward", ".2f")}
MOST_POINTS = 200
_MAX_BYTES = 2**26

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
    """Every so many points, counted back from the last."""
    return curve[:: -max(math.ceil(len(curve) / MOST_POINTS), 1)][::-1]
