"""The calls by which vector environments reach their inner environments.

A batch has none, so it answers for each of its games, or refuses by name.
"""

from collections.abc import Iterable
from typing import Any

from pigpen.core.errors import InputError, brief
from pigpen.envs.batch.single_agent import SingleAgentBatch
from pigpen.envs.config import option_names
from pigpen.envs.options import OpponentOptions
from pigpen.envs.render.modes import METADATA, render

OPPONENT_OPTIONS = tuple(OpponentOptions.__annotations__)


class InnerEnvs:
    """Stands in for the list of single environments that a batch does not have."""

    # A single environment has these methods too. Here each answers for all games at once.
    METHODS = ("action_masks", "real_actions", "state", "render")

    def __init__(self, batch: SingleAgentBatch, observation_space: Any, action_space: Any) -> None:
        self._batch = batch
        self._shared = {
            "config": batch.config,
            "tables": batch.config.describe_tables(),
            "skips_forced": batch.skips_forced,
            "observation_space": observation_space,
            "action_space": action_space,
            "state_space": batch.config.game.overview_layout.space("all"),
            "render_mode": batch.config.render_mode,
            "metadata": METADATA,
            "spec": None,
        }
        self._own: dict[str, dict[int, Any]] = {}  # what users have set, by name and game

    def action_masks(self) -> Any:
        _, masks = self._batch.observe()
        return masks

    def real_actions(self) -> Any:
        return self._batch.real_actions()

    def state(self) -> Any:
        return self._batch.engine.overviews()

    def render(self) -> Any:
        self._batch.engine.require_started()
        return [render(self._batch.config, state) for state in self._batch.engine.states]

    def get(self, name: str, rows: Iterable[int]) -> list[Any]:
        """An attribute of each game in `rows`. A method comes as a function for that one game."""
        if name in self.METHODS:
            return [lambda row=row: getattr(self, name)()[row] for row in rows]
        try:
            return [
                self._shared[name] if name in self._shared else self._own[name][row] for row in rows
            ]
        except KeyError:
            known = ", ".join([*self._shared, *self.METHODS])
            raise AttributeError(
                f"the games of a batch have no attribute {brief(name)}; they have {known}"
            ) from None

    def set(self, name: str, values: Iterable[tuple[int, Any]]) -> None:
        """Store a user's own attribute, from pairs of a row and a value."""
        options = (*option_names(self._batch.config.game), *OPPONENT_OPTIONS)
        if name in (*options, *self._shared, *self.METHODS):
            raise InputError(
                f"set_attr cannot change {name!r}, which is fixed when the environment is made; "
                "make a new one"
            )
        self._own.setdefault(name, {}).update(values)
