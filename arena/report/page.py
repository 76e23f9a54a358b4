"""A tournament's result as one HTML page, which loads nothing and runs nothing."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

from pigpen.arena.report import charts, wording
from pigpen.arena.report.curves import MEASURES
from pigpen.arena.report.markup import Content, Html, table, tag
from pigpen.arena.report.wording import percent, plural, points, span
from pigpen.envs.registry import get_game

Result = dict[str, Any]

_META = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def render(result: Result) -> str:
    title = f"{get_game(result['game']).title} tournament"
    style = Html((files("pigpen.arena.report") / "report.css").read_text("utf-8"))
    head = tag("head", _META, tag("title", title), tag("style", style))
    parts = (_failures, _ratings, _matchups, _habits, _curves, _footer)
    body = tag("body", tag("main", _header(title, result), (part(result) for part in parts)))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _header(title: str, result: Result) -> Html:
    tables = result["tables"]
    where = (
        f"The {len(tables)} tables of {result['suite']}" if result["suite"] else tables[0]["table"]
    )
    facts = {
        "Agents": len(result["agents"]),
        "Games": result["games"],
        "Illegal actions": result["illegal_actions"],
        "Truncated games": result["truncated"],
    }
    tiles = (tag("div", tag("dt", name), tag("dd", f"{n:,}")) for name, n in facts.items())
    brand = tag("p", "Pigpen arena", class_="brand")
    return tag("header", brand, tag("h1", title), tag("p", where), tag("dl", tiles))


def _section(title: str, note: str, *content: Content, kind: str = "card") -> Html:
    return tag("section", tag("h2", title), tag("p", note, class_="note"), content, class_=kind)


def _failures(result: Result) -> Html | None:
    items = [tag("li", tag("b", one["agent"]), " ", one["problem"]) for one in result["failures"]]
    note = "These agents failed. Everything else is as if they had not been entered."
    return _section("Left out", note, tag("ul", items), kind="card warning") if items else None


def _ratings(result: Result) -> Html:
    agents = result["agents"]
    ends = [end for agent in agents for end in agent["rating_ci"]]
    rows = []
    for agent in agents:
        rating, interval = agent["rating"], agent["rating_ci"]
        reach = wording.rating_span(agent, result["anchor"])
        worst = wording.worst_matchup(agent, len(result["tables"]) > 1)
        rows.append(
            [
                tag("th", agent["agent"], tag("small", agent["kind"]), scope="row"),
                tag("td", tag("b", points(rating)), tag("small", reach), class_="rating"),
                tag("td", charts.whisker(rating, interval, min(ends), max(ends)), class_="plot"),
                tag("td", agent["memory"]),
                tag("td", worst),
                tag("td", f"{agent['illegal_actions']:,}"),
            ]
        )
    note = (
        f"On the Elo scale, with {result['anchor']} at 0 and 95% bootstrap intervals. "
        "One number cannot hold a cycle, so read the worst matchups too."
    )
    titles = ["Agent", "Rating", "", "Memory", "Worst matchup", "Illegal"]
    return _section("Ratings", note, table(titles, rows, "ratings"))


def _matchups(result: Result) -> Html | None:
    names = [agent["agent"] for agent in result["agents"]]
    note = (
        "The win rate of each row's agent against a table of the column's, with its 95% margin in "
        "points. Blue is above a fair share and orange below. Mixed tables seat different agents."
    )
    matrices = (_matrix(one, names) for one in result["tables"])
    return _section("Matchups", note, matrices) if len(names) > 1 else None


def _matrix(played: Result, names: Sequence[str]) -> Iterator[Html]:
    fair = played["fair_share"]

    def cell(one: Result | None) -> Html:
        if one is None:
            return tag("td", class_="blank")
        rate, margin = wording.plus_minus(one).split()
        title = f"{span(one['win_rate_ci'])}; {wording.faults(played['mixed'] | one)}"
        shade = charts.heat_by_share(one["win_rate"], fair)
        return tag("td", rate, tag("small", margin), title=title, **shade)

    cells = {(one["agent"], one["vs"]): one for one in played["matchups"]}
    mixed = {one["agent"]: one for one in played["mixed"]["agents"]}
    ratings = {one["agent"]: one for one in played["ratings"]}
    rows = (
        [
            tag("th", name, tag("small", points(ratings[name]["rating"])), scope="row"),
            *(cell(cells.get((name, other))) for other in names),
            cell(mixed.get(name)),
        ]
        for name in names
    )
    facts = (
        f"fair share {percent(fair, 1)} · {plural(played['matchups'][0]['games'], 'game')} a "
        f"matchup · {played['truncated']:,} of {played['games']:,} truncated"
    )
    yield tag("h3", played["table"], tag("small", facts))
    yield table(["Agent, rating here", *names, "Mixed tables"], rows, "matrix")
    if cycles := played["cycles"]:
        items = tag("ul", (tag("li", wording.cycle(cycle)) for cycle in cycles))
        count = tag("b", f"{plural(len(cycles), 'cycle')} measured. ")
        yield tag("div", count, wording.CYCLE_NOTE, items, class_="cycles")


def _habits(result: Result) -> Html | None:
    habit = result["habit"]
    grids = [
        tag("figure", tag("figcaption", agent["agent"]), charts.habit_grid(habit, agent["habit"]))
        for agent in result["agents"]
        if any(map(any, agent["habit"]["turns"]))
    ]
    note = (
        f"{habit['title']}, in percent. {habit['note']} "
        f"A cell with fewer than {charts.FEWEST_TURNS} turns is left blank."
    )
    return _section("How they play", note, tag("div", grids, class_="panels")) if grids else None


def _curves(result: Result) -> Html | None:
    runs = [agent for agent in result["agents"] if agent["curves"]]
    pictures = [
        charts.line_chart(title, curves, style)
        for measure, (title, style) in MEASURES.items()
        if any(curves := [run["curves"].get(measure, []) for run in runs])
    ]
    note = "As logged in training, where each run had its own tables and opponents."
    legend, panels = (
        charts.legend([run["agent"] for run in runs]),
        tag("div", pictures, class_="panels"),
    )
    return _section("Learning curves", note, legend, panels) if runs else None


def _footer(result: Result) -> Html:
    return tag(
        "footer",
        f"Pigpen {result['pigpen']} · {result['env_id']} · seed {result['seed']}. "
        "Every agent plays every seat of the same deals, and intervals are taken over whole deals.",
    )
