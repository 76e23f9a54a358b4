"""A built-in CPU for Nim. Each kernel returns the set of its equally likely moves."""

from my_games.nim.options import MAX_STICKS
from pigpen.agents.built_in import by_rule
from pigpen.core.jit import kernel
from pigpen.core.jit.bits import lowest
from pigpen.core.jit.rows import gather
from pigpen.envs.batch.policies import Rule


@kernel
def leave_fours(sticks, legal):
    spare = sticks % 4
    return legal if spare == 0 else 1 << (spare - 1)


@kernel
def choices(policy, game, seat, legal):
    return leave_fours(game.sticks, legal)


@kernel
def choices_seen(policy, observation, legal):
    flags = gather(observation, 0, MAX_STICKS)
    return leave_fours(lowest(flags) + 1, legal)


CPUS = {"fours": by_rule("Leaves a multiple of four sticks if it can.", Rule(__name__, 0))}
