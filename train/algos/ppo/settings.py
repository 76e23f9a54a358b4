"""The section `[ppo]` of a recipe."""

from typing import Self

from pydantic import Field, model_validator

from pigpen.core.validation import Count, Settings


class PpoSettings(Settings):
    """The section `[ppo]` of a recipe."""

    n_envs: Count = Field(1024, ge=1, le=1_000_000, description="The games played at once.")
    n_steps: Count = Field(
        32, ge=1, le=100_000, description="The steps of each game between two updates."
    )
    batch_size: Count = Field(2048, ge=2, le=1_000_000, description="The steps in a minibatch.")
    epochs: Count = Field(
        1,
        ge=1,
        le=100,
        description="The passes over a rollout. New steps are so cheap that one is enough.",
    )
    learning_rate: float = Field(
        3e-3, gt=0, le=1, description="Adam's learning rate at the start of the run."
    )
    final_learning_rate: float = Field(
        1e-4, ge=0, le=1, description="The learning rate at the end, reached in a straight line."
    )
    ent_coef: float = Field(
        0.003, ge=0, le=10, description="The weight of the entropy bonus at the start of the run."
    )
    final_ent_coef: float = Field(
        0.0, ge=0, le=10, description="That weight at the end, reached in a straight line."
    )
    gamma: float = Field(1.0, ge=0, le=1, description="The discount.")
    gae_lambda: float = Field(
        0.85, ge=0, le=1, description="The λ of generalised advantage estimation."
    )
    clip: float = Field(0.2, gt=0, le=1, description="PPO's clip range.")
    value_weight: float = Field(0.5, ge=0, le=100, description="The weight of the value loss.")

    @model_validator(mode="after")
    def _no_minibatch_of_one(self) -> Self:
        # PPO divides advantages by their standard deviation, which is NaN for a single one.
        if (self.n_envs * self.n_steps) % self.batch_size == 1:
            raise ValueError("n_envs × n_steps would leave a last minibatch of one step")
        return self
