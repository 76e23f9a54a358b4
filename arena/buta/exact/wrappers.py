"""Wrappers that put the exact cost of each move into an environment's `info`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorWrapper
from pettingzoo.utils import BaseWrapper

from pigpen.arena.buta.exact.decisions import regrets_of
from pigpen.core.errors import InputError, brief
from pigpen.core.files import PathLike
from pigpen.envs.adapters.gymnasium_env import SingleAgentEnv
from pigpen.envs.adapters.gymnasium_vector import SingleAgentVectorEnv
from pigpen.envs.adapters.pettingzoo_base import PettingZooBase
from pigpen.envs.buta.spec import BUTA
from pigpen.envs.config import Config
from pigpen.games.buta.options import ButaRules
from pigpen.games.buta.rules import FLIP
from pigpen.solver.buta.suit_count.folder import SolutionFolder
from pigpen.solver.buta.values import solution_for

Info = dict[str, Any]


def with_regret(env: Any, keep: PathLike | None = None) -> Any:
    """Wrap an environment of Buta no Shippo, so that every info has the exact cost of the move.

    The key `regret` is the win rate, from 0 to 1, that the agent's last action gave away if both
    sides then play perfectly. It is 0 for a best move, and after a reset. An illegal action costs
    what the flip that replaced it does. The encoding and the memory level do not matter.

    Args:
        env: A PettingZoo or Gymnasium environment of Pigpen's, wrapped or not, or a vector
            environment straight from `gymnasium.make_vec`. Its tables are solved now.
        keep: A folder from `pigpen solve --keep`, for a table that is too large to solve here.

    Returns:
        The environment in a wrapper of its own library.

    Raises:
        InputError: `env` is not such an environment, or one of its tables cannot be solved.

    Example:
        >>> import gymnasium, pigpen
        >>> env = gymnasium.make("pigpen/buta-v1", players=2, suits=2, ranks=3, encoding="text")
        >>> env = pigpen.with_regret(env)
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step("Move: flip")
        >>> info["regret"]
        0.0
    """
    inner = getattr(env, "unwrapped", None)
    if isinstance(inner, SingleAgentEnv):
        return GymnasiumRegret(env, keep)
    if isinstance(inner, PettingZooBase):
        return AecRegret(env, keep)
    # A vector environment keeps no moves, so nothing may change the actions on their way to it.
    if isinstance(env, SingleAgentVectorEnv):
        return VectorRegret(env, keep)
    raise InputError(
        "with_regret takes a PettingZoo or Gymnasium environment of Pigpen's, or an unwrapped one "
        f"from gymnasium.make_vec, not {brief(env)}"
    )


class _Solutions:
    """The solutions of an environment's tables."""

    def __init__(self, config: Config, keep: PathLike | None) -> None:
        if config.game.id != BUTA.id:
            raise InputError(f"only {BUTA.id} has exact costs, and this is {config.game.id}")
        kept = None if keep is None else SolutionFolder.open(keep)
        self._config, self._keep = config, keep
        self._by_table = []
        for table in config.tables:
            assert isinstance(table, ButaRules)
            self._by_table.append(solution_for(table, kept))

    def regrets(self, states: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """What the mover of each running game gives away with that legal move."""
        lost = np.empty(len(states))
        for index in np.unique(states["table_index"]):
            rows = states["table_index"] == index
            lost[rows] = regrets_of(moves[rows], self._by_table[index].move_values(states[rows]))
        return lost

    def regret(self, states: np.ndarray, move: int) -> float:
        """The same for a single game."""
        return float(self.regrets(states, np.array([move]))[0])

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy asks the solver again, rather than carry hundreds of megabytes."""
        return type(self), (self._config, self._keep)

    def __deepcopy__(self, memo: object) -> "_Solutions":
        return self


class GymnasiumRegret(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """`with_regret` for one seat of one game."""

    def __init__(self, env: Any, keep: PathLike | None = None) -> None:
        RecordConstructorArgs.__init__(self, keep=keep)
        gymnasium.Wrapper.__init__(self, env)
        self._game: SingleAgentEnv = env.unwrapped
        self._solutions = _Solutions(self._game.config, keep)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, info | {"regret": 0.0}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        before, moves_before = self._game.states.copy(), len(self._game.record.moves)
        observation, reward, terminated, truncated, info = self.env.step(action)
        regret = 0.0
        if info["turns"]:  # An autoreset plays no turn.
            regret = self._solutions.regret(before, self._game.record.moves[moves_before])
        return observation, reward, terminated, truncated, info | {"regret": regret}


class AecRegret(BaseWrapper):  # type: ignore[misc]
    """`with_regret` for every seat of one game. A seat's regret stands until it moves again."""

    def __init__(self, env: Any, keep: PathLike | None = None) -> None:
        super().__init__(env)
        self._solutions = _Solutions(env.unwrapped.config, keep)

    def reset(self, seed: int | None = None, options: Info | None = None) -> None:
        super().reset(seed, options)
        for agent in self.agents:
            self._report(agent, 0.0)

    def step(self, action: Any) -> None:
        match = self.unwrapped.match
        agent = self.agent_selection
        before, moves_before = match.states.copy(), len(match.record.moves)
        super().step(action)
        if len(match.record.moves) > moves_before:  # A finished agent's step plays no move.
            self._report(agent, self._solutions.regret(before, match.record.moves[moves_before]))

    def _report(self, agent: str, regret: float) -> None:
        # The dict is a new one, because the caller may have kept the last.
        self.infos[agent] = self.infos[agent] | {"regret": regret}


class VectorRegret(VectorWrapper):
    """`with_regret` for one seat of many games."""

    def __init__(self, env: SingleAgentVectorEnv, keep: PathLike | None = None) -> None:
        super().__init__(env)
        self._games = env
        self._solutions = _Solutions(env.config, keep)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observations, infos = self.env.reset(seed=seed, options=options)
        self._report(infos, np.zeros(self.num_envs))
        return observations, infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        before, real_actions = self._games.states.copy(), self._games.real_actions()
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        chosen = real_actions[np.arange(self.num_envs), np.asarray(actions)]
        # With same-step autoreset, a game's last move is told in `final_info`.
        all_infos = [infos, infos["final_info"]] if "final_info" in infos else [infos]
        for told in all_infos:
            moves = np.where(told["illegal_action"], FLIP, chosen)
            played = told["turns"] > 0
            lost = np.zeros(self.num_envs)
            lost[played] = self._solutions.regrets(before[played], moves[played])
            self._report(told, lost)
        return observations, rewards, terminated, truncated, infos

    @staticmethod
    def _report(infos: Info, regrets: np.ndarray) -> None:
        infos["regret"], infos["_regret"] = regrets, infos["_turns"].copy()
