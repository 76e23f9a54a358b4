"""A tournament's result as one HTML page, which loads nothing and runs nothing."""

import jinja2
from markupsafe import Markup

from pigpen.arena.report import wording
from pigpen.arena.report.chart import colour, page_chart
from pigpen.arena.report.curves import REWARD, title_of
from pigpen.arena.report.names import with_short_names
from pigpen.arena.results import AnyResult
from pigpen.core.text import printable
from pigpen.envs.registry import get_game

# A cell of the habit's grid that rests on fewer turns than this is left empty.
FEWEST_TURNS = 20


def render(result: AnyResult) -> str:
    result = with_short_names(result)
    runs = [agent for agent in result["agents"] if agent["curves"]]
    charts = {}
    for column in dict.fromkeys(column for run in runs for column in run["curves"]):
        curves = [run["curves"].get(column, []) for run in runs]
        charts[title_of(column)] = page_chart(curves, as_percent=column != REWARD)
    return _template().render(
        result,
        title=get_game(result["game"]).title,
        voids=wording.void_rates_by_agent(result),
        deciders=[agent for agent in result["agents"] if _had_a_choice(agent)],
        runs=runs,
        charts=charts,
    )


def _had_a_choice(agent: AnyResult) -> bool:
    return any(turns > 0 for row in agent["habit"]["turns"] for turns in row)


def _breakable(name: str) -> Markup:
    """A path that does not fit on one line then breaks after a slash, and not inside a word."""
    return Markup("/<wbr>").join(printable(name).split("/"))


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pigpen.arena.report", "templates"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["thousands"] = "{:,}".format
    environment.filters["breakable"] = _breakable
    helpers = {
        "FEWEST_TURNS": FEWEST_TURNS,
        "by": lambda key, entries: {entry[key]: entry for entry in entries},
        "colour": colour,
        "wording": wording,
        "zip": zip,
        "percent": wording.percent,
        "plural": wording.plural,
        "points": wording.points,
    }
    return environment.get_template("report.html.jinja", globals=helpers)
