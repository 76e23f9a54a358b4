"""One game of people and CPUs. The browser and the terminal both play through this."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.agents.tables import is_untrained, model_of
from pigpen.core.errors import InputError, brief, whole_number
from pigpen.envs.batch.engine import ONLY_ROW
from pigpen.envs.batch.lineup import CALLER, Lineup
from pigpen.envs.match import Match, Record
from pigpen.envs.replay import THEN, replay_steps
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules
from pigpen.play.levels import without_level
from pigpen.play.patience import patience_for

# For each model with a state, the key of the game whose turns so far that state holds. Several
# agents can share one model, as its levels do.
_game_in_state: WeakKeyDictionary[Agent, object] = WeakKeyDictionary()


class _Identity(NamedTuple):
    """What a replay says of an agent. Two models can have the same name."""

    name: str
    model_hash: str | None


class LiveGame:
    """One game. `seats` holds each seat's agent, or `None` where a person sits.

    An agent with a state is first shown its seats' earlier turns if it has just sat down, or has
    played in another game meanwhile. So it always plays as if it had sat here from the start.

    Unlike in the arena, the game's `patience` may overrule a CPU. The record holds the move that
    was played, so a replay needs no such rule.
    """

    def __init__(
        self, game: GameSpec, table: Rules, seats: Sequence[Agent | None], seed: int | None = None
    ) -> None:
        if len(seats) != table.players:
            raise InputError(f"the table has {table.players} seats, not {len(seats)}")
        self.seats = list(seats)
        people = [seat for seat, agent in enumerate(seats) if agent is None]
        self.match = Match(game, table, seed, people=people)
        self._lineup = _lineup(game, self.seats)
        self._patience = patience_for(game, self.match.states)
        self._key = object()
        self._steps = 0
        # For each seat, the agents that have moved there, in the order of their first moves.
        self._movers: list[list[_Identity]] = [[] for _ in seats]
        self._note_agents()

    @property
    def people_to_move(self) -> list[int]:
        return [seat for seat in self.match.acting if self.seats[seat] is None]

    def step(self, moves_of_people: Mapping[int, int]) -> None:
        """Play one step, with a move for each of `people_to_move`. A refusal changes nothing."""
        self._check(moves_of_people)
        stateful = dict.fromkeys(model_of(one) for one in self.seats if one and one.stateful)
        # If the step fails, some agents have seen a turn that was never played. So their entries
        # are removed here, and put back only once the step has been played.
        for model in stateful:
            if _game_in_state.pop(model, None) is not self._key:
                self._rebuild_state(model)
        acting, states = self.match.acting, self.match.states.copy()
        self._lineup.choose(states, ONLY_ROW)
        if self._patience is not None:
            self._patience.overrule(self._lineup, states, ONLY_ROW)
        moves_of_cpus = {seat: int(states["moves"][0, seat]) for seat in acting}
        self.match.step(moves_of_cpus | dict(moves_of_people))
        for model in stateful:
            _game_in_state[model] = self._key
        self._steps += 1
        self._note_movers(acting)

    def swap(self, seat: int, agent: Agent) -> None:
        """Let `agent` take over a CPU's seat."""
        seat = whole_number("the seat", seat, 0, len(self.seats) - 1)
        if self.seats[seat] is None:
            raise InputError(f"seat {seat} is yours")
        seats = self.seats.copy()
        seats[seat] = agent
        self._lineup = _lineup(self.match.game, seats)
        self.seats = seats
        _game_in_state.pop(model_of(agent), None)
        self._note_agents()

    def renamed_record(self, new_names: Mapping[str, str]) -> Record:
        """A copy of the game's record, in which the agents in `new_names` have those names."""
        return replace(self.match.record, agents=self._names(new_names))

    def _check(self, moves_of_people: Mapping[int, int]) -> None:
        """Refuse a person's wrong move before any agent is asked for its own."""
        people = self.people_to_move
        if set(moves_of_people) != set(people):
            raise InputError(
                f"the people who move now are in seats {people}, not {brief(list(moves_of_people))}"
            )
        for seat, move in moves_of_people.items():
            if not self.match.allowed(seat, move):
                raise InputError(f"seat {seat} may not make move {brief(move)} now")

    def _rebuild_state(self, model: Agent) -> None:
        """Show `model` every earlier turn of its seats."""
        own_seats = [model if one and model_of(one) is model else None for one in self.seats]
        alone = _lineup(self.match.game, own_seats)
        alone.begin(ONLY_ROW)
        for earlier in islice(replay_steps(self.match.record), self._steps):
            alone.show(earlier.states.copy(), ONLY_ROW)

    def _note_movers(self, seats: Sequence[int]) -> None:
        for seat in seats:
            agent = self.seats[seat]
            if agent is not None and _identity(agent) not in self._movers[seat]:
                self._movers[seat].append(_identity(agent))
                self._note_agents()

    def _note_agents(self) -> None:
        record = self.match.record
        record.agents = self._names({})
        record.model_hashes = tuple(
            THEN.join(one.model_hash for one in agents if one.model_hash) or None
            for agents in self._agents_by_seat()
        )

    def _names(self, new_names: Mapping[str, str]) -> tuple[str | None, ...]:
        return tuple(
            THEN.join(new_names.get(one.name, one.name) for one in agents) or None
            for agents in self._agents_by_seat()
        )

    def _agents_by_seat(self) -> list[list[_Identity]]:
        """For each seat, the agents that have moved there, or else the one that sits there."""
        return [
            [] if agent is None else movers or [_identity(agent)]
            for agent, movers in zip(self.seats, self._movers, strict=True)
        ]


def _identity(agent: Agent) -> _Identity:
    return _Identity(agent.name, agent.model_hash)


def _lineup(game: GameSpec, seats: Sequence[Agent | None]) -> Lineup:
    agents = list(dict.fromkeys(agent for agent in seats if agent is not None))
    for agent in agents:
        if agent.game.name != game.name:
            raise InputError(f"{agent.name} plays {agent.game.title}, not {game.title}")
    indices = [CALLER if agent is None else agents.index(agent) for agent in seats]
    return Lineup(game, agents, np.array([indices]))


def warns_of(agent: Agent, table: Rules) -> bool:
    """Whether to say that a model is untrained, which is pointless where there is no decision.

    A level only makes the CPUs quicker or slower, so it does not count as another table.
    """
    if table.why_no_decisions() is not None:
        return False
    return is_untrained(agent, table) and is_untrained(agent, without_level(agent.game, table))


def default_opponent(game: GameSpec, table: Rules) -> str:
    """The terminal's CPU when none is named, and the coach: the champion, if skill counts."""
    if "champion" in built_in_cpus(game, table) and table.why_no_decisions() is None:
        return "champion"
    return game.default_opponent
