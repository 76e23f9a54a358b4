"""What all recipes have in common. Each algorithm adds its own keys in a subclass."""

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator
from torch import nn

from pigpen.core.errors import InputError, pick
from pigpen.core.validation import AnyCase, Count, Settings
from pigpen.envs.config import Config
from pigpen.envs.encodings import get_encoding
from pigpen.envs.registry import get_game
from pigpen.envs.vary import varied_tables
from pigpen.games.chance import MAX_SEED
from pigpen.games.options import Rules
from pigpen.train.algos.base import Algorithm, Setup
from pigpen.train.algos.evaluation_settings import MAX_OPPONENTS, EvaluationSettings, Names
from pigpen.train.algos.regret import regret_part
from pigpen.train.dotted_keys import flattened, with_changes
from pigpen.train.networks.settings import NetworkSettings

FORMAT = 2
MAX_WORKERS = 1024


class Recipe(Settings):
    """The keys that every algorithm takes, and what a run asks of its recipe."""

    # The keys and sections that a checkpoint is made for, so that they cannot be edited later.
    fixed_keys: ClassVar[tuple[str, ...]] = ("algorithm", "memory", "table", "vary")
    takes_callbacks: ClassVar[bool] = False
    takes_workers: ClassVar[bool] = False

    format: Count = Field(
        FORMAT,
        ge=FORMAT,
        le=FORMAT,
        description="The recipe's format. If you name it, the recipe keeps its meaning when "
        "Pigpen's defaults change.",
    )
    game: Annotated[str, AnyCase] = Field(description="The game's name, with or without version.")
    algorithm: Annotated[str, AnyCase] = Field(
        "ppo", description="`ppo`, `mappo`, or an algorithm that the game brings with it."
    )
    steps: Count = Field(
        ge=1, le=10**12, description="The learner's steps, rounded up to whole rollouts."
    )
    seed: Count = Field(
        0, ge=0, le=MAX_SEED, description="Decides the first weights, the deals and all draws."
    )
    memory: Annotated[str, AnyCase] = Field(
        "seen", description="The memory level of the learner's observations."
    )
    reward: Annotated[str | None, AnyCase] = Field(
        None, description="Which of the game's rewards to learn from. By default its first."
    )
    start_from: str | None = Field(
        None,
        description="A run of the same game, or any agent without a state. A run's weights are "
        "copied if its encoding, memory level and network are the recipe's. Otherwise the network "
        "first imitates the agent, which only `ppo` and `mappo` can do.",
    )
    sample: bool = Field(
        True, description="Whether the exported CPU draws its moves. If not, it takes the best."
    )
    workers: Count = Field(
        1,
        ge=1,
        le=MAX_WORKERS,
        description="The number of processes that train the run together, for `mappo` and `td`.",
    )
    threads: Count = Field(
        1, ge=1, le=256, description="The number of threads that torch uses in each worker."
    )
    checkpoint_steps: Count = Field(
        1_000_000, ge=1, description="The steps between two checkpoints."
    )
    table: dict[str, Any] = Field(
        {},
        description="The game's rule options. A table at which no seat ever has a choice is "
        "refused.",
    )
    vary: dict[str, list[Any]] = Field(
        {},
        description="Lists of values of rule options, from which each game draws its table. The "
        "exported CPU lists the tables that were played. `--set` moves a rule between `table` and "
        "`vary`.",
    )
    evaluation: EvaluationSettings | None = Field(
        None, description="With this section, the network plays fixed deals while it trains."
    )

    @abstractmethod
    def make_network(self) -> nn.Module:
        """Everything that is learnt, with fresh weights."""

    @abstractmethod
    def make_algorithm(self, network: nn.Module, setup: Setup) -> Algorithm:
        """What trains `network`, with its first games dealt."""

    @abstractmethod
    def check_machine(self) -> None:
        """Refuse to train if the memory, the device or the user's code is lacking here."""

    @abstractmethod
    def architecture(self) -> object:
        """A value that is equal for two recipes of a game if one's weights fit the other."""

    def player(self, network: nn.Module) -> nn.Module:
        """What is exported of `network`: a module from observations to logits and a value."""
        return network

    @field_validator("game")
    @classmethod
    def _with_version(cls, game: str) -> str:
        """A stored recipe names the version, since a bare name moves on to the newest."""
        return get_game(game).id

    @model_validator(mode="after")
    def _fits_the_game(self) -> Self:
        for table in self.tables():
            if reason := table.why_no_decisions():
                raise InputError(f"there is nothing to learn at this table: {reason}")
        self.config()
        return self

    @model_validator(mode="after")
    def _can_use_its_workers(self) -> Self:
        if self.workers > 1 and not self.takes_workers:
            raise InputError(
                f"algorithm {self.algorithm!r} trains in one process, so workers must be 1, not "
                f"{self.workers}; 'mappo' can use several"
            )
        return self

    @model_validator(mode="after")
    def _can_be_evaluated(self) -> Self:
        if self.evaluation is None:
            return self
        try:
            config = self.evaluation_config()
        except InputError as error:
            raise InputError(f"evaluation.table: {error}") from None
        self.evaluation.check(config)
        return self

    def tables(self) -> list[Rules]:
        """Every table to train at. One that comes up twice is drawn twice as often."""
        return varied_tables(get_game(self.game).rules, self.table, self.vary)

    def config(self) -> Config:
        """The environment's settings."""
        game = get_game(self.game)
        reward = pick("reward", self.reward or game.rewards[0], game.rewards)
        options = {"memory": self.memory, "reward": reward, "vary": self.vary}
        return Config.parse(game.id, self.table | options | self._encoding_option())

    def _encoding_option(self) -> dict[str, str]:
        return {"encoding": "cards"}

    def opponent_names(self) -> list[str]:
        """The opponents of the training. The first one also measures the finished run."""
        return [get_game(self.game).default_opponent]

    def evaluation_config(self) -> Config:
        """The environment's settings at the first table, with the changes of `[evaluation]`."""
        changes = self.evaluation.table if self.evaluation else {}
        return replace(self.config(), table=self.tables()[0].changed(changes), varied=())

    def evaluation_opponent_names(self) -> list[str]:
        """The opponents of the evaluation, with the one that regret is measured against."""
        if self.evaluation is None:
            return []
        names = self.evaluation.opponents
        if self.evaluation.regret:
            part = regret_part(get_game(self.game))
            if not any(part.has_solution(name) for name in names):
                names = [*names, part.OPPONENT]
        return list(dict.fromkeys(names or self.opponent_names()))

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with new values for dotted keys, such as `ppo.n_envs`."""
        return self.parse(with_changes(self.plain(), changes))

    def plain(self) -> dict[str, Any]:
        """The recipe as the data of a TOML file, with every default filled in."""
        return self.model_dump(exclude_none=True)

    def fixed(self) -> dict[str, Any]:
        """The values of the `fixed_keys`, by dotted key."""
        sections = tuple(f"{key}." for key in self.fixed_keys)
        values = {
            key: value
            for key, value in flattened(self.plain())
            if key in self.fixed_keys or key.startswith(sections)
        }
        return values | {"game": get_game(self.game).name, "opponents": len(self.opponent_names())}


class PolicyRecipe(Recipe):
    """The recipe of an algorithm that trains a policy network against opponents."""

    fixed_keys = (*Recipe.fixed_keys, "encoding", "network")

    encoding: Annotated[str | None, AnyCase] = Field(
        None,
        description="The encoding of observations and actions. By default it is the game's, or "
        "`cards` for the `shared` network.",
    )
    opponents: Names = Field(
        [],
        max_length=MAX_OPPONENTS,
        description="The agents to train against, by default the game's usual opponent. One that "
        "is listed twice is met more often. An `.onnx` file is looked for beside the recipe first. "
        "A `.zip` needs `--trust`, which a recipe cannot give.",
    )
    imitation_steps: Count | None = Field(
        None,
        ge=1,
        le=10**12,
        description="The steps for which the network imitates `start_from`, by default 400,000. "
        "They are not part of `steps`.",
    )
    forced_turns: Count = Field(
        4,
        ge=0,
        le=10**9,
        description="How many forced turns in a row one step plays through. More saves samples, "
        "but against networks the batch waits for its slowest game. A network with a state sees "
        "every turn.",
    )
    device: Annotated[str, AnyCase] = Field(
        "auto",
        description="The torch device of the networks. `auto` takes a CUDA GPU if there is one. "
        "The games always run on the processor.",
    )
    network: NetworkSettings = Field(
        NetworkSettings.parse({}), validate_default=True, description="The policy network."
    )

    @field_validator("network")
    @classmethod
    def _with_default_kind(cls, network: NetworkSettings, info: ValidationInfo) -> NetworkSettings:
        with suppress(InputError, KeyError):  # A bad game or encoding has an error of its own.
            game = get_game(info.data["game"])
            encoding = get_encoding(game, info.data["encoding"], info.data["memory"])
            default = "shared" if encoding.name == "cards" and game.features else "mlp"
            return network.model_copy(update={"kind": network.kind or default})
        return network

    @model_validator(mode="after")
    def _network_takes_the_encoding(self) -> Self:
        if self.network.kind != "shared" or self.encoding in (None, "cards"):
            return self
        if get_encoding(get_game(self.game), self.encoding, self.memory).columns_by_label is None:
            raise ValueError("the shared network takes the cards encoding; set network.kind=mlp")
        return self

    def _encoding_option(self) -> dict[str, str]:
        if self.encoding:
            return {"encoding": self.encoding}
        return {"encoding": "cards"} if self.network.kind == "shared" else {}

    def opponent_names(self) -> list[str]:
        return self.opponents or super().opponent_names()

    def architecture(self) -> object:
        return self.config().encoding, self.memory, self.network
