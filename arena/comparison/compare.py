"""`pigpen.compare`: playing every seed of every method on the same deals."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from pigpen.agents.agent import Agent
from pigpen.agents.opponents import load_opponents, refuse_unfit
from pigpen.agents.tables import choose_table
from pigpen.agents.trust import trusting
from pigpen.arena.bench import DEFAULT_GAMES, as_list, evaluate, refuse_beside_suite
from pigpen.arena.comparison.methods import Method, blaming, load_methods
from pigpen.arena.comparison.report import prepare_folder, save
from pigpen.arena.comparison.summary import summarise
from pigpen.arena.isolation import isolated
from pigpen.arena.result_types import ComparisonResult
from pigpen.arena.results import heading
from pigpen.arena.stats.sizing import MAX_GAMES, first_deals
from pigpen.arena.suites import Suite, get_suite, why_unfit
from pigpen.core.errors import InputError
from pigpen.core.files import PathLike
from pigpen.core.progress import Progress
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import checked_seed
from pigpen.games.options import Rules


def compare(
    methods: Mapping[str, Any],
    game: str | None = None,
    vs: Any = None,
    games: int | None = None,
    seed: int | None = 0,
    *,
    suite: str | None = None,
    out: PathLike | None = None,
    trust: bool = False,
    progress: bool = False,
    **rules: Any,
) -> ComparisonResult:
    """Compare training methods over their seeds. Every agent plays the same deals.

    A seed's score is its win rate, or on a suite the suite's own measure.

    Args:
        methods: Each method by its name, for up to 100 methods and 2,000 agents. A method is a
            list with an agent for each of two seeds or more, a pattern such as `runs/mine-*`, or
            a sweep's folder, in which each setting becomes a method. It can also be the name of a
            built-in CPU, as a fixed reference. For a learning curve, a seed is a run folder or a
            dict from training steps to checkpoints. The last checkpoint is the seed's agent, and
            in place of an earlier one you may give its score.
        game: The game's name. By default it is that of the first agent that has one.
        vs: One opponent for all the other seats, or a list with one for each. By default it is the
            game's usual simple CPU.
        games: How many games each agent plays. The default is 20,000, and all agents together may
            play 100 million.
        seed: Picks the deals.
        suite: The name of a fixed benchmark. It takes the place of `vs`, `games`, `seed` and
            `rules`.
        out: A folder for the tables and the figure. Without it nothing is written.
        trust: Lets a Stable-Baselines3 `.zip` be loaded, which can run any code.
        progress: Shows progress on stderr.
        **rules: Rule options, such as `players=3`. The options that are left out are those that
            the models were trained for, or else the game's defaults.

    Returns:
        A `ComparisonResult`. `pigpen compare --json` prints the same.

    Raises:
        InputError: An agent fails in play. Or, before any play: a method has a single seed, two
            of its seeds are the same model, the agents play different games, `out` holds other
            files of the same names, or an argument is not valid.

    Example:
        >>> import pigpen
        >>> result = pigpen.compare({"weak": "flip", "strong": "safe"}, games=200, players=2)
        >>> [method["name"] for method in result["methods"]]
        ['strong', 'weak']
        >>> result["beats"]["strong"]["weak"]
        1.0
    """
    seed, rivals = checked_seed(seed), as_list(vs)
    folder = None if out is None else Path(out).expanduser()
    chosen_suite = None if suite is None else get_suite(suite, game)
    with isolated([], seed), trusting(trust):
        if chosen_suite is None:
            spec, loaded = load_methods(methods, game, rivals)
            table = _choose_table(spec, loaded, rivals, rules)
            deals = first_deals(DEFAULT_GAMES if games is None else games, None, table.players)
            games = deals * table.players
            _check_at_table(loaded, table, games)
            play = partial(
                evaluate, game=spec.id, vs=rivals, games=games, seed=seed, **table.model_dump()
            )
        else:
            refuse_beside_suite(rivals, games, seed, rules)
            spec, loaded = load_methods(methods, chosen_suite.game, [])
            _check_on_suite(loaded, chosen_suite)
            play = partial(evaluate, suite=chosen_suite.name)
        if folder is not None:
            prepare_folder(folder)

        agents, results = _method_of_each_agent(loaded), {}
        with Progress("agents", len(agents), shown=progress) as bar:
            for agent, method_name in agents.items():
                with blaming(method_name):
                    results[agent] = play(agent)
                bar.advance()
    result = heading("comparison", spec) | summarise(loaded, results, chosen_suite)
    if folder is not None:
        save(result, folder)
    return cast(ComparisonResult, result)


def _choose_table(
    game: GameSpec, methods: Sequence[Method], vs: Sequence[Any], rules: Mapping[str, Any]
) -> Rules:
    final_agents = [seed.agent for method in methods for seed in method.seeds]
    # The opponents have a say in the table, so they are loaded before its players are known.
    opponents, _ = load_opponents(vs or None, game, players=max(len(vs), 1) + 1)
    table = choose_table(game, [*final_agents, *opponents], rules)
    opponents, _ = load_opponents(vs or None, game, table.players)
    refuse_unfit(opponents, table)
    return table


def _method_of_each_agent(methods: Sequence[Method]) -> dict[Agent, str]:
    """Everyone who is to play, checkpoints included, with the name of their method."""
    return {
        agent: method.name for method in methods for seed in method.seeds for agent in seed.agents
    }


def _check_at_table(methods: Sequence[Method], table: Rules, games: int) -> None:
    agents = _method_of_each_agent(methods)
    _refuse_too_many(len(agents) * games)
    for agent, method_name in agents.items():
        with blaming(method_name):
            refuse_unfit([agent], table)


def _check_on_suite(methods: Sequence[Method], suite: Suite) -> None:
    agents = _method_of_each_agent(methods)
    _refuse_too_many(len(agents) * suite.work.amount)
    for agent, method_name in agents.items():
        with blaming(method_name):
            if problem := why_unfit(agent, suite):
                raise InputError(problem)


def _refuse_too_many(games: int) -> None:
    if games > MAX_GAMES:
        raise InputError(
            f"this comparison would take {games:,} games, and the limit is {MAX_GAMES:,}; "
            "give fewer agents, or ask for fewer games"
        )
