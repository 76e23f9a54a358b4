"""All against all: what `pigpen tournament` runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pigpen.agents.tables import game_of
from pigpen.arena.bench import heading
from pigpen.arena.entrants import BUILT_IN, CUSTOM, Entrant
from pigpen.arena.stats.habits import describe_habit
from pigpen.arena.stats.sizing import MAX_GAMES, first_deals, more_deals
from pigpen.arena.suites import get_suite
from pigpen.arena.tournament.match_jobs import MatchJob, plan
from pigpen.arena.tournament.standings import Standings, summarise
from pigpen.core.errors import AgentError, InputError, brief
from pigpen.core.files import PathLike
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import MAX_SEED, checked_seed
from pigpen.games.options import Rules
from pigpen.jobs.cache import digest
from pigpen.jobs.runner import Failure, run_jobs

DEFAULT_GAMES = 10_000
MAX_AGENTS = 32


@dataclass(frozen=True)
class Tournament:
    game: GameSpec
    entrants: tuple[Entrant, ...]
    anchor: Entrant
    # Each table, with the number of deals that a matchup begins with.
    deals: dict[Rules, int]
    precision: float | None
    seed: int
    suite: str | None
    # The problems of agents that failed before a card was dealt, by name.
    absent: dict[str, str]

    @classmethod
    def of(
        cls,
        agents: Sequence[PathLike],
        game: str | None = None,
        *,
        suite: str | None = None,
        games: int | None = None,
        precision: float | None = None,
        seed: int | None = None,
        rules: Mapping[str, Any] | None = None,
    ) -> Self:
        """Checks everything that can be checked before play. `games` is for each matchup."""
        if len(agents) > MAX_AGENTS:
            raise InputError(f"a tournament takes at most {MAX_AGENTS} agents, not {len(agents)}")
        fixed = None if suite is None else get_suite(suite, game)
        if fixed and rules:
            raise InputError(
                f"the suite {fixed.name} sets the tables; leave out {', '.join(rules)}"
            )
        played = game_of(agents, fixed.game if fixed else game)
        deals = {}
        for table in fixed.tables if fixed else [played.rules.parse(rules or {})]:
            usual = fixed.deals * table.players if fixed else DEFAULT_GAMES
            deals[table] = first_deals(usual if games is None else games, precision, table.players)
        seed = checked_seed((fixed.seed if fixed else 0) if seed is None else seed)
        entrants, anchor, absent = _enter(agents, played)
        name = fixed.name if fixed else None
        return cls(played, entrants, anchor, deals, precision, seed, name, absent)

    @property
    def name(self) -> str:
        """The same for the same tournament, and different for any other."""
        tables = [(table.model_dump(mode="json"), deals) for table, deals in self.deals.items()]
        agents = [entrant.identity for entrant in self.entrants]
        return f"{self.game.name}-{digest([agents, tables, self.precision, self.seed])[:8]}"

    def play(
        self,
        folder: Path | None = None,
        *,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: bool = False,
    ) -> dict[str, Any]:
        """The result, as JSON-ready data. Finished jobs are kept in `folder`.

        An agent that fails is reported, and the rest is as if it had never been entered.
        """
        deals, failures = dict(self.deals), dict(self.absent)
        finished: dict[MatchJob, Any] = {}
        while True:
            entrants = [entrant for entrant in self.entrants if entrant.name not in failures]
            bouts = self._plan(entrants, deals)
            new = [bout for bout in bouts if bout not in finished]
            jobs = [bout.job() for bout in new]
            answers = run_jobs(
                jobs, folder, workers=workers, scheduler=scheduler, progress=progress
            )
            finished |= {new[index]: answer for index, answer in answers}
            if blamed := self._blame({bout: finished[bout] for bout in bouts}):
                failures |= blamed
                continue
            standings = {table: Standings(entrants, table) for table in deals}
            for bout in bouts:
                standings[bout.table].add(bout, finished[bout])
            needed = {
                t: more_deals(deals[t], standings[t].margins(), self.precision) for t in deals
            }
            if needed == deals:
                break
            deals = needed
        return {
            **heading("tournament", self.game),
            "suite": self.suite,
            "seed": self.seed,
            "anchor": self.anchor.name,
            "failures": [{"agent": name, "problem": text} for name, text in failures.items()],
            "habit": describe_habit(self.game),
            **summarise(entrants, [*standings.values()], entrants.index(self.anchor), self.seed),
        }

    def _plan(self, entrants: Sequence[Entrant], deals: dict[Rules, int]) -> list[MatchJob]:
        matchups = len(entrants) * (len(entrants) - 1)
        if (games := matchups * sum(n * table.players for table, n in deals.items())) > MAX_GAMES:
            raise InputError(
                f"this tournament's matchups would take {games:,} games, and the limit is "
                f"{MAX_GAMES:,}; name fewer agents, or ask for fewer games or less precision"
            )
        return [
            bout
            for row, (table, count) in enumerate(deals.items())
            for bout in plan(entrants, table, (self.seed + row) & MAX_SEED, count)
        ]

    def _blame(self, answers: dict[MatchJob, Any]) -> dict[str, str]:
        """The first problem of each agent that failed. Raises if a failure is nobody's."""
        failed = {bout: one for bout, one in answers.items() if isinstance(one, Failure)}
        blamed: dict[str, str] = {}
        for bout, failure in failed.items():
            suspects = [entrant.name for entrant in bout.entrants if entrant.kind == CUSTOM]
            if failure.agent == self.anchor.name:
                raise AgentError(self.anchor.name, failure.problem)
            if any(failure.agent == entrant.name for entrant in bout.entrants):
                blamed.setdefault(str(failure.agent), failure.problem)
            elif len(suspects) == 1:
                blamed.setdefault(suspects[0], f"was playing when a job failed: {failure.problem}")
        if failed and not blamed:
            raise InputError(
                f"a job failed: {next(iter(failed.values())).problem}; "
                "finished jobs are kept, so the same command goes on from there"
            )
        return blamed


def _enter(
    agents: Sequence[PathLike], game: GameSpec
) -> tuple[tuple[Entrant, ...], Entrant, dict[str, str]]:
    """The entrants, their anchor, and the problems of those that failed on being made."""
    entrants: dict[str, Entrant] = {}
    absent = {}
    for named in agents:
        try:
            entrant = Entrant.of(named, game)
        except AgentError as error:
            absent[os.fspath(named)] = error.problem
            continue
        if entrants.setdefault(entrant.name, entrant) is not entrant:
            raise InputError(f"the agent {brief(entrant.name)} is named twice")
    usual = game.default_opponent
    built_in = [name for name, entrant in entrants.items() if entrant.kind == BUILT_IN]
    if not built_in:
        entrants[usual] = Entrant.of(usual, game)
    if len(entrants) + len(absent) < 2:
        raise InputError(
            f"a tournament needs two agents or more, and has only {', '.join(entrants)}"
        )
    return tuple(entrants.values()), entrants[usual if usual in entrants else built_in[0]], absent
