"""Entering agents and results on a leaderboard: what `pigpen leaderboard` does."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from pigpen.agents.catalog import built_in_cpus, games_with_cpu
from pigpen.agents.loader import decider_of_game, load_agent
from pigpen.agents.trust import trusting
from pigpen.arena.entrants import Entrant
from pigpen.arena.isolation import isolated
from pigpen.arena.leaderboard.entries import Entry, EntryFolder, model_key, read_entries
from pigpen.arena.leaderboard.page import read_page, with_entries
from pigpen.arena.results import Result, make_folder
from pigpen.arena.suites import Suite, all_suites, get_suite, score, why_unfit
from pigpen.core.errors import InputError
from pigpen.core.files import write_atomically
from pigpen.core.version import __version__
from pigpen.envs.registry import get_game
from pigpen.envs.spec import GameSpec
from pigpen.jobs.runner import Failure, Job, run_jobs

_log = logging.getLogger("pigpen")


def update(
    page: Path,
    given: Sequence[str] = (),
    suite: str | None = None,
    *,
    workers: int | None = 1,
    trust: bool = False,
    progress: bool = False,
) -> dict[str, str]:
    """Add to the results that are stored beside `page`, and make its tables from all of them.

    The built-in CPUs are always entered. A model whose result is stored is not played again.

    Args:
        page: The Markdown page. The results of `board.md` are kept in the folder `board`.
        given: The names of agents to measure, and the paths of `.json` results to enter.
        suite: The one suite to update. By default it is every suite, or if only results are
            given, their suites.
        workers: The number of processes, or `None` for one on each core.
        trust: Lets a Stable-Baselines3 `.zip` be loaded.
        progress: Shows progress on stderr.

    Returns:
        The problem of each agent that failed, by name. The others are still entered.
    """
    if page.suffix.lower() != ".md":
        raise InputError(f"the leaderboard is a Markdown page, and {page} does not end in .md")
    files = [name for name in given if name.lower().endswith(".json")]
    agents = [name for name in given if name not in files]
    received = [entry for file in files for entry in read_entries(Path(file).expanduser())]
    suites = _chosen_suites(suite, agents, received)

    # Whatever can be refused is refused here, before a file is written or a game is played.
    read_page(page, suites)
    folders = {one.name: _folder(page, one) for one in suites}
    with trusting(trust):
        candidates = {one.name: list(_entrants(one, agents, suite is not None)) for one in suites}
    for folder in folders.values():
        make_folder(folder.path)

    for entry in received:
        _enter(entry, folders[entry.suite.name])
    matches = [
        (one, entrant)
        for one in suites
        for entrant in _not_yet_stored(candidates[one.name], folders[one.name])
    ]
    jobs = [Job(None, _measure, match) for match in matches]
    problems = {}
    # Each result is stored as it comes, so an interrupted command goes on from there.
    for index, answer in run_jobs(jobs, None, workers=workers, progress=progress):
        one, entrant = matches[index]
        if isinstance(answer, Failure):
            problems[entrant.name] = answer.problem
        else:
            _enter(Entry.of(answer, _is_built_in(entrant)), folders[one.name])

    # The page and the results are read again, because they may have changed during the games.
    text = read_page(page, suites)
    for one in suites:
        text = with_entries(text, one, _folder(page, one), page)
    write_atomically(page, text)
    return problems


def results_folder(page: Path) -> Path:
    """Where the results of a page are stored, in a folder for each suite."""
    return page.with_suffix("")


def _folder(page: Path, suite: Suite) -> EntryFolder:
    return EntryFolder(results_folder(page) / suite.name, suite)


def _chosen_suites(
    name: str | None, agents: Sequence[str], received: Sequence[Entry]
) -> list[Suite]:
    if name is not None:
        suite = get_suite(name)
        for entry in received:
            if entry.suite.name != suite.name:
                raise InputError(
                    f"the result of {entry.name} is on {entry.suite.name}, not on {suite.name}; "
                    "leave out --suite"
                )
        return [suite]
    if received and not agents:
        return list({entry.suite.name: entry.suite for entry in received}.values())
    return list(all_suites().values())


def _entrants(suite: Suite, agents: Sequence[str], is_named: bool) -> Iterator[Entrant]:
    """The built-in CPUs that the suite can measure, and then those of `agents`.

    A CPU that is slow, or is made of another agent, plays only if it is named. If the user named
    the suite, an agent that it cannot measure is refused and not passed over.
    """
    game = get_game(suite.game)
    built_in = [
        name
        for name, cpu in built_in_cpus(game).items()
        if not (cpu.slow or cpu.agent_options) and not any(map(cpu.why_not, suite.tables))
    ]
    own = [name for name in agents if is_named or _plays(name, game)]
    for name in dict.fromkeys([*built_in, *own]):
        agent = load_agent(name, game.id)
        if (problem := why_unfit(agent, suite)) is None:
            yield Entrant.of(name, agent)
        elif name in own and is_named:
            raise InputError(problem)
        elif name in own:
            _log.info("%s does not play %s: %s.", name, suite.name, problem)


def _plays(name: str, game: GameSpec) -> bool:
    """Whether the agent of that name is one for `game`."""
    name = decider_of_game(name)
    if games_with_cpu(name.lower()):
        return name.lower() in built_in_cpus(game)
    try:
        return load_agent(name).game.name == game.name
    except InputError:
        # This raises the real cause, unless the agent only fails to say which game it plays.
        load_agent(name, game.id)
        suites = ", ".join(all_suites())
        raise InputError(f"say with --suite where {name} is to play: {suites}") from None


def _not_yet_stored(entrants: Sequence[Entrant], folder: EntryFolder) -> Iterator[Entrant]:
    """Those that have to play. A policy of the user's own always has to, since it may be edited."""
    stored = {entry.model: entry.name for entry in folder.listed() if entry.model}
    earlier: dict[str, str] = {}  # The name of each model among the entrants so far.
    for entrant in entrants:
        model = model_key(entrant.name, entrant.model_hash, entrant.game)
        if _is_built_in(entrant):
            if model not in earlier and not _is_up_to_date(entrant, folder):
                yield entrant
        elif model and (name := earlier.get(model) or stored.get(model)):
            _say_already_listed(entrant.name, name, folder)
        else:
            yield entrant
        if model:
            earlier.setdefault(model, entrant.name)


def _is_built_in(entrant: Entrant) -> bool:
    return entrant.name in built_in_cpus(entrant.game)


def _is_up_to_date(cpu: Entrant, folder: EntryFolder) -> bool:
    """A built-in CPU plays again after an upgrade of Pigpen, which may have changed it."""
    return any(
        (entry.name, entry.model_hash, entry.result["pigpen"])
        == (cpu.name, cpu.model_hash, __version__)
        for entry in folder.entries
        if entry.is_built_in
    )


def _measure(suite: Suite, entrant: Entrant) -> Result:
    """As `pigpen bench` does. The suite itself travels, since a worker may not know its name."""
    agent = entrant.load()
    with isolated([agent], seed=0):
        result = score([agent], suite)
    # A `.zip` has travelled as ONNX, which has another hash.
    return result | {"model_hash": entrant.model_hash}


def _enter(entry: Entry, folder: EntryFolder) -> None:
    """Store a result, unless it would add nothing to one that the agent already has."""
    for other in folder.listed():
        adds_a_hash = entry.model is not None and other.model is None
        if entry.is_same_agent(other) and not (adds_a_hash or entry.is_built_in):
            _say_already_listed(entry.name, other.name, folder)
            return
    folder.add(entry)


def _say_already_listed(name: str, listed_as: str, folder: EntryFolder) -> None:
    _log.info("%s is already listed on %s, as %s.", name, folder.path.name, listed_as)
