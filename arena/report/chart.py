"""Drawing learning curves. Matplotlib is slow to import, so that waits until it is needed."""

import colorsys
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pigpen.arena.report.curves import Band, Curve
from pigpen.arena.report.lettering import Lettering
from pigpen.arena.report.wording import csv_text
from pigpen.core.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DATA, _PNG, _PDF = "curves.csv", "curves.png", "curves.pdf"
CHART_FILES = (_DATA, _PNG, _PDF)
MOST_METHODS_DRAWN = 16
_PANELS_IN_A_ROW = 3
_MOST_POINTS_MARKED = 25
_LONG_NAME = 24
_GOLDEN_ANGLE = 137  # Each hue, in degrees, is this far from the one before.
# These suit colour-blind readers. Further curves get evenly spread hues.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#808080"
_GREY = "#8a817b"  # It is legible on both the light and the dark page.
_PAGE_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "pigpen",  # Without it, the same chart gets new ids each time.
    "font.size": 12,
    **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color", "grid.color"), _GREY),
}


def save_chart(bands: Sequence[Band], folder: Path, plain_measure: str | None = None) -> None:
    """Write the figure as PNG and PDF, and its data as CSV."""
    write_atomically(folder / _DATA, csv_text(_rows(bands)))
    figure = figure_of(bands, plain_measure=plain_measure)
    write_atomically(folder / _PNG, picture(figure, "png"))
    write_atomically(folder / _PDF, picture(figure, "pdf"))


def figure_of(
    bands: Sequence[Band],
    legend_title: str = "The seeds' mean and range",
    plain_measure: str | None = None,
) -> "Figure":
    """Learning curves, with a colour for each method and a panel for each measure.

    Every measure is shown in percent, except for the `plain_measure`.
    """
    from matplotlib.figure import Figure

    seeds = {band.method: band.seeds for band in bands}
    methods = list(seeds)[:MOST_METHODS_DRAWN]
    drawn = [band for band in bands if band.method in methods]
    measures = list(dict.fromkeys(band.measure for band in drawn))
    lettering = Lettering([*methods, *measures])
    rows = math.ceil(len(measures) / _PANELS_IN_A_ROW)
    columns = min(len(measures), _PANELS_IN_A_ROW)
    figure = Figure((0.6 + 4.4 * columns, 0.2 + 3.3 * rows), layout="constrained")
    samples: dict[str, Any] = {}  # The line that stands for each method in the legend.
    for place, measure in enumerate(measures, 1):
        axes = figure.add_subplot(rows, columns, place)
        _style_axes(axes, as_percent=measure != plain_measure)
        here = [band for band in drawn if band.measure == measure]
        for band, line in zip(here, _draw_panel(axes, here, methods), strict=True):
            if band.steps or band.method not in samples:
                samples[band.method] = line
        lettering.write(axes.yaxis.label, measure, width=36)

    if len(seeds) > len(methods):
        legend_title += f", for {len(methods)} of {len(seeds)} methods"
    if any(line.is_dashed() for axes in figure.axes for line in axes.get_lines()):
        legend_title += ". Dashed: a final score"
    has_long_name = any(len(method) >= _LONG_NAME for method in methods)
    legend = figure.legend(
        [samples[method] for method in methods],
        ["?"] * len(methods),  # Matplotlib would leave out a name that begins with an underscore.
        title=legend_title,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=max(columns - 1, 1) if has_long_name else columns + 1,
        frameon=False,
    )
    for text, method in zip(legend.get_texts(), methods, strict=True):
        count = f" ({seeds[method]} seeds)" if seeds[method] > 1 else ""
        lettering.write(text, method, width=60, after=count)
    return figure


def picture(figure: "Figure", kind: str) -> bytes:
    """The figure as a file of that kind, "png" or "pdf"."""
    from matplotlib import rc_context

    file = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}):  # Publishers refuse the default, Type 3.
        undated = {"CreationDate": None} if kind == "pdf" else None
        figure.savefig(file, format=kind, dpi=150, bbox_inches="tight", metadata=undated)
    return file.getvalue()


def page_chart(curves: Sequence[Curve], as_percent: bool) -> str:
    """An SVG element for a web page, which holds none of the users' text."""
    from matplotlib import figure, rc_context

    with rc_context(_PAGE_STYLE):
        chart = figure.Figure((5, 3), layout="constrained")
        axes = chart.add_subplot(frameon=False)
        for index, curve in enumerate(curves):
            if curve:
                _draw(axes, Band.of("", "", [curve]), colour(index))
        _style_axes(axes, as_percent)
        axes.tick_params(left=False, bottom=False)
        file = io.StringIO()
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        chart.savefig(file, format="svg", transparent=True, metadata=no_metadata)
    return "<svg" + file.getvalue().partition("<svg")[2]


def colour(index: int) -> str:
    """The colour of the curve with this number, as in `#0072b2`."""
    if index < len(_COLOURS):
        return _COLOURS[index]
    channels = colorsys.hls_to_rgb((_GOLDEN_ANGLE * index % 360) / 360, 0.45, 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def _draw_panel(axes: "Axes", bands: Sequence[Band], methods: Sequence[str]) -> list[Any]:
    """Draw the bands of one measure, and return the line of each."""
    tints = [colour(methods.index(band.method)) for band in bands]
    if any(band.steps for band in bands):
        return [_draw(axes, band, tint) for band, tint in zip(bands, tints, strict=True)]
    axes.set(xlabel="At the end of training", xticks=[], xlim=(-0.6, len(bands) - 0.4))
    return [_draw_dot(axes, place, band, tints[place]) for place, band in enumerate(bands)]


def _draw(axes: "Axes", band: Band, tint: str) -> Any:
    """A curve with its shaded range, or a dashed level for a final score."""
    shade: dict[str, Any] = {"color": tint, "alpha": 0.2, "linewidth": 0}
    if not band.steps:
        strip = axes.axhspan(band.min[0], band.max[0], **shade)
        strip.sticky_edges.y.clear()  # The axis would otherwise end right at the strip's edge.
        return axes.axhline(band.mean[0], color=tint, linestyle="--")
    if band.min != band.max:
        axes.fill_between(band.steps, band.min, band.max, **shade)
    style = ".-" if len(band.steps) <= _MOST_POINTS_MARKED else "-"
    return axes.plot(band.steps, band.mean, style, color=tint)[0]


def _draw_dot(axes: "Axes", place: int, band: Band, tint: str) -> Any:
    axes.vlines(place, band.min, band.max, color=tint, alpha=0.35, linewidth=6)
    return axes.plot(place, band.mean[0], "o", color=tint)[0]


def _style_axes(axes: "Axes", as_percent: bool) -> None:
    from matplotlib import ticker

    axes.set_xlabel("Training steps")
    axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    if as_percent:
        axes.yaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):zg}%")
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)


def _rows(bands: Iterable[Band]) -> Iterator[Sequence[object]]:
    yield Band._fields
    for band in bands:
        for point in zip_longest(map(round, band.steps), band.mean, band.min, band.max):
            yield [band.method, band.measure, band.seeds, *point]
