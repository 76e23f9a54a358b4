"""The section `[mappo]` of a recipe."""

from pydantic import Field

from pigpen.core.validation import Count, Settings
from pigpen.train.algos.optimizers import MOMENTUM
from pigpen.train.user_code import FunctionName, UserFunction


class MappoSettings(Settings):
    """The section `[mappo]` of a recipe."""

    n_envs: Count = Field(
        4096, ge=1, le=1_000_000, description="The games played at once, by all workers together."
    )
    n_steps: Count = Field(
        16,
        ge=1,
        le=100_000,
        description="The steps of each game between two updates. A rollout makes this many "
        "minibatches, and each is used once.",
    )
    self_play: float = Field(
        0.15, ge=0, le=1, description="The share of games in which the learner holds every seat."
    )
    keep_tables: bool = Field(
        False,
        description="With `vary`, whether only the first `n_envs` games draw their tables, and "
        "later games stay at them. Each table then gets its share of the training steps, however "
        "long its games are.",
    )
    central_critic: bool = Field(
        True,
        description="Whether a second network, which knows more than the seat does, judges the "
        "decisions. Only the policy is exported.",
    )
    muon: bool = Field(
        False,
        description="Whether Muon trains the hidden layers' matrices that are at least 8 by 8. "
        "Adam trains everything else, including the output layers. In your own network, those are "
        "the linear layers with as many outputs as there are actions, or one more.",
    )
    muon_momentum: float = Field(
        MOMENTUM,
        ge=0,
        lt=1,
        description="Muon's momentum. Large minibatches have less noise to average out, and can "
        "take a lower one with a higher `learning_rate`.",
    )
    learning_rate: float = Field(
        3e-3,
        gt=0,
        le=1,
        description="The learning rate at the start. It falls to 0 in a straight line.",
    )
    ent_coef: float = Field(
        0.015,
        ge=0,
        le=10,
        description="The weight of the entropy bonus at the start. It falls to 0 in the same way.",
    )
    gae_lambda: float = Field(
        0.7,
        ge=0,
        le=1,
        description="The λ of generalised advantage estimation. There is no discount.",
    )
    clip: float = Field(0.2, gt=0, le=1, description="PPO's clip range.")
    value_weight: float = Field(1.0, ge=0, le=100, description="The weight of the value loss.")
    extra_loss: FunctionName | None = Field(
        None,
        description="Your own term of the loss, as `module:attribute`. It is called with each "
        "minibatch as a `pigpen.train.LossInputs`, and returns a tensor of one number.",
    )

    def load_extra_loss(self) -> UserFunction | None:
        return UserFunction("mappo.extra_loss", self.extra_loss) if self.extra_loss else None
