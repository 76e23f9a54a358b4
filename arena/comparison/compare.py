"""`pigpen.compare`: scoring every seed of every method in the same way."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from pigpen.agents.agent import Agent
from pigpen.agents.trust import trusting
from pigpen.arena.bench import as_list, refuse_beside_suite
from pigpen.arena.comparison import measures
from pigpen.arena.comparison.measures import Scoring
from pigpen.arena.comparison.methods import Method, blaming, load_methods
from pigpen.arena.comparison.report import prepare_folder, save
from pigpen.arena.comparison.summary import summarise
from pigpen.arena.isolation import isolated
from pigpen.arena.result_types import ComparisonResult
from pigpen.arena.results import heading
from pigpen.arena.stats.sizing import MAX_GAMES
from pigpen.arena.suites import Measure, get_suite
from pigpen.core.errors import InputError, brief, pick
from pigpen.core.files import PathLike
from pigpen.core.progress import Progress
from pigpen.games.chance import checked_seed

_NAMED_MEASURES = ("exploitability",)


def compare(
    methods: Mapping[str, Any],
    game: str | None = None,
    vs: Any = None,
    games: int | None = None,
    seed: int | None = 0,
    *,
    suite: str | None = None,
    measure: str | Callable[[Agent], float] | None = None,
    lower_is_better: bool = False,
    title: str | None = None,
    out: PathLike | None = None,
    trust: bool = False,
    progress: bool = False,
    **rules: Any,
) -> ComparisonResult:
    """Compare training methods over their seeds. Every agent plays the same deals.

    A seed's score is its win rate, unless you give a `suite` or a `measure`.

    Args:
        methods: Each method by its name, for up to 100 methods and 2,000 agents. A method is a
            list with an entry for each of two seeds or more, a pattern such as `runs/mine-*`, or a
            sweep's folder, in which each setting becomes a method. A seed is an agent, or for a
            learning curve a run folder or a dict from training steps to checkpoints. In place of
            any agent you may give its score, measured elsewhere. One agent or score that is not in
            a list is a fixed reference, which the figure shows as a line.
        game: The game's name. By default it is that of the first agent that has one.
        vs: One opponent for all the other seats, or a list with one for each. By default it is the
            game's usual simple CPU.
        games: How many games each agent plays. The default is 20,000, and all agents together may
            play 100 million.
        seed: Picks the deals.
        suite: The name of a fixed benchmark. It takes the place of `vs`, `games`, `seed` and
            `rules`.
        measure: `"exploitability"` scores each agent by `pigpen.exploitability`, at the table of
            `rules`. A function is called with each agent, as `load_agent` returns it, and gives
            any finite number. Neither goes with `vs`, `games` or `suite`, and a function takes no
            `rules`. Scores are plain numbers too, and not shares of the win, if there is no agent
            and none of these arguments.
        lower_is_better: For scores that are plain numbers, whether the lowest is the best.
        title: What the tables and the figure call such scores. By default it is "Score".
        out: A folder for the tables and the figure. Without it nothing is written.
        trust: Lets a Stable-Baselines3 `.zip` be loaded, which can run any code.
        progress: Shows progress on stderr.
        **rules: Rule options, such as `players=3`. The options that are left out are those that
            the models were trained for, or else the game's defaults.

    Returns:
        A `ComparisonResult`. `pigpen compare --json` prints the same.

    Raises:
        InputError: An agent fails, or the measure gives no number. Or, before any play: a list has
            a single seed, two seeds are the same model, the agents play different games, `out`
            holds other files of the same names, or an argument is not valid.

    Example:
        >>> import pigpen
        >>> result = pigpen.compare({"weak": "flip", "strong": "safe"}, games=200, players=2)
        >>> [method["name"] for method in result["methods"]]
        ['strong', 'weak']
        >>> result["beats"]["strong"]["weak"]
        1.0
        >>> methods = {"mine": [0.02, 0.03, 0.04], "safe": "safe"}
        >>> result = pigpen.compare(methods, measure="exploitability", players=3, suits=2, ranks=3)
        >>> [round(method["mean"], 3) for method in result["methods"]]
        [0.03, 0.039]
    """
    seed, rivals = checked_seed(seed), as_list(vs)
    folder = None if out is None else Path(out).expanduser()
    chosen_suite = None if suite is None else get_suite(suite, game)
    asks_for_games = bool(rivals) or games is not None or suite is not None
    _check_measure(measure, asks_for_games, rules)
    if chosen_suite is not None:
        refuse_beside_suite(rivals, games, seed, rules)
        game = chosen_suite.game
    with isolated([], seed), trusting(trust):
        spec, loaded = load_methods(methods, game, rivals)
        agents, final_agents = _method_of_each_agent(loaded), _final_agents(loaded)
        if chosen_suite is not None:
            scoring = measures.by_suite(chosen_suite)
        elif callable(measure):
            scoring = measures.by_function(measure)
        elif measure is not None:
            scoring = measures.by_exploitability(spec, final_agents, rules)
        elif agents or asks_for_games or rules:
            scoring = measures.by_win_rate(spec, final_agents, rivals, games, seed, rules)
        else:
            scoring = measures.GIVEN_SCORES
        scoring = _described(scoring, title, lower_is_better)
        _check_methods(loaded, scoring)
        if folder is not None:
            prepare_folder(folder)

        results = {}
        with Progress("agents", len(agents), shown=progress) as bar:
            for agent, method_name in agents.items():
                with blaming(method_name):
                    results[agent] = scoring.result_of(agent)
                bar.advance()
    result = heading("comparison", spec) | {"suite": chosen_suite.name if chosen_suite else None}
    result |= summarise(loaded, results, scoring)
    if folder is not None:
        save(result, folder)
    return cast(ComparisonResult, result)


def _check_measure(measure: object, asks_for_games: bool, rules: Mapping[str, Any]) -> None:
    if measure is None:
        return
    if not callable(measure):
        pick("measure", measure, _NAMED_MEASURES)
    elif rules:
        raise InputError(
            f"a measure's function chooses its own table; leave out {', '.join(rules)}"
        )
    if asks_for_games:
        raise InputError("a measure takes the place of games; leave out vs, games and suite")


def _described(scoring: Scoring, title: str | None, lower_is_better: bool) -> Scoring:
    """Add what the user says of scores whose meaning Pigpen does not know."""
    measure = scoring.measure
    if scoring.is_share:
        if title is not None or (lower_is_better and not measure.lower_is_better):
            raise InputError(
                "title and lower_is_better describe a measure of your own, and this comparison's "
                f"is {brief(measure.title)}"
            )
        return scoring
    if title is None:
        title = measure.title
    if not (isinstance(title, str) and title.strip()):
        raise InputError(f"title must be text, not {brief(title)}")
    return scoring._replace(measure=Measure(measure.key, title, bool(lower_is_better)))


def _method_of_each_agent(methods: Sequence[Method]) -> dict[Agent, str]:
    """Everyone who is to be measured, checkpoints included, with the name of their method."""
    return {
        agent: method.name for method in methods for seed in method.seeds for agent in seed.agents
    }


def _final_agents(methods: Sequence[Method]) -> list[Agent]:
    finals = (seed.final for method in methods for seed in method.seeds)
    return [final for final in finals if isinstance(final, Agent)]


def _check_methods(methods: Sequence[Method], scoring: Scoring) -> None:
    games = len(_method_of_each_agent(methods)) * scoring.games
    if games > MAX_GAMES:
        raise InputError(
            f"this comparison would take {games:,} games, and the limit is {MAX_GAMES:,}; "
            "give fewer agents, or ask for fewer games"
        )
    for method in methods:
        with blaming(method.name):
            for point in (point for seed in method.seeds for point in seed.points):
                if isinstance(point, Agent):
                    scoring.refuse_unfit(point)
                elif scoring.is_share:
                    _check_share(point, scoring.measure)


def _check_share(score: float, measure: Measure) -> None:
    # A regret or a gain is a difference of two shares, so an estimate of it can be negative.
    lowest = -1 if measure.lower_is_better else 0
    if not lowest <= score <= 1:
        raise InputError(
            f"a score of {brief(measure.title)} must be a share from {lowest} to 1, not {score:g}"
        )
