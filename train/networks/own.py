"""The user's own module, which a recipe names as `module:attribute`."""

import torch
from torch import Tensor, nn

from pigpen.agents.loader import import_attribute
from pigpen.core.errors import InputError, describe_error, whole_number
from pigpen.envs.encodings import Encoding
from pigpen.train.networks.recurrent import Recurrent
from pigpen.train.networks.settings import NetworkSettings

_TRIAL_ROWS = 3
_MAX_STATE = 2**16


def own_network(encoding: Encoding, settings: NetworkSettings) -> nn.Module:
    """Make the module and try it once, so that a mistake shows before any training."""
    make, label = import_attribute(str(settings.kind)), f"the network {settings.kind}"
    options = settings.options or {}
    try:
        module = make(encoding.observation_space(), encoding.action_space(), **options)
        inputs, state_size = [torch.zeros(_TRIAL_ROWS, encoding.size)], 0
        if hasattr(module, "state_size"):
            state_size = whole_number("state_size", module.state_size, 1, _MAX_STATE)
            inputs.append(torch.zeros(_TRIAL_ROWS, state_size))
        with torch.no_grad():
            answer = module.eval()(*inputs)
    except Exception as error:
        raise InputError(f"{label} failed: {describe_error(error)}") from error

    _check_shapes(label, answer, encoding.n_actions, state_size)
    if not any(weights.requires_grad for weights in module.parameters()):
        raise InputError(f"{label} has no weights to train")
    if state_size:
        return _OwnRecurrent(module, encoding.n_actions, state_size).train()
    return _Own(module, encoding.n_actions).train()


def _check_shapes(label: str, answer: object, n_actions: int, state_size: int) -> None:
    parts = answer if isinstance(answer, tuple | list) else [answer]
    shapes = [tuple(getattr(part, "shape", ())) for part in parts]
    logits = _TRIAL_ROWS, n_actions
    state = [(_TRIAL_ROWS, state_size)] if state_size else []
    if shapes in ([logits, (_TRIAL_ROWS,), *state], [logits, (_TRIAL_ROWS, 1), *state]):
        return
    wanted = ", a value and the next state" if state_size else " and a value"
    raise InputError(
        f"{label} must return {n_actions} logits{wanted} for each observation, "
        f"but for {_TRIAL_ROWS} observations it gave the shapes {shapes}"
    )


def _heads_by_size(module: nn.Module, n_actions: int) -> list[nn.Module]:
    """The layers whose outputs are as many as the logits, the value, or both together."""
    sizes = n_actions, 1, n_actions + 1
    return [layer for layer in module.modules() if getattr(layer, "out_features", 0) in sizes]


class _Own(nn.Module):
    def __init__(self, module: nn.Module, n_actions: int) -> None:
        super().__init__()
        self.module, self.n_actions = module, n_actions

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.module(observations.float())
        return logits, values.flatten()

    def heads(self) -> list[nn.Module]:
        return _heads_by_size(self.module, self.n_actions)


class _OwnRecurrent(Recurrent):
    """The whole module runs in `remember`, whose output is the logits with the value after them."""

    def __init__(self, module: nn.Module, n_actions: int, state_size: int) -> None:
        super().__init__()
        self.module, self.n_actions, self.state_size = module, n_actions, state_size

    def remember(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        logits, values, state = self.module(inputs.float(), state)
        return torch.cat([logits, values.reshape(-1, 1)], dim=1), state

    def after(self, inputs: Tensor, remembered: Tensor) -> tuple[Tensor, Tensor]:
        return remembered[:, :-1], remembered[:, -1]

    def heads(self) -> list[nn.Module]:
        return _heads_by_size(self.module, self.n_actions)
