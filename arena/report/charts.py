"""The pictures of a report, as HTML and inline SVG, so that names stay text in any script."""

from collections.abc import Mapping, Sequence
from typing import Any

from pigpen.arena.report.curves import Curve
from pigpen.arena.report.markup import Html, table, tag

FEWEST_TURNS = 20
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#808080"
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 464, 12, 232


def heat(hue: str, strength: float) -> dict[str, str]:
    """The attributes of a cell that is shaded by `strength`, from 0 to 1."""
    shade = " dark" if strength > 0.72 else ""
    return {"class_": f"heat {hue}{shade}", "style": f"--heat:{strength:.0%}"}


def heat_by_share(rate: float, fair: float) -> dict[str, str]:
    """A fair share is blank, and both ends are saturated. The root brings out small edges."""
    if rate >= fair:
        return heat("good", ((rate - fair) / (1 - fair)) ** 0.6)
    return heat("bad", ((fair - rate) / fair) ** 0.6)


def whisker(value: float, interval: Sequence[float], least: float, most: float) -> Html:
    """A value with its interval, on a scale that has a line at 0."""

    def at(number: float) -> str:
        return f"{(number - least) / (most - least or 1):.2%}"

    low, high = interval
    return tag(
        "div",
        tag("i", class_="stem", style=f"left:{at(min(value, 0))};width:{at(least + abs(value))}"),
        tag("i", class_="zero", style=f"left:{at(0)}"),
        tag("i", class_="range", style=f"left:{at(low)};width:{at(least + high - low)}"),
        tag("i", class_="dot", style=f"left:{at(value)}"),
        class_="whisker",
    )


def habit_grid(habit: Mapping[str, Any], counts: Mapping[str, Any]) -> Html:
    def cell(taken: int, turns: int) -> Html:
        title = f"{taken:,} of {turns:,} turns"
        if turns < FEWEST_TURNS:
            return tag("td", class_="blank", title=title)
        return tag("td", f"{100 * taken / turns:.0f}", title=title, **heat("habit", taken / turns))

    lines = zip(habit["rows"]["labels"], counts["taken"], counts["turns"], strict=True)
    rows = ([tag("th", label, scope="row"), *map(cell, *both)] for label, *both in lines)
    grid = table([habit["rows"]["title"], *habit["columns"]["labels"]], rows, "grid")
    return tag("div", tag("p", habit["columns"]["title"], class_="axis"), grid)


def legend(names: Sequence[str]) -> Html:
    keys = (
        tag("li", tag("i", style=f"background:{_colour(index)}"), name)
        for index, name in enumerate(names)
    )
    return tag("ul", keys, class_="legend")


def line_chart(title: str, curves: Sequence[Curve], style: str) -> Html:
    """Curves over training steps, coloured as in `legend`. `style` formats the values."""
    from matplotlib.ticker import EngFormatter, MaxNLocator  # It is slow to import.

    steps, values = zip(*(point for curve in curves for point in curve), strict=True)
    locator = MaxNLocator(5, steps=[1, 2, 5, 10])
    across = [*locator.tick_values(0, max(*steps, 1))]
    up = [*locator.tick_values(min(values), max(max(values), min(values) + 0.05))]

    def x(step: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * step / across[-1], 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value - up[0]) / (up[-1] - up[0]), 1)

    parts = [tag("text", "Training steps", x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 38)]
    parts += [tag("text", EngFormatter(sep="")(one), x=x(one), y=_BOTTOM + 18) for one in across]
    for one in up:
        parts.append(tag("line", x1=_LEFT, x2=_RIGHT, y1=y(one), y2=y(one)))
        parts.append(tag("text", f"{one:z{style}}", x=_LEFT - 8, y=y(one) + 4, class_="end"))
    for index, curve in enumerate(curves):
        # A point is repeated, so that a curve of one shows as a dot.
        path = " ".join(f"{x(step)},{y(value)}" for step, value in curve + curve[-1:])
        parts.append(tag("polyline", points=path, stroke=_colour(index)))
    picture = tag("svg", parts, viewBox="0 0 480 276", role="img", aria_label=title)
    return tag("figure", tag("figcaption", title), picture)


def _colour(index: int) -> str:
    """Colours that suit colour-blind readers, and when those run out, well-spread hues."""
    return _COLOURS[index] if index < len(_COLOURS) else f"hsl({137 * index % 360} 60% 45%)"
