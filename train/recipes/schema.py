"""Training recipes: their schema, and loading them from TOML."""

import copy
import itertools
import math
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from pigpen.agents.loader import IMPORT_PATH
from pigpen.core.errors import InputError, brief, check_format, pick, unknown
from pigpen.core.files import PathLike, read_text
from pigpen.core.validation import AnyCase, Count, Settings
from pigpen.envs.config import Config
from pigpen.envs.registry import get_game
from pigpen.games.chance import MAX_SEED
from pigpen.games.options import Rules
from pigpen.train.algos.buta_td.settings import TdSettings

FORMAT = 1
MAX_BYTES = 100_000
MAX_TABLES = 1000
RUN_RECIPE, RUN_FACTS = "recipe.toml", "run.json"
_CONFIGS = Path(str(resources.files("pigpen.configs")))

# The earlier names of some `[ppo]` keys. Stored recipes and runs use them, so they stay valid.
_PPO_ALIASES = {
    "games": "n_envs",
    "rollout": "n_steps",
    "minibatch": "batch_size",
    "entropy": "ent_coef",
    "final_entropy": "final_ent_coef",
}
_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


def resolve_aliases(settings: Any, prefix: str = "") -> Any:
    """`settings` with each `[ppo]` key under its current name. Dotted keys have a `prefix`."""
    if not isinstance(settings, Mapping):
        return settings
    aliases = {prefix + old: prefix + new for old, new in _PPO_ALIASES.items()}
    for old, new in aliases.items():
        if old in settings and new in settings:
            raise InputError(f"{old} and {new} are two names for one setting; give only {new}")
    return {aliases.get(key, key): value for key, value in settings.items()}


class NetworkSettings(Settings):
    kind: str | None = None  # The recipe fills in the one that suits its encoding.
    options: dict[str, Any] | None = None
    width: Count = Field(64, ge=1, le=4096)
    item_width: Count = Field(32, ge=1, le=1024)
    depth: Count = Field(2, ge=1, le=16)
    item_depth: Count = Field(1, ge=1, le=16)

    @field_validator("kind")
    @classmethod
    def _built_in_or_named(cls, kind: str | None) -> str | None:
        if kind is None or IMPORT_PATH.fullmatch(kind):
            return kind
        if kind.lower() not in ("shared", "mlp"):
            raise ValueError(f"must be 'shared' or 'mlp', or module:attribute, not {brief(kind)}")
        return kind.lower()

    @model_validator(mode="after")
    def _options_are_read(self) -> Self:
        if self.options and ":" not in (self.kind or ""):
            raise ValueError("options are only for a kind that is module:attribute")
        return self


class PpoSettings(Settings):
    n_envs: Count = Field(1024, ge=1, le=1_000_000)
    n_steps: Count = Field(32, ge=1, le=100_000)
    batch_size: Count = Field(2048, ge=2, le=1_000_000)
    epochs: Count = Field(1, ge=1, le=100)
    learning_rate: float = Field(3e-3, gt=0, le=1)
    final_learning_rate: float = Field(1e-4, ge=0, le=1)
    ent_coef: float = Field(0.003, ge=0, le=10)
    final_ent_coef: float = Field(0.0, ge=0, le=10)
    gamma: float = Field(1.0, ge=0, le=1)
    gae_lambda: float = Field(0.85, ge=0, le=1)
    clip: float = Field(0.2, gt=0, le=1)
    value_weight: float = Field(0.5, ge=0, le=100)

    @model_validator(mode="after")
    def _no_minibatch_of_one(self) -> Self:
        # PPO divides advantages by their standard deviation, which is NaN for a single one.
        if self.n_envs * self.n_steps % self.batch_size == 1:
            raise ValueError("n_envs × n_steps would leave a last minibatch of one step")
        return self


class ShapingSettings(Settings):
    actions: dict[str, float] = Field({})
    function: str | None = None
    final_share: float = Field(1.0, ge=0, le=1)

    @field_validator("function")
    @classmethod
    def _named(cls, function: str | None) -> str | None:
        if function is not None and not IMPORT_PATH.fullmatch(function):
            raise ValueError(f"must be module:attribute, not {brief(function)}")
        return function


class LeagueSettings(Settings):
    self_play: float = Field(0.7, ge=0, le=1)
    pool: Count = Field(4, ge=1, le=64)
    snapshot_steps: Count = Field(1_000_000, ge=1)
    exported_odds: float = Field(1.0, ge=0.001, le=1000)
    mixed_tables: float = Field(0.0, ge=0, le=1)
    overtime_after: Count = Field(0, ge=0)
    overtime_cost: float = Field(0.0, ge=0, le=1)
    equal_weight: bool = False


class MappoSettings(Settings):
    n_envs: Count = Field(4096, ge=1, le=1_000_000)
    n_steps: Count = Field(16, ge=1, le=100_000)
    self_play: float = Field(0.15, ge=0, le=1)
    learning_rate: float = Field(3e-3, gt=0, le=1)
    ent_coef: float = Field(0.015, ge=0, le=10)
    gae_lambda: float = Field(0.7, ge=0, le=1)
    clip: float = Field(0.2, gt=0, le=1)


# The keys that not every algorithm reads.
_POLICY_KEYS = {"encoding", "opponents", "network", "imitation_steps"}
_OWN_KEYS = {
    "ppo": {*_POLICY_KEYS, "ppo", "forced_turns", "device", "shaping", "league"},
    "mappo": {*_POLICY_KEYS, "mappo"},
    "td": {"td"},
}


class Recipe(Settings):
    """docs/training.md explains every key."""

    format: Count = FORMAT
    game: Annotated[str, AnyCase]
    algorithm: Annotated[Literal["ppo", "td", "mappo"], AnyCase] = "ppo"
    steps: Count = Field(ge=1, le=10**12)
    seed: Count = Field(0, ge=0, le=MAX_SEED)
    encoding: Annotated[str | None, AnyCase] = None
    memory: Annotated[str, AnyCase] = "seen"
    reward: Annotated[str | None, AnyCase] = None
    opponents: Annotated[list[str], _OneOrMore] = Field([], max_length=64)
    start_from: str | None = None
    imitation_steps: Annotated[Count, Field(ge=1, le=10**12)] | None = None
    forced_turns: Count = Field(4, ge=0, le=10**9)
    sample: bool = True
    device: Annotated[str, AnyCase] = "auto"
    threads: Count = Field(1, ge=1, le=256)
    checkpoint_steps: Count = Field(1_000_000, ge=1)
    table: dict[str, Any] = Field({})
    vary: dict[str, list[Any]] = Field({})
    network: NetworkSettings = Field(NetworkSettings.parse({}), validate_default=True)
    ppo: Annotated[PpoSettings, BeforeValidator(resolve_aliases)] = PpoSettings.parse({})
    shaping: ShapingSettings = ShapingSettings.parse({})
    league: LeagueSettings | None = None
    td: TdSettings = TdSettings.parse({})
    mappo: MappoSettings = MappoSettings.parse({})

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            check_format("the recipe", data.get("format", FORMAT), FORMAT)
        return data

    @field_validator("network")
    @classmethod
    def _kind_by_encoding(cls, network: NetworkSettings, info: ValidationInfo) -> NetworkSettings:
        with suppress(InputError, KeyError):  # A bad game has an error of its own.
            encoding = info.data["encoding"] or get_game(info.data["game"]).default_encoding
            usual = "mlp" if encoding == "relative" else "shared"
            return network.model_copy(update={"kind": network.kind or usual})
        return network

    @model_validator(mode="after")
    def _fits_the_game(self) -> Self:
        if (self.network.kind, self.encoding) == ("shared", "relative"):
            raise ValueError("the shared network takes the cards encoding; set network.kind=mlp")
        actions = self.config().game.actions
        for name in self.shaping.actions:
            if name not in actions:
                raise ValueError(f"shaping.actions: {unknown('action', name, actions)}")
        return self

    @model_validator(mode="after")
    def _fits_the_algorithm(self) -> Self:
        if unread := sorted(self._unread_keys() & self.model_fields_set):
            raise ValueError(f"algorithm {self.algorithm!r} has no use for {unread[0]}")
        config = self.config()
        setting = config.game.name, config.memory, config.reward
        if self.algorithm == "td" and setting != ("buta", "perfect", "win"):
            raise ValueError("algorithm 'td' needs game='buta', memory='perfect' and reward='win'")
        if self.algorithm == "mappo" and (config.game.name, config.reward) != ("pig", "deal"):
            raise ValueError("algorithm 'mappo' needs game='pig-v1' and reward='deal'")
        return self

    def _unread_keys(self) -> set[str]:
        return set[str]().union(*_OWN_KEYS.values()) - _OWN_KEYS[self.algorithm]

    def tables(self) -> list[Rules]:
        """Every table to train at. One that comes up twice is drawn twice as often."""
        count = math.prod(map(len, self.vary.values()))
        if not 1 <= count <= MAX_TABLES:
            raise InputError(f"vary must make from 1 to {MAX_TABLES:,} tables, not {count:,}")
        kind = get_game(self.game).rules
        tables = [
            kind.parse(self.table | dict(zip(self.vary, values, strict=True)))
            for values in itertools.product(*self.vary.values())
        ]
        for table in tables:
            if reason := table.why_no_decisions():
                raise InputError(f"there is nothing to learn at this table: {reason}")
        return tables

    def config(self) -> Config:
        """The environment's settings, at the largest of the tables."""
        game = get_game(self.game)
        reward = pick("reward", self.reward or game.rewards[0], game.rewards)
        largest = max(self.tables(), key=lambda table: table.players)
        needs_cards = self.algorithm == "td" or self.network.kind == "shared"
        usual = "cards" if needs_cards else game.default_encoding
        encoding = pick("encoding", self.encoding or usual, game.encodings)
        return Config(game, largest, game.layout.memory(self.memory), reward, encoding=encoding)

    def opponent_names(self) -> list[str]:
        return self.opponents or [get_game(self.game).default_opponent]

    def changed(self, changes: Mapping[str, Any]) -> "Recipe":
        """A copy with new values for dotted keys, such as `ppo.n_envs`."""
        return Recipe.parse(_with_changes(self.plain(), changes))

    def plain(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True, exclude=self._unread_keys())


def built_in_recipes(v0_too: bool = True) -> dict[str, Path]:
    """Those in `v0` trained the first champions, and keep their names where no newer one has it."""
    patterns = ["v0/*.toml", "*.toml"] if v0_too else ["*.toml"]
    return {path.stem: path for one in patterns for path in sorted(_CONFIGS.glob(one))}


def earlier_version(recipe: Path) -> Path | None:
    earlier = _CONFIGS / "v0" / recipe.name
    return earlier if recipe.parent == _CONFIGS and earlier.is_file() else None


def find_recipe(source: PathLike) -> Path:
    """A built-in recipe's name, a TOML file, or a run folder."""
    name, built_in = os.fspath(source), built_in_recipes()
    path = Path(name).expanduser()
    if name.lower() in built_in and not path.is_file():
        return built_in[name.lower()]
    if path.is_dir():
        return path / RUN_RECIPE
    if not (path.exists() or path.suffix or len(path.parts) > 1):
        current = built_in_recipes(v0_too=False)
        raise InputError(f"{unknown('recipe', name, current)}, or give a TOML file")
    return path


def is_in_run(recipe: Path) -> bool:
    return recipe.name == RUN_RECIPE and recipe.with_name(RUN_FACTS).is_file()


def load_recipe(source: PathLike, changes: Mapping[str, Any] | None = None) -> Recipe:
    path = find_recipe(source)
    text = read_text(path, MAX_BYTES)
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    try:
        recipe = Recipe.parse(_with_changes(data, changes or {}))
    except InputError as error:
        raise InputError(f"recipe {source}: {error}") from None
    if "opponents" in (changes or {}) or is_in_run(path) or not recipe.opponents:
        return recipe
    return recipe.changed({"opponents": [_beside(path, name) for name in recipe.opponents]})


def parse_changes(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` texts. A value is TOML, or else plain text."""
    changes = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not (equals and key.strip()):
            raise InputError(f"expected KEY=VALUE, as in ppo.n_envs=512, not {brief(assignment)}")
        changes[key.strip()] = parse_value(text)
    return changes


def parse_value(text: str) -> Any:
    text = text.strip()
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        if text.startswith("[") and text.endswith("]"):  # A shell strips the quotes in a list.
            return [parse_value(part) for part in text[1:-1].split(",")]
        return text


def flattened(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _with_changes(data: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    data = copy.deepcopy(data)
    if "ppo" in data:
        data["ppo"] = resolve_aliases(data["ppo"])
    for dotted, value in resolve_aliases(changes, "ppo.").items():
        *sections, key = dotted.split(".")
        place = data
        for section in sections:
            place = place.setdefault(section, {})
            if not isinstance(place, dict):
                raise InputError(f"cannot set {brief(dotted)}: {section} is not a section")
        place[key] = _as_text(value)
        # A rule that the user sets is no longer varied, since `vary` would override it.
        if sections == ["table"] and isinstance(data.get("vary"), dict):
            data["vary"].pop(key, None)
    return data


def _as_text(value: Any) -> Any:
    """A path as the text that a TOML file would hold."""
    if isinstance(value, list | tuple):
        return [_as_text(part) for part in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _beside(recipe: Path, name: str) -> str:
    """A file that a recipe names is looked for beside it first."""
    path = recipe.parent / name
    return str(path) if path.suffix == ".onnx" and path.is_file() else name
