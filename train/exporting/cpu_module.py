"""A model as a CPU: a torch module from the cards encoding and a mask to the real actions."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from pigpen.agents.loader import load_agent
from pigpen.core.errors import InputError, brief
from pigpen.envs.batch.all_seats import Batch
from pigpen.envs.config import Config
from pigpen.games.options import Rules
from pigpen.train.exporting.adapters import adapt, logits_and_value
from pigpen.train.exporting.relabelling import Relabel
from pigpen.train.exporting.surroundings import answer_of, config_for, scaling_of, tables_of
from pigpen.train.exporting.trained import Trained
from pigpen.train.networks import MASKED, masked


class CpuModule(nn.Module):
    """Wraps a policy in the inputs and outputs that every exported CPU has."""

    def __init__(self, module: nn.Module, config: Config, sample: bool) -> None:
        super().__init__()
        self.module, self.sample, self.fallback = module, sample, config.game.fallback
        self.relabel = Relabel(config.game, config.memory) if config.relative else None
        self.gives_probabilities = self.replaces_masked = False

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, ...]:
        seen, places = self.relabel(observation) if self.relabel else (observation.float(), None)
        logits, *values = logits_and_value(self.module(seen))
        logits = logits if places is None else logits.gather(1, places)
        return self.legal(logits, action_mask.float()), *values

    @torch.no_grad()
    def outputs(self, observations: Tensor, masks: Tensor) -> dict[str, Tensor]:
        """By their names in an exported file."""
        return dict(zip(("logits", "value"), self(observations, masks), strict=False))

    def legal(self, logits: Tensor, masks: Tensor) -> Tensor:
        """The CPU's logits, from what the model gives for the real actions."""
        if self.gives_probabilities:
            logits = logits.clamp(min=1e-30).log()
        if self.replaces_masked:
            fallback = torch.arange(logits.shape[1]) == self.fallback
            pooled = torch.where((masks == 0) | fallback, logits, MASKED)
            total = pooled.logsumexp(1, True) if self.sample else pooled.amax(1, True)
            logits = torch.where(fallback, total, logits)
        return masked(logits, masks)


class Prepared(NamedTuple):
    """A CPU, with positions from real games and the logits that it must give in them."""

    cpu: CpuModule
    config: Config
    tables: Sequence[Rules]
    observations: np.ndarray
    masks: np.ndarray
    wanted: Tensor

    def inputs(self) -> tuple[Tensor, Tensor]:
        return torch.as_tensor(self.observations), torch.as_tensor(self.masks)

    def outputs(self) -> dict[str, Tensor]:
        return self.cpu.outputs(*self.inputs())


def prepare_model(
    model: Trained,
    game: str | None = None,
    options: Mapping[str, str] = {},
    rules: Mapping[str, Any] = {},
    sample: bool = False,
    replace_masked: bool | None = None,
) -> Prepared:
    """What is not given is read from the model. `options` are the memory and the encoding."""
    config = config_for(model, game, dict(options))
    tables = [config.game.rules.parse(rules)] if rules else tables_of(model, config)
    return prepare(model, config, tables, sample, replace_masked)


def prepare(
    model: Trained,
    config: Config,
    tables: Sequence[Rules],
    sample: bool,
    replace_masked: bool | None = None,
) -> Prepared:
    module, own_route = adapt(model.policy)
    observations, masks = _real_states(config, tables)
    seen, real_actions = observations, np.arange(masks.shape[1]) + np.zeros_like(masks)
    if config.relative:
        seen, _, real_actions = config.relative.from_cards(observations, masks)
    _own_logits(model, own_route, config, seen)  # A wrong size is the first thing to report.
    scaling = scaling_of(model, config, seen)
    logits = _own_logits(model, own_route, config, scaling(torch.tensor(seen)).numpy())
    logits = torch.empty_like(logits).scatter(1, torch.tensor(real_actions).long(), logits)

    cpu = CpuModule(nn.Sequential(*scaling, copy.deepcopy(module)), config, sample).cpu().eval()
    cpu.gives_probabilities = bool((logits >= 0).all() & ((logits.sum(1) - 1).abs() < 1e-4).all())
    cpu.replaces_masked = bool(replace_masked)
    wanted = cpu.legal(logits, torch.tensor(masks))
    unmasked = model.steps and not isinstance(model.policy, MaskableActorCriticPolicy)
    if unmasked and replace_masked is None:
        _mention_masked_choices(config, logits.argmax(1).numpy(), wanted.argmax(1).numpy())
    return Prepared(cpu, config, tables, observations, masks, wanted)


def _own_logits(model: Trained, route: Any, config: Config, seen: np.ndarray) -> Tensor:
    try:
        answer = answer_of(model.policy, route, seen)
    except Exception as error:
        raise InputError(
            f"the model cannot take {config.game.title} observations of {seen.shape[1]} numbers "
            f"(memory={config.memory!r}, encoding={config.encoding!r}): {brief(error)}"
        ) from error
    logits, actions = logits_and_value(answer)[0].cpu(), len(config.game.actions)
    if logits.shape != (len(seen), actions) or not logits.isfinite().all():
        raise InputError(
            f"the model must return {actions} finite logits for each observation, "
            f"but gave shape {tuple(logits.shape)} for {len(seen)} observations"
        )
    return logits


def _mention_masked_choices(config: Config, best: np.ndarray, best_legal: np.ndarray) -> None:
    """A model that learns without masks may learn that any masked action means the fallback."""
    fallback = config.game.fallback
    if (share := np.mean((best != best_legal) & (best_legal != fallback))) > 0.01:
        warnings.warn(
            f"in {share:.0%} of positions the model chooses a masked action, which an environment "
            f"replaces with {config.game.actions[fallback]!r} and the CPU with the best legal one; "
            "export it with replace_masked=True to play as it does in an environment",
            UserWarning,
            stacklevel=2,
        )


def _real_states(config: Config, tables: Sequence[Rules]) -> tuple[np.ndarray, np.ndarray]:
    """Positions from random play at a few of the tables, from the first turn on."""
    player, steps = load_agent("random", config.game.name), []
    for table in list(tables[:: len(tables) // 4 + 1]) or [config.table]:
        batch = Batch(Config(config.game, table, config.memory, config.reward), num_envs=2)
        steps.append(batch.reset(seed=0))
        for _ in range(150):
            steps.append(batch.step(player.act(steps[-1].observations, steps[-1].masks)))
    observations, masks = zip(*((step.observations, step.masks) for step in steps), strict=True)
    return np.concatenate(observations), np.concatenate(masks)
