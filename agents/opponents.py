"""Seating agents as opponents, and the environments in which a learner plays against them."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from gymnasium.vector import AutoresetMode

from pigpen.agents.agent import Agent
from pigpen.agents.loader import load_agent
from pigpen.agents.trust import trusting
from pigpen.core.errors import InputError, length
from pigpen.envs.adapters.gymnasium_env import SingleAgentEnv
from pigpen.envs.adapters.gymnasium_vector import SingleAgentVectorEnv
from pigpen.envs.adapters.inner_envs import OPPONENT_OPTIONS
from pigpen.envs.adapters.text_gymnasium import TextSingleAgentEnv
from pigpen.envs.adapters.text_seats import asks_for_text, text_as_cards
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.envs.config import Config
from pigpen.envs.spec import GameSpec
from pigpen.games.options import Rules


def load_opponents(opponents: Any, game: GameSpec, players: int) -> tuple[list[Agent], list[int]]:
    """The distinct agents, and which of them sits in each seat after the first."""
    given = game.default_opponent if opponents is None else opponents
    is_list = isinstance(given, Sequence) and not isinstance(given, str)
    count = length(given) if is_list else 1
    if count not in (1, players - 1):
        raise InputError(
            f"give one opponent, or one for each of the {players - 1} other seats, not {count}"
        )
    by_seat = list(given) if is_list else [given]
    if count == 1:
        by_seat *= players - 1
    # Names and paths are the same opponent if they are equal, and objects if they are one object.
    keys = [os.fspath(one) if isinstance(one, str | os.PathLike) else id(one) for one in by_seat]
    distinct = dict(zip(keys, by_seat, strict=True))
    lineup = [list(distinct).index(key) for key in keys]
    return [load_agent(one, game.id) for one in distinct.values()], lineup


def refuse_unfit(opponents: Iterable[Agent], table: Rules) -> None:
    """Refuse at once an opponent that would fail when a game draws that table, much later."""
    for agent in opponents:
        if problem := agent.why_not(table):
            raise InputError(f"agent {agent.name!r} cannot play at {table.label()}: {problem}")


def make_single_agent_batch(
    game: str,
    num_envs: int,
    opponents: object | Sequence[object] = None,
    skip_forced: bool = True,
    max_episode_steps: int | None = None,
    *,
    trust: bool = False,
    **options: Any,
) -> SingleAgentBatch:
    """`trust` lets an opponent be a Stable-Baselines3 `.zip`, whose loading can run any code."""
    config = Config.parse(game, options, also=OPPONENT_OPTIONS)
    with trusting(trust):
        agents, lineup = load_opponents(opponents, config.game, config.table.players)
    for table in config.tables:
        refuse_unfit((agents[index] for index in lineup[: table.players - 1]), table)
    return SingleAgentBatch(config, num_envs, agents, lineup, skip_forced, max_episode_steps)


class GymnasiumEnv(SingleAgentEnv):
    """The entry point is a class because `gymnasium.make` reads the render modes off it."""

    def __new__(cls, game: str = "", **options: Any) -> Any:
        if asks_for_text(options):
            return TextSingleAgentEnv(make_single_agent_batch(game, 1, **text_as_cards(options)))
        return super().__new__(cls)

    def __init__(self, game: str, **options: Any) -> None:
        super().__init__(make_single_agent_batch(game, 1, **options))


def make_gymnasium_vector(
    game: str,
    num_envs: int,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **options: Any,
) -> SingleAgentVectorEnv:
    return SingleAgentVectorEnv(make_single_agent_batch(game, num_envs, **options), autoreset_mode)
