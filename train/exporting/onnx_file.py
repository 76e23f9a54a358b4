"""Writing a model as one ONNX file, which is checked before it is saved."""

from collections.abc import Sequence
from typing import Any

from torch import nn

from pigpen.agents.trust import trusting
from pigpen.core.files import PathLike, write_atomically
from pigpen.envs.config import Config, yes_or_no
from pigpen.games.options import Rules
from pigpen.train.exporting.model_agent import ModelAgent
from pigpen.train.exporting.models import Model, snapshot
from pigpen.train.exporting.wrappers import unwrap


def export(
    model: Any,
    path: PathLike,
    game: str | None = None,
    memory: str | None = None,
    sample: bool | None = None,
    *,
    encoding: str | None = None,
    env: Any = None,
    replace_masked: bool | None = None,
    trust: bool = False,
    **rules: Any,
) -> None:
    """Write a model as one ONNX file, which plays without torch.

    Before anything is written, the file plays through several random games, and no probability,
    value or win chance may differ from the model's by more than 0.001. A failed export leaves an
    older file as it was.

    Args:
        model: One of these:

            - A MaskablePPO, PPO, RecurrentPPO, A2C, DQN or QR-DQN of Stable-Baselines3 that takes
              the plain observation vector. Its environment gives the game, table, memory level
              and encoding.
            - The path of such a model's `.zip`. Its stored spaces give the game, memory level and
              encoding, and must be exactly those of one encoding.
            - A torch module, which may be compiled or TorchScript. It takes float32 observations,
              and returns logits, Q-values or probabilities, alone or as `(logits, value)` or
              `(logits, value, win_chances)`. A module with the attribute `state_size` has
              `forward(observations, state)`, and returns the next state last.
        path: The file to write. One that exists is replaced.
        game: The game of a torch module that comes without `env`, such as `"buta"`.
        memory: The memory level of such a module. It defaults to the module's attribute `memory`,
            or else to `"seen"`.
        sample: Whether the CPU draws its moves from the logits, or takes the largest. It draws by
            default, except for DQN and QR-DQN. Pass `False` for a module of Q-values.
        encoding: The encoding of such a module. It defaults to the module's attribute `encoding`,
            or else to the game's default.
        env: The environment of the training, with its wrappers. It defaults to the model's own.
        replace_masked: Whether the CPU makes the fallback move where the model chooses a masked
            action, as an environment does. Otherwise it chooses among the legal actions. It is on
            by default for the algorithms of Stable-Baselines3 that learn without masks.
        trust: Whether to load a `.zip`. That is a pickle, and loading it can run any code.
        **rules: The rule options of the table that it was trained on, such as `players=2`. They
            default to those of `env`.

    Raises:
        InputError: The model does not fit the game, a wrapper of `env` cannot go into a CPU, torch
            cannot convert the model, or the file cannot be written.

    Example:
        >>> import pigpen, pigpen.train, torch
        >>> size = pigpen.make_batch("buta", 1).observation_space.shape[0]
        >>> pigpen.train.export(torch.nn.Linear(size, 55), "cpu.onnx", "buta", players=2)
        >>> pigpen.load_agent("cpu.onnx")
        <agent 'cpu.onnx' for Buta no Shippo, memory='seen'>
    """
    given = {"sample": sample, "replace_masked": replace_masked}
    flags: Any = {name: yes_or_no(name, flag) for name, flag in given.items() if flag is not None}
    with trusting(trust):
        agent = ModelAgent.of(
            "model", model, game, memory=memory, encoding=encoding, rules=rules, env=env, **flags
        )
    write_atomically(path, agent.content)


def convert(
    network: nn.Module, config: Config, tables: Sequence[Rules], sample: bool, **notes: Any
) -> bytes:
    """The file of a run's network, which takes `config.encoder`. `notes` go into its metadata."""
    model = Model(snapshot(network), sample=sample)
    no_wrappers = unwrap(None)
    agent = ModelAgent("network", model, config.game, config.encoder, tables, no_wrappers, **notes)
    return agent.content
