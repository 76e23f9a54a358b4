"""People and CPUs at one table. The browser and the terminal both play through this."""

from collections.abc import Mapping, Sequence

import numpy as np

from pigpen.agents.agent import Agent
from pigpen.agents.catalog import built_in_cpus
from pigpen.core.errors import InputError, brief
from pigpen.envs.batch.lineup import CALLER, Lineup
from pigpen.envs.match import Match
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules

_ONLY_ROW = np.zeros(1, np.int64)


class LiveGame:
    """One game. `seats` holds each seat's agent, or `None` where a person sits."""

    def __init__(
        self, game: GameSpec, table: Rules, seats: Sequence[Agent | None], seed: int | None = None
    ) -> None:
        if len(seats) != table.players:
            raise InputError(f"the table has {table.players} seats, not {len(seats)}")
        self.seats = list(seats)
        agents = list(dict.fromkeys(agent for agent in seats if agent is not None))
        for agent in agents:
            if agent.game.name != game.name:
                raise InputError(f"{agent.name} plays {agent.game.title}, not {game.title}")
        people = [seat for seat, agent in enumerate(seats) if agent is None]
        self.match = Match(game, table, seed, people=people)
        lineup = [CALLER if agent is None else agents.index(agent) for agent in seats]
        self._lineup = Lineup(game, agents, np.array([lineup]))
        self._lineup.begin(_ONLY_ROW)

    @property
    def people_to_move(self) -> list[int]:
        return [seat for seat in self.match.acting if self.seats[seat] is None]

    def step(self, moves_of_people: Mapping[int, int]) -> None:
        """Play one step, with a move for each of `people_to_move`. A refusal changes nothing."""
        match, people = self.match, self.people_to_move
        # People are checked first, so that a CPU with a memory never sees a turn twice.
        if set(moves_of_people) != set(people):
            raise InputError(
                f"the people who move now are in seats {people}, not {brief(list(moves_of_people))}"
            )
        for seat, move in moves_of_people.items():
            if not match.allowed(seat, move):
                raise InputError(f"seat {seat} may not make move {brief(move)} now")
        states = match.states.copy()
        self._lineup.choose(states, _ONLY_ROW)
        chosen = {seat: int(states["moves"][0, seat]) for seat in match.acting}
        match.step(chosen | dict(moves_of_people))


def default_opponent(game: GameSpec, table: Rules) -> str:
    """The CPU that sits down when none is named: the champion, wherever skill counts."""
    if "champion" in built_in_cpus(game, table) and table.why_no_decisions() is None:
        return "champion"
    return game.default_opponent
