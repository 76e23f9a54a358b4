"""The suites' tables in a Markdown page, each between two marker comments."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.loader import load_agent
from pigpen.agents.tables import game_of
from pigpen.arena.buta.exact import suite as exact
from pigpen.arena.buta.exact.report import leaderboard_rows
from pigpen.arena.buta.exact.suite import ExactSuite
from pigpen.arena.entrants import Entrant
from pigpen.arena.report.wording import percent, span
from pigpen.arena.stats.record import fair_shares_won
from pigpen.arena.suites import SUITES, Suite, get_suite, score
from pigpen.core.errors import InputError
from pigpen.core.files import read_text, write_atomically
from pigpen.core.markdown import MAX_PAGE_BYTES, markdown_table, markers, with_section
from pigpen.core.text import printable
from pigpen.envs.registry import get_game
from pigpen.jobs.runner import Failure, Job, run_jobs

_MARKUP = re.compile(r"([\\`*_\[\]<>|&~$])")


def update(
    page: Path,
    agents: Sequence[str] = (),
    suite: str | None = None,
    *,
    workers: int | None = 1,
    progress: bool = False,
) -> dict[str, str]:
    """Score the built-in CPUs and `agents`, and rewrite the tables of `suite`, or of every suite.

    Returns the problems of the agents that failed, by name. The others are still written.
    """
    suites: list[Suite | ExactSuite] = [*SUITES.values(), ExactSuite()]
    if suite is not None:
        suites = [ExactSuite() if exact.is_exact_suite(suite) else get_suite(suite)]
    if page.suffix.lower() != ".md":
        raise InputError(f"the leaderboard is a Markdown page, and {page} does not end in .md")
    _rewritten(page, {one.name: "" for one in suites})  # A bad page is refused before the games.
    entries = [(one, entrant) for one in suites for entrant in _entrants(one, agents, suite)]
    jobs = [Job(None, _score, entry) for entry in entries]
    answers = dict(run_jobs(jobs, None, workers=workers, progress=progress))
    results: dict[str, list[dict[str, Any]]] = {one.name: [] for one in suites}
    problems = {}
    for index, (one, entrant) in enumerate(entries):
        if isinstance(answer := answers[index], Failure):
            problems[entrant.name] = answer.problem
        else:
            results[one.name].append(answer | {"agent": entrant.name})
    write_atomically(page, _rewritten(page, {s.name: _table(s, results[s.name]) for s in suites}))
    return problems


def _score(suite: Suite | ExactSuite, entrant: Entrant) -> dict[str, Any]:
    if isinstance(suite, ExactSuite):
        return exact.score(entrant.load())
    return score(entrant.load(), suite)


def _entrants(
    suite: Suite | ExactSuite, agents: Sequence[str], chosen: str | None
) -> list[Entrant]:
    game = get_game(suite.game)
    names = [
        name
        for name, cpu in built_in_cpus(game).items()
        if not cpu.slow and not any(map(cpu.why_not, suite.tables))
    ]
    names += [name for name in agents if chosen or _game_of(name) in (None, game.name)]
    return list({one.name: one for one in (Entrant.of(name, game) for name in names)}.values())


def _game_of(name: str) -> str | None:
    """`None` for a built-in CPU of every game."""
    if all(name.lower() in built_in_cpus(get_game(suite.game)) for suite in SUITES.values()):
        return None
    try:
        return load_agent(name).game.name
    except InputError:
        # This raises the real cause, unless the agent only fails to say which game it plays.
        load_agent(name, game_of([]).name)
        raise InputError(f"say with --suite where {name} is to play: {', '.join(SUITES)}") from None


def _table(suite: Suite | ExactSuite, results: list[dict[str, Any]]) -> str:
    if isinstance(suite, ExactSuite):
        named = [one | {"agent": _escaped(one["agent"])} for one in results]
        titles, *rows = leaderboard_rows(named)
        return markdown_table(titles, rows)
    titles = ["Agent", "Memory", "Score", "95% interval"]
    titles += [f"Against `{name}`" for name in suite.opponents]
    titles += ["Worst matchup", "Illegal", "Truncated"]
    voids = any(result["void_rate"] is not None for result in results)
    rows = []
    for result in sorted(results, key=lambda result: -result["score"]):
        matchups = result["matchups"]
        against = [
            fmean(one["win_rate"] for one in matchups if one["vs"][0] == name)
            for name in suite.opponents
        ]
        low = min(matchups, key=fair_shares_won)
        rows.append(
            [
                _escaped(result["agent"]),
                result["memory"],
                f"**{percent(result['score'], 1)}**",
                span(result["score_ci"], ".1%"),
                *(percent(rate, 1) for rate in against),
                f"{percent(low['win_rate'], 1)} against `{low['vs'][0]}`, {low['table']}",
                f"{result['illegal_actions']:,}",
                f"{result['truncated']:,}",
                *[percent(result["void_rate"], 1)] * voids,
            ]
        )
    note = f"{suite.games:,} games for each agent. A fair share is {percent(suite.fair_share, 1)}."
    return markdown_table(titles + ["Void deals"] * voids, rows) + f"\n\n{note}"


def _escaped(name: str) -> str:
    return _MARKUP.sub(r"\\\1", printable(name))


def _rewritten(page: Path, tables: dict[str, str]) -> str:
    """The page with these tables in it. A suite that it lacks gets a section at the end."""
    text = read_text(page, MAX_PAGE_BYTES) if page.exists() else "# Leaderboard\n"
    for name, table in tables.items():
        start, end = markers(name)
        if start not in text and end not in text:
            text += f"\n## {name}\n\n{start}\n{end}\n"
        text = with_section(text, name, table, page)
    return text
