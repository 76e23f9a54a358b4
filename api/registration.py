"""Making a game known to Pigpen, PettingZoo and Gymnasium, without loading its code."""

import gymnasium
import pettingzoo

from pigpen.envs.registry import Part, Registration, add_game
from pigpen.envs.spec import NAMESPACE


def register(game_id: str, entry_point: str, *, parallel: bool = False, **parts: str) -> None:
    """`entry_point` names a `GameSpec`. `parallel` adds PettingZoo's parallel interface."""
    named = {name: Part(path) for name, path in parts.items()}
    add_game(Registration(id=game_id, spec=Part(entry_point), **named))
    env_id, kwargs = NAMESPACE + game_id, {"game": game_id}
    pettingzoo.register("aec", env_id, "pigpen.envs.factories:make_aec", kwargs=kwargs)
    if parallel:
        pettingzoo.register(
            "parallel", env_id, "pigpen.envs.factories:make_parallel", kwargs=kwargs
        )
    gymnasium.register(
        env_id,
        entry_point="pigpen.agents.opponents:GymnasiumEnv",
        vector_entry_point="pigpen.agents.opponents:make_gymnasium_vector",
        kwargs=kwargs,
    )
