"""Games against `perfect`: a model's, played a move at a time, and those of CPUs to compare."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pigpen.agents.loader import load_agent
from pigpen.arena.buta.exact.decisions import record_games, regrets_of
from pigpen.envs.batch.engine import ONLY_ROW
from pigpen.envs.batch.lineup import CALLER, Lineup
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.match import Match, Record
from pigpen.envs.text.conversation import Narrator
from pigpen.envs.text.turn import Turn
from pigpen.games.buta.options import ButaRules
from pigpen.solver.buta.values import solution_for

OPPONENT = "perfect"
SEATS = 2


class Duel:
    """A model's game. It always stands at a turn in which the model has a choice, or at its end.

    Attributes:
        regret: The win rate that the model's moves have given away so far.
        replies: How many replies it has given.
        unreadable: How many of those did not name one legal move.
    """

    def __init__(self, table: ButaRules, seed: int, seat: int, memory: str) -> None:
        self.match = Match(BUTA, table, seed)
        self.regret, self.replies, self.unreadable = 0.0, 0, 0
        self._seat, self._memory = seat, memory
        self._solution = solution_for(table)
        self._narrator = Narrator(table)
        # In a lineup the opponent draws among its best moves just as it does against the CPUs.
        seating = [CALLER if one == seat else 0 for one in range(SEATS)]
        self._lineup = Lineup(BUTA, [load_agent(OPPONENT, BUTA.name)], np.array([seating]))
        self._play_up_to_a_choice()

    def prompt(self) -> str:
        """The next message to the model."""
        return self._narrator.prompt(self._turn())

    def answer(self, reply: str) -> None:
        """Play the move that the model's reply names, or else the fallback, and play on."""
        turn = self._turn()
        named = turn.read(reply)
        action = BUTA.fallback if named is None else named
        values = self._solution.move_values(self.match.states)
        self.regret += float(regrets_of(np.array([action]), values)[0])
        self.replies += 1
        self.unreadable += named is None
        self._narrator.note_answer(turn, was_readable=named is not None)
        self.match.move([action])
        self._play_up_to_a_choice()

    def record(self, model: str) -> Record:
        """The game so far, with the name of the model in its seat."""
        names = tuple(model if seat == self._seat else OPPONENT for seat in range(SEATS))
        return replace(self.match.record, agents=names)

    def _turn(self) -> Turn:
        return Turn.of(BUTA, self.match.states[0], self._seat, self._memory)

    def _play_up_to_a_choice(self) -> None:
        match = self.match
        while not match.over:
            (mover,) = match.acting
            if mover != self._seat:
                self._lineup.choose(match.states, ONLY_ROW)
                match.move([int(match.states["moves"][0, mover])])
                continue
            turn = self._turn()
            if not turn.is_forced:
                return
            self._narrator.skip(turn)
            match.move(turn.actions)


class CpuGames(NamedTuple):
    """Each array has the shape `(deals, seats)`, for the game in which the CPU had that seat."""

    regret: np.ndarray
    wins: np.ndarray


def cpu_games(name: str, table: ButaRules, deals: int, seed: int) -> CpuGames:
    """Let a CPU play both seats of the arena's first `deals` deals for that seed."""
    cpu, opponent = load_agent(name, BUTA.name), load_agent(OPPONENT, BUTA.name)
    solution = solution_for(table)
    regret, wins = np.empty((2, deals, SEATS))
    for seat in range(SEATS):
        agents = [cpu if one == seat else opponent for one in range(SEATS)]
        played = record_games(table, agents, deals, seed, seats=1, first_seat=seat)
        lost = regrets_of(played.actions, solution.move_values(played.states))
        regret[:, seat] = np.bincount(played.games, lost, deals)
        wins[:, seat] = played.shares[:, seat]
    return CpuGames(regret, wins)
