"""Drawing learning curves. Matplotlib is slow to import, so that waits until it is needed."""

import colorsys
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pigpen.arena.report.curves import Band, Curve
from pigpen.arena.report.lettering import Lettering
from pigpen.arena.report.wording import csv_text, plural
from pigpen.core.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CHART_FILES = _DATA, *_PICTURES = "curves.csv", "curves.png", "curves.pdf"
MOST_METHODS_DRAWN = 16
_PANELS_IN_A_ROW, _MOST_POINTS_MARKED = 3, 25
# These suit colour-blind readers. Further curves get evenly spread hues.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#808080"
_GREY = "#8a817b"  # It is legible on both the light and the dark page.
_PAGE_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "pigpen",  # Without it, the same chart gets new ids each time.
    "font.size": 12,
    **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color", "grid.color"), _GREY),
}


def save_chart(bands: Sequence[Band], folder: Path) -> None:
    write_atomically(folder / _DATA, csv_text(_rows(bands)))
    figure = figure_of(bands)
    for name in _PICTURES:
        write_atomically(folder / name, picture(figure, name.partition(".")[2]))


def figure_of(bands: Sequence[Band], legend_title: str = "The seeds' mean and range") -> "Figure":
    """A panel for each measure, because curves of different measures must not share an axis."""
    from matplotlib.figure import Figure

    seeds = {band.method: band.seeds for band in bands}
    methods = list(seeds)[:MOST_METHODS_DRAWN]
    drawn = [band for band in bands if band.method in methods]
    measures = list(dict.fromkeys(band.measure for band in drawn))
    lettering = Lettering([*methods, *measures])
    rows, columns = -(-len(measures) // _PANELS_IN_A_ROW), min(len(measures), _PANELS_IN_A_ROW)
    figure = Figure((0.6 + 4.4 * columns, 0.2 + 3.3 * rows), layout="constrained")
    handles = {}
    for place, measure in enumerate(measures, 1):
        axes = figure.add_subplot(rows, columns, place)
        here = [band for band in drawn if band.measure == measure]
        has_steps = any(band.steps for band in here)
        for index, band in enumerate(here):
            tint = colour(methods.index(band.method))
            line = _draw(axes, band, tint) if has_steps else _draw_dot(axes, index, band, tint)
            if band.steps or band.method not in handles:
                handles[band.method] = line
        _dress(axes, as_percent=True)
        lettering.write(axes.yaxis.label, measure, 36)
        if not has_steps:
            axes.set(xlabel="At the end of training", xticks=[], xlim=(-0.6, len(here) - 0.4))
    title = legend_title
    if len(seeds) > len(methods):
        title += f", for {len(methods)} of {len(seeds)} methods"
    if any(line.is_dashed() for axes in figure.axes for line in axes.get_lines()):
        title += ". Dashed: a final score"
    lines = [handles[method] for method in methods]
    legend = figure.legend(
        lines,
        ["?"] * len(lines),  # Matplotlib would leave out a name that begins with an underscore.
        title=title,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=columns + 1 if max(map(len, methods), default=0) < 24 else max(columns - 1, 1),
        frameon=False,
    )
    for text, method in zip(legend.get_texts(), methods, strict=True):
        count = f" ({plural(seeds[method], 'seed')})" * (seeds[method] > 1)
        lettering.write(text, method, 60, after=count)
    return figure


def picture(figure: "Figure", kind: str) -> bytes:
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
        _dress(axes, as_percent)
        axes.tick_params(left=False, bottom=False)
        file = io.StringIO()
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        chart.savefig(file, format="svg", transparent=True, metadata=no_metadata)
    return "<svg" + file.getvalue().partition("<svg")[2]


def colour(index: int) -> str:
    if index < len(_COLOURS):
        return _COLOURS[index]
    channels = colorsys.hls_to_rgb(137 * index % 360 / 360, 0.45, 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def _draw(axes: "Axes", band: Band, tint: str) -> Any:
    shade: dict[str, Any] = {"color": tint, "alpha": 0.2, "linewidth": 0}
    if not band.steps:
        axes.axhspan(band.min[0], band.max[0], **shade).sticky_edges.y.clear()
        return axes.axhline(band.mean[0], color=tint, linestyle="--")
    if band.min != band.max:
        axes.fill_between(band.steps, band.min, band.max, **shade)
    style = ".-" if len(band.steps) <= _MOST_POINTS_MARKED else "-"
    return axes.plot(band.steps, band.mean, style, color=tint)[0]


def _draw_dot(axes: "Axes", place: int, band: Band, tint: str) -> Any:
    axes.vlines(place, band.min, band.max, color=tint, alpha=0.35, linewidth=6)
    return axes.plot(place, band.mean[0], "o", color=tint)[0]


def _dress(axes: "Axes", as_percent: bool) -> None:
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
