"""The Gymnasium environment with the encoding "text"."""

from typing import Any

from pigpen.envs.adapters.gymnasium_env import SingleAgentEnv
from pigpen.envs.adapters.text_seats import TextSeats
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.envs.text.spaces import Replies, prompts

_LEARNER = 0


class TextSingleAgentEnv(SingleAgentEnv):
    """Observations are strings, actions are replies, and every info has `legal_moves`."""

    def __init__(self, batch: SingleAgentBatch) -> None:
        super().__init__(batch)
        self.observation_space = prompts()
        self.action_space = Replies()
        self._text = TextSeats(self.config, self.config.table)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        _, info = super().reset(seed=seed, options=options)
        self._text = TextSeats(self.config, self._table)
        return self._in_words(info)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        answer = self._text.read(self._state, _LEARNER, action)
        _, reward, terminated, truncated, info = super().step(answer.action)
        self._text.note_played(answer)
        prompt, info = self._in_words(info | {"illegal_action": answer.illegal})
        return prompt, reward, terminated, truncated, info

    def _in_words(self, info: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        legal_moves = self._text.turn(self._state, _LEARNER).legal_moves
        return self._text.prompt(self._state, _LEARNER), info | {"legal_moves": legal_moves}
