"""All against all: `pigpen.tournament`, and the command that calls it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

from pigpen.agents.tables import choose_table, game_of, is_untrained
from pigpen.agents.trust import trusting
from pigpen.arena.entrants import CUSTOM, Entrant
from pigpen.arena.matchup_suite import MatchupSuite
from pigpen.arena.result_types import TournamentResult
from pigpen.arena.results import heading
from pigpen.arena.stats.habits import describe_habit
from pigpen.arena.stats.sizing import MAX_GAMES, first_deals, more_deals
from pigpen.arena.suites import get_suite
from pigpen.arena.tournament.field import Agents, enter_all
from pigpen.arena.tournament.folder import JOBS, REPORT, prepare_folder, save
from pigpen.arena.tournament.match_jobs import MatchJob, pairings, plan
from pigpen.arena.tournament.standings import Standings, summarise
from pigpen.core.errors import AgentError, InputError, brief, plain
from pigpen.core.files import PathLike
from pigpen.core.text import printable
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import MAX_SEED, checked_seed
from pigpen.games.options import Rules
from pigpen.jobs.cache import HOW_TO_GO_ON, digest
from pigpen.jobs.runner import Failure, run_jobs

DEFAULT_GAMES = 10_000
MAX_AGENTS = 32


def tournament(
    agents: Agents,
    game: str | None = None,
    *,
    suite: str | None = None,
    games: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    trust: bool = False,
    progress: bool = False,
    **rules: Any,
) -> TournamentResult:
    """Play all against all, rate the agents, and write a report.

    An agent that raises, answers in the wrong shape or crashes its worker is named under
    `failures`. All else is then as if it had not been entered.

    Args:
        agents: From 2 to 32 agents, as a list or as a dict whose keys name them. Each is anything
            that `load_agent` takes, and an object must be one that cloudpickle can copy. In a
            list, objects with one name are numbered, as in `PPO #2`. If none is a built-in CPU,
            the game's usual simple CPU joins as the anchor of the ratings.
        game: The game's name. By default it is that of the first agent that has one.
        suite: The name of a suite of matchups. It gives the tables, and the default `games` and
            `seed`.
        games: How many games each matchup has. The default is 10,000, and all matchups together
            may have 100 million.
        precision: In place of `games`, play until both ends of each win rate's interval are this
            close to it. It is from 0.0005 to 0.5.
        seed: Picks the deals. The default is 0.
        out: The folder for the reports and the finished jobs. By default it is one in `runs/`.
            The same call goes on from the jobs that are in it.
        workers: The number of local processes. By default there is one for each core.
        scheduler: The address of a Dask scheduler, whose workers are used instead.
        resume: Also reuses the finished jobs that ran your own code, which may have changed.
        trust: Lets a Stable-Baselines3 `.zip` be loaded, which can run any code.
        progress: Shows progress on stderr.
        **rules: Rule options, such as `players=3`. The options that are left out are those that
            the models were trained for, or else the game's defaults.

    Returns:
        A `TournamentResult`. `pigpen tournament --json` prints the same.

    Raises:
        InputError: An argument is not valid, a name cannot be loaded, `out` holds other files of
            the same names, or a job fails and no agent but the anchor is to blame.

    Example:
        >>> import pigpen
        >>> result = pigpen.tournament(["safe", "flip"], games=20, players=2, workers=1)
        >>> [agent["agent"] for agent in result["agents"]]
        ['safe', 'flip']
    """
    with trusting(trust):
        event = Tournament.of(
            agents, game, suite=suite, games=games, precision=precision, seed=seed, rules=rules
        )
    folder = Path("runs", f"tournament-{event.name}") if out is None else Path(out).expanduser()
    prepare_folder(folder)
    result = event.play(
        folder / JOBS, workers=workers, scheduler=scheduler, resume=resume, progress=progress
    )
    save(result, folder)
    logging.getLogger("pigpen").info(
        printable(f"Wrote {folder / REPORT}, with JSON and CSV beside it.")
    )
    return cast(TournamentResult, result)


@dataclass(frozen=True)
class Tournament:
    """A tournament that has been checked, and is ready to be played.

    Attributes:
        game: Its game.
        entrants: The agents that could be loaded.
        anchor: The built-in CPU that is rated 0.
        deals: For each table, the deals of a matchup. With a precision, more may follow.
        precision: How close the ends of each interval must come, or `None`.
        seed: The first table's seed. Each later table adds 1.
        suite: The name of the suite that gave the tables, or `None`.
        untrained: For each table, the names of the agents that were trained for others.
        absent: The problem of each agent that failed before a card was dealt, by name.
    """

    game: GameSpec
    entrants: tuple[Entrant, ...]
    anchor: Entrant
    deals: dict[Rules, int]
    precision: float | None
    seed: int
    suite: str | None
    untrained: dict[Rules, list[str]]
    absent: dict[str, str]

    @classmethod
    def of(
        cls,
        agents: Agents,
        game: str | None = None,
        *,
        suite: str | None = None,
        games: int | None = None,
        precision: float | None = None,
        seed: int | None = None,
        rules: Mapping[str, Any] | None = None,
    ) -> Self:
        """Checks everything that can be checked before play. `games` is for each matchup."""
        if not isinstance(agents, list | tuple | Mapping):
            raise InputError(
                f"a tournament takes a list of agents, or a dict by name, not {brief(agents)}"
            )
        if games is not None and precision is not None:
            raise InputError("precision picks the number of games; give it or games, not both")
        if len(agents) > MAX_AGENTS:
            raise InputError(f"a tournament takes at most {MAX_AGENTS} agents, not {len(agents)}")
        rules = rules or {}
        fixed = None if suite is None else _matchup_suite(suite, game, rules)
        given = list(agents.values() if isinstance(agents, Mapping) else agents)
        spec = game_of(given, fixed.game if fixed else game)
        loaded, anchor, absent = enter_all(agents, spec)
        tables = fixed.tables if fixed else [choose_table(spec, loaded.values(), rules)]
        deals, untrained = {}, {}
        for table in tables:
            usual = fixed.deals * table.players if fixed else DEFAULT_GAMES
            deals[table] = first_deals(usual if games is None else games, precision, table.players)
            untrained[table] = [one.name for one in loaded if is_untrained(loaded[one], table)]
        if seed is None:
            seed = fixed.seed if fixed else 0
        return cls(
            game=spec,
            entrants=tuple(loaded),
            anchor=anchor,
            deals=deals,
            precision=plain(precision),
            seed=checked_seed(seed),
            suite=fixed.name if fixed else None,
            untrained=untrained,
            absent=absent,
        )

    @property
    def name(self) -> str:
        """A name that is the same for the same tournament, and different for any other."""
        tables = [(table.model_dump(mode="json"), deals) for table, deals in self.deals.items()]
        agents = [entrant.identity for entrant in self.entrants]
        return f"{self.game.id}-{digest([agents, tables, self.precision, self.seed])[:8]}"

    def play(
        self,
        folder: Path | None = None,
        *,
        workers: int | None = 1,
        scheduler: str | None = None,
        resume: bool = False,
        progress: bool = False,
    ) -> dict[str, Any]:
        """The result, as JSON-ready data. Finished jobs are kept in `folder`.

        An agent that fails is reported, and the rest is as if it had never been entered.
        """
        deals, failures = dict(self.deals), dict(self.absent)
        finished: dict[MatchJob, Any] = {}
        # Another pass follows if an agent has failed, or if an interval is still too wide.
        while True:
            entrants = [entrant for entrant in self.entrants if entrant.name not in failures]
            matches = self._plan(entrants, deals)
            new = [match for match in matches if match not in finished]
            jobs = [match.job() for match in new]
            answers = run_jobs(
                jobs, folder, workers=workers, scheduler=scheduler, resume=resume, progress=progress
            )
            finished |= {new[index]: answer for index, answer in answers}
            if blamed := self._blame({match: finished[match] for match in matches}):
                failures |= blamed
                continue
            standings = {
                table: Standings(entrants, table, self.untrained[table]) for table in deals
            }
            for match in matches:
                standings[match.table].add(match, finished[match])
            needed = {
                table: more_deals(deals[table], standings[table].margins(), self.precision)
                for table in deals
            }
            if needed == deals:
                break
            deals = needed
        hashes = {entrant.name: entrant.model_hash for entrant in self.entrants}
        return {
            **heading("tournament", self.game),
            "suite": self.suite,
            "seed": self.seed,
            "anchor": self.anchor.name,
            "failures": [
                {"agent": name, "model_hash": hashes.get(name), "problem": problem}
                for name, problem in failures.items()
            ],
            "habit": describe_habit(self.game),
            **summarise(entrants, [*standings.values()], entrants.index(self.anchor), self.seed),
        }

    def _plan(self, entrants: Sequence[Entrant], deals: dict[Rules, int]) -> list[MatchJob]:
        games = sum(
            len(pairings(entrants, table)) * table.players * count for table, count in deals.items()
        )
        if games > MAX_GAMES:
            raise InputError(
                f"this tournament's matchups would take {games:,} games, and the limit is "
                f"{MAX_GAMES:,}; name fewer agents, or ask for fewer games or less precision"
            )
        return [
            match
            for row, (table, count) in enumerate(deals.items())
            for match in plan(entrants, table, (self.seed + row) & MAX_SEED, count)
        ]

    def _blame(self, answers: dict[MatchJob, Any]) -> dict[str, str]:
        """The first problem of each agent that failed. Raises if no agent is to blame."""
        failed = {match: one for match, one in answers.items() if isinstance(one, Failure)}
        blamed: dict[str, str] = {}
        for match, failure in failed.items():
            suspects = [entrant.name for entrant in match.entrants if entrant.kind == CUSTOM]
            if failure.agent == self.anchor.name:
                raise AgentError(self.anchor.name, failure.problem)
            if any(failure.agent == entrant.name for entrant in match.entrants):
                blamed.setdefault(str(failure.agent), failure.problem)
            elif len(suspects) == 1:
                blamed.setdefault(suspects[0], f"was playing when a job failed: {failure.problem}")
        if failed and not blamed:
            raise InputError(f"a job failed: {next(iter(failed.values())).problem}; {HOW_TO_GO_ON}")
        return blamed


def _matchup_suite(name: str, game: str | None, rules: Mapping[str, Any]) -> MatchupSuite:
    suite = get_suite(name, game)
    if not isinstance(suite, MatchupSuite):
        raise InputError(f"the suite {suite.name} scores agents one by one, in 'pigpen bench'")
    if rules:
        raise InputError(f"the suite {suite.name} sets the tables; leave out {', '.join(rules)}")
    return suite
