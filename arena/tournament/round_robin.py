"""All against all: `pigpen.tournament`, and the command that calls it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pigpen.agents.tables import game_of
from pigpen.arena.bench import heading
from pigpen.arena.entrants import BUILT_IN, CUSTOM, Entrant
from pigpen.arena.report import results
from pigpen.arena.stats.habits import describe_habit
from pigpen.arena.stats.sizing import MAX_GAMES, first_deals, more_deals
from pigpen.arena.suites import get_suite
from pigpen.arena.tournament.match_jobs import MatchJob, pairings, plan
from pigpen.arena.tournament.standings import Standings, summarise
from pigpen.core.errors import AgentError, InputError, brief
from pigpen.core.files import PathLike
from pigpen.core.text import printable
from pigpen.envs.spec import GameSpec
from pigpen.games.chance import MAX_SEED, checked_seed
from pigpen.games.options import Rules
from pigpen.jobs.cache import digest
from pigpen.jobs.runner import Failure, run_jobs

DEFAULT_GAMES = 10_000
MAX_AGENTS = 32


def tournament(
    agents: Sequence[Any],
    game: str | None = None,
    *,
    suite: str | None = None,
    games: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **rules: Any,
) -> dict[str, Any]:
    """Play all against all, and return what `pigpen tournament --json` prints.

    The reports and finished jobs go to `out`, or to a folder in `runs/`, and the same call goes
    on from those jobs. `games` or `precision` holds for each matchup. An agent that fails is
    left out, and is named under `failures`.
    """
    event = Tournament.of(
        agents, game, suite=suite, games=games, precision=precision, seed=seed, rules=rules
    )
    folder = Path("runs", f"tournament-{event.name}") if out is None else Path(out)
    results.check_folder(folder)
    jobs = folder / results.JOBS
    result = event.play(jobs, workers=workers, scheduler=scheduler, progress=progress)
    results.save(result, folder)
    logging.getLogger("pigpen").info(
        printable(f"Wrote {folder / results.REPORT}, with JSON and CSV beside it.")
    )
    return result


@dataclass(frozen=True)
class Tournament:
    game: GameSpec
    entrants: tuple[Entrant, ...]
    anchor: Entrant
    # Each table's number of deals for a matchup. With a precision, more may follow.
    deals: dict[Rules, int]
    precision: float | None
    seed: int
    suite: str | None
    # The problems of agents that failed before a card was dealt, by name.
    absent: dict[str, str]

    @classmethod
    def of(
        cls,
        agents: Sequence[Any],
        game: str | None = None,
        *,
        suite: str | None = None,
        games: int | None = None,
        precision: float | None = None,
        seed: int | None = None,
        rules: Mapping[str, Any] | None = None,
    ) -> Self:
        """Checks everything that can be checked before play. `games` is for each matchup."""
        if not isinstance(agents, list | tuple):
            raise InputError(f"a tournament takes a list of agents, not {brief(agents)}")
        if games is not None and precision is not None:
            raise InputError("precision picks the number of games; give it or games, not both")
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
        return f"{self.game.id}-{digest([agents, tables, self.precision, self.seed])[:8]}"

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
            matches = self._plan(entrants, deals)
            new = [match for match in matches if match not in finished]
            jobs = [match.job() for match in new]
            answers = run_jobs(
                jobs, folder, workers=workers, scheduler=scheduler, progress=progress
            )
            finished |= {new[index]: answer for index, answer in answers}
            if blamed := self._blame({match: finished[match] for match in matches}):
                failures |= blamed
                continue
            standings = {table: Standings(entrants, table) for table in deals}
            for match in matches:
                standings[match.table].add(match, finished[match])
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
        games = sum(len(pairings(entrants, t)) * t.players * count for t, count in deals.items())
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
            raise InputError(
                f"a job failed: {next(iter(failed.values())).problem}; "
                "finished jobs are kept, so the same command goes on from there"
            )
        return blamed


def _enter(
    agents: Sequence[Any], game: GameSpec
) -> tuple[tuple[Entrant, ...], Entrant, dict[str, str]]:
    """The entrants, their anchor, and the problems of those that failed on being made."""
    entrants: dict[str, Entrant] = {}
    absent = {}
    for named in agents:
        try:
            entrant = Entrant.of(named, game)
        except AgentError as error:
            absent[error.agent] = error.problem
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
