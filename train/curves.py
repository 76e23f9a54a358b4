"""A run's progress as a table and as a picture."""

import io
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from pigpen.arena.report.wording import csv_text
from pigpen.core.files import write_atomically

Row = dict[str, float | None]
_PER_OPPONENT = "win_rate/"


def write_table(folder: Path, history: list[Row]) -> None:
    columns = list({name: None for row in history for name in row})
    rows = ([row.get(name) for name in columns] for row in history)
    write_atomically(folder / "progress.csv", csv_text([columns, *rows]))


def draw_curve(folder: Path, history: list[Row]) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for column in [name for name in history[-1] if name.startswith(_PER_OPPONENT)]:
        rows = [row for row in history if row.get(column) is not None]
        label = "against " + column.removeprefix(_PER_OPPONENT).replace("$", r"\$")
        steps, rates = ([row[name] or 0 for row in rows] for name in ("steps", column))
        axes.plot(steps, rates, label=label)
    axes.set(xlabel="training steps", ylabel="win rate in training games", xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    write_atomically(folder / "learning_curve.png", picture.getvalue())
