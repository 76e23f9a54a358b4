"""The user's own module, which a recipe names as `module:attribute`."""

import torch
from torch import Tensor, nn

from pigpen.agents.loader import import_attribute
from pigpen.core.errors import InputError, brief, whole_number
from pigpen.envs.encodings import Encoding
from pigpen.train.networks.recurrent import Recurrent
from pigpen.train.recipes.schema import NetworkSettings

_TRIAL_ROWS = 3
_MAX_STATE = 2**16


def own_network(encoding: Encoding, settings: NetworkSettings) -> nn.Module:
    """Make the module and try it once, so that a mistake shows before any training."""
    make, name = import_attribute(str(settings.kind)), f"the network {settings.kind}"
    spaces = encoding.observation_space(), encoding.action_space()
    try:
        module = make(*spaces, **settings.options or {})
        inputs = [torch.zeros(_TRIAL_ROWS, encoding.size)]
        if hasattr(module, "state_size"):
            size = whole_number("state_size", module.state_size, 1, _MAX_STATE)
            inputs.append(torch.zeros(_TRIAL_ROWS, size))
        with torch.no_grad():
            answer = module.eval()(*inputs)
    except Exception as error:
        raise InputError(f"{name} failed: {brief(error)}") from error

    parts = answer if isinstance(answer, tuple | list) else [answer]
    shapes = [tuple(getattr(part, "shape", ())) for part in parts]
    logits, state = (_TRIAL_ROWS, encoding.n_actions), [tuple(one.shape) for one in inputs[1:]]
    if shapes not in ([logits, (_TRIAL_ROWS,), *state], [logits, (_TRIAL_ROWS, 1), *state]):
        raise InputError(
            f"{name} must return {encoding.n_actions} logits and a value"
            f"{', and the next state,' * len(state)} for each observation, "
            f"but for {_TRIAL_ROWS} observations it gave the shapes {shapes}"
        )
    if not any(weights.requires_grad for weights in module.parameters()):
        raise InputError(f"{name} has no weights to train")
    return (_OwnRecurrent if state else _Own)(module).train()


class _Own(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.module(observations.float())
        return logits, values.flatten()


class _OwnRecurrent(Recurrent):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module, self.state_size = module, int(module.state_size)  # type: ignore[arg-type]

    def remember(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        logits, values, state = self.module(inputs.float(), state)
        return torch.cat([logits, values.reshape(-1, 1)], dim=1), state

    def after(self, inputs: Tensor, remembered: Tensor) -> tuple[Tensor, Tensor]:
        return remembered[:, :-1], remembered[:, -1]
