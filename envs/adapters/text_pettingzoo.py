"""The PettingZoo environments with the encoding "text"."""

from collections.abc import Mapping
from typing import Any

from gymnasium import spaces

from pigpen.core.jit import State
from pigpen.envs.actions import checked_action
from pigpen.envs.adapters.pettingzoo_aec import AecEnv
from pigpen.envs.adapters.pettingzoo_base import Observation, PettingZooBase, seat_of
from pigpen.envs.adapters.pettingzoo_parallel import Infos, ParallelEnv
from pigpen.envs.adapters.text_seats import TextSeats
from pigpen.envs.batch.engine import Deal
from pigpen.envs.config import Config
from pigpen.envs.text.spaces import Replies, prompts


class _TextBase(PettingZooBase):
    """Observations are strings, actions are replies, and every info has `legal_moves`."""

    def __init__(
        self, config: Config, mask_in: str = "observation", keep_seats: bool = False
    ) -> None:
        super().__init__(config, mask_in, keep_seats)
        self.action_spaces = {agent: Replies() for agent in self.possible_agents}
        self._text = TextSeats(config, config.table)

    def observe(self, agent: str) -> Observation:
        return self._text.prompt(self._state, seat_of(agent, self.config.table.players))

    def own_action(self, agent: str, real_action: int) -> str:
        action = checked_action(self.config.game, real_action)
        turn = self._text.turn(self._state, seat_of(agent, self.config.table.players))
        # A masked action may share its name with a legal one, so it becomes an empty reply.
        return turn.move_name(action) if action in turn.actions else ""

    @property
    def _state(self) -> State:
        return self.match.states[0]

    def _new_space(self) -> spaces.Space[Any]:
        return prompts()

    def _deal(self, seed: int | None, deal: Deal | None) -> None:
        super()._deal(seed, deal)
        self._text = TextSeats(self.config, self.config.table)

    def _add_legal_moves(self, infos: Infos) -> None:
        for agent in infos:
            turn = self._text.turn(self._state, self._seats[agent])
            infos[agent] = infos[agent] | {"legal_moves": turn.legal_moves}


class TextAecEnv(_TextBase, AecEnv):
    def reset(self, seed: int | None = None, options: Deal | None = None) -> None:
        super().reset(seed, options)
        self._add_legal_moves(self.infos)

    def step(self, action: Any) -> None:
        state = self._state
        agent = self.agent_selection
        if not self.agents or self.terminations[agent] or self.truncations[agent]:
            super().step(action)
            return
        answer = self._text.read(state, self._seats[agent], action)
        super().step(answer.action)
        self._text.note_played(answer)
        self.infos[agent] = self.infos[agent] | {"illegal_action": answer.illegal}
        self._add_legal_moves(self.infos)


class TextParallelEnv(_TextBase, ParallelEnv):
    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        state = self._state
        self._require_every_action(actions)
        answers = {
            agent: self._text.read(state, self._seats[agent], actions[agent])
            for agent in self.agents
        }
        for answer in answers.values():
            self._text.note_played(answer)
        moves = {agent: answer.action for agent, answer in answers.items()}
        observations, rewards, terminations, truncations, infos = super().step(moves)
        for agent, answer in answers.items():
            infos[agent]["illegal_action"] = answer.illegal
        return observations, rewards, terminations, truncations, infos

    def _observe_all(self, infos: Infos) -> dict[str, Observation]:
        super()._observe_all(infos)  # This puts the masks into `infos`, if they are wanted there.
        self._add_legal_moves(infos)
        return {agent: self.observe(agent) for agent in self.agents}
