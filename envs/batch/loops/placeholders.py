"""The names by which the loops call a game and an encoding.

Each is `None` here. `specialise` replaces it in its copy of a loop, and the types say by what.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from pigpen.core.jit import State
from pigpen.envs.batch.policies import Policies
from pigpen.envs.kernels import Kernels

Array = np.ndarray
Observe = Callable[[State, int, Array, Array, Array, Array], None]
RealAction = Callable[[Array, int], int]


class EncodingKernels(NamedTuple):
    """The two kernels that an encoding gives to the loops.

    Attributes:
        observe: `observe(game, seat, scales, observation, mask, real_actions)` fills its last three
            arguments for one turn. `scales` is the encoding's attribute of that name.
        real_action: `real_action(real_actions, action)` is the action of the cards encoding that
            one of the encoding's own stands for in that turn.
    """

    observe: Observe
    real_action: RealAction


rules = cast(Kernels, None)
cpus = cast(Policies, None)
observe = cast(Observe, None)
real_action = cast(RealAction, None)
# The all-seats batch asks these seats for their moves, and plays a step with this kernel.
asked = cast(Callable[[State], int], None)
play = cast(Callable[[State, int, Array], None], None)
