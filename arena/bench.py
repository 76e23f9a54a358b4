"""How good one agent is: `pigpen.evaluate`, and what `pigpen bench` prints."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, cast, overload

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.agents.tables import choose_table, game_of
from pigpen.agents.trust import trusting
from pigpen.arena.isolation import isolated
from pigpen.arena.matchup import Matchup, describe_agent
from pigpen.arena.result_types import BenchResult, SuiteResult
from pigpen.arena.results import Result, all_untrained, difference, distinct_names, heading
from pigpen.arena.stats.intervals import Rate, margin
from pigpen.arena.stats.sizing import first_deals, more_deals
from pigpen.arena.suites import get_suite, score
from pigpen.core.errors import InputError
from pigpen.core.progress import Progress
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import checked_seed
from pigpen.jobs.threads import using_workers

DEFAULT_GAMES = 20_000


@overload
def evaluate(
    agent: Any,
    game: str | None = None,
    vs: Any = None,
    games: int | None = None,
    seed: int | None = 0,
    *,
    precision: float | None = None,
    compare: Any = None,
    suite: None = None,
    workers: int | None = None,
    trust: bool = False,
    progress: bool = False,
    **rules: Any,
) -> BenchResult: ...


@overload
def evaluate(
    agent: Any,
    game: str | None = None,
    vs: Any = None,
    games: int | None = None,
    seed: int | None = 0,
    *,
    precision: float | None = None,
    compare: Any = None,
    suite: str,
    workers: int | None = None,
    trust: bool = False,
    progress: bool = False,
    **rules: Any,
) -> SuiteResult: ...


@overload
def evaluate(
    agent: Any,
    game: str | None = None,
    vs: Any = None,
    games: int | None = None,
    seed: int | None = 0,
    *,
    precision: float | None = None,
    compare: Any = None,
    suite: str | None,
    workers: int | None = None,
    trust: bool = False,
    progress: bool = False,
    **rules: Any,
) -> BenchResult | SuiteResult: ...


def evaluate(
    agent: Any,
    game: str | None = None,
    vs: Any = None,
    games: int | None = None,
    seed: int | None = 0,
    *,
    precision: float | None = None,
    compare: Any = None,
    suite: str | None = None,
    workers: int | None = None,
    trust: bool = False,
    progress: bool = False,
    **rules: Any,
) -> BenchResult | SuiteResult:
    """Measure how often an agent wins. It plays every seat of each deal.

    A torch module may be in the middle of its training. It plays in evaluation mode, and its modes,
    gradients and buffers are left as they were. The same holds for the modules and random
    generators that a policy object has as attributes. The global generators of Python, NumPy and
    torch are seeded with `seed` during play, and are then put back.

    Args:
        agent: Anything that `load_agent` takes: a CPU's name, a file, a run, `module:attribute`,
            a torch module, a Stable-Baselines3 model, a policy object or a function.
        game: The game's name. By default it is that of the first agent that has one.
        vs: One opponent for all the other seats, or a list with one for each, going left from the
            agent. By default it is the game's usual simple CPU.
        games: How many games to play, rounded up to whole deals. The default is 20,000, and the
            limit 100 million.
        seed: Picks the deals, which are unrelated to any deals of training.
        precision: In place of `games`, play until both ends of each interval are this close to
            the figure. It is from 0.0005 to 0.5, where 0.005 is half a percentage point.
        compare: A second agent, which plays the same deals.
        suite: The name of a fixed benchmark. It takes the place of `vs`, `games`, `seed`,
            `precision` and `rules`.
        workers: How many threads share the games, which does not change the result. By default
            there is one for each core. A torch module, or code of your own, plays on one thread.
        trust: Lets a Stable-Baselines3 `.zip` be loaded, which can run any code.
        progress: Shows progress on stderr.
        **rules: Rule options, such as `players=3`. The options that are left out are those that
            the named models were trained for, or else the game's defaults.

    Returns:
        A `BenchResult`, or with a suite a `SuiteResult`. `pigpen bench --json` prints the same.

    Raises:
        InputError: An argument is not valid, an agent cannot be loaded or fails in play, or the
            models were trained at different tables and no rule option chooses between them.

    Example:
        >>> import pigpen
        >>> result = pigpen.evaluate("safe", vs="safe", games=200, players=2)
        >>> result["win_rate"], result["fair_share"], result["deals"]
        (0.5, 0.5, 100)
    """
    contenders = [agent] if compare is None else [agent, compare]
    rivals = as_list(vs)
    seed = checked_seed(seed)
    with isolated([*contenders, *rivals], seed), trusting(trust), using_workers(workers):
        if suite is not None:
            refuse_beside_suite(rivals, games, seed, rules, precision)
            return cast(SuiteResult, score(contenders, get_suite(suite, game), progress))
        result = _at_a_table(contenders, rivals, game, games, seed, precision, progress, rules)
        return cast(BenchResult, result)


def refuse_beside_suite(
    vs: Sequence[Any], games: Any, seed: int, rules: Iterable[str], precision: Any = None
) -> None:
    """Raise if the caller chose anything that a suite fixes."""
    is_chosen = {
        "vs": len(vs) > 0,
        "games": games is not None,
        "precision": precision is not None,
        "seed": seed != 0,
    }
    chosen = [name for name in is_chosen if is_chosen[name]] + list(rules)
    if chosen:
        raise InputError(
            f"a suite fixes its tables, opponents and deals; leave out {', '.join(chosen)}"
        )


def as_list(agents: Any) -> list[Any]:
    """A list, from several agents, from one, or from `None`."""
    if agents is None:
        return []
    return list(agents) if isinstance(agents, list | tuple) else [agents]


def _at_a_table(
    contenders: Sequence[Any],
    rivals: Sequence[Any],
    game_name: str | None,
    games: int | None,
    seed: int,
    precision: float | None,
    progress: bool,
    rules: Mapping[str, Any],
) -> Result:
    game = game_of([*contenders, *rivals], game_name)
    rivals = rivals or [game.default_opponent]
    agents = [load_agent(one, game.id) for one in contenders]
    # Each contender gets opponents of its own, since a user's policy may have a generator.
    opponents = [_load_each_once(rivals, game) for _ in agents]
    everyone = [*agents, *opponents[0]]
    table = choose_table(game, everyone, rules)
    deals = first_deals(DEFAULT_GAMES if games is None else games, precision, table.players)
    matchups = [
        Matchup(game, agent, table, vs, seed) for agent, vs in zip(agents, opponents, strict=True)
    ]
    with Progress("games", shown=progress) as bar:
        while deals > len(matchups[0].scores):
            bar.total = deals * table.players * len(matchups)
            for matchup in matchups:
                matchup.play_until(deals, bar)
            deals = more_deals(deals, _margins([one.scores for one in matchups]), precision)

    all_names = distinct_names([*contenders, *rivals], [one.name for one in everyone])
    names, opponent_names = all_names[: len(agents)], all_names[len(agents) :]
    sides = [
        describe_agent(agent, name) | matchup.result([name, *opponent_names])
        for agent, name, matchup in zip(agents, names, matchups, strict=True)
    ]
    result = heading("bench", game) | sides[0] | all_untrained(sides)
    if len(sides) == 2:
        result |= {"compare": sides[1], **difference(matchups[0].scores, matchups[1].scores)}
    return result


def _load_each_once(given: Sequence[Any], game: GameSpec) -> list[Agent]:
    """An agent that is named for several seats is loaded once, so that it answers in one batch."""
    keys = [os.fspath(one) if isinstance(one, str | os.PathLike) else id(one) for one in given]
    distinct = dict(zip(keys, given, strict=True))
    loaded = {key: load_agent(one, game.id) for key, one in distinct.items()}
    return [loaded[key] for key in keys]


def _margins(scores: Sequence[np.ndarray]) -> Iterator[float]:
    """How far the interval of each win rate reaches, and with two agents that of the difference."""
    for own in scores:
        yield Rate.of(own).margin()
    if len(scores) == 2:
        gap = difference(*scores)
        yield margin(gap["difference"], gap["difference_ci"])
