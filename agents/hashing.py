"""The hash by which a model is known, whatever its file or its variable is called."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from pigpen.agents.libraries import is_from

HASH_DIGITS = 16


def hash_of(parts: Iterable[bytes | str]) -> str:
    """The first hexadecimal digits of a SHA-256 over the parts, in order."""
    whole = hashlib.sha256()
    for part in parts:
        # Each part is hashed by itself, so that moving a byte into the next part shows.
        whole.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return whole.hexdigest()[:HASH_DIGITS]


def module_contents(module: Any) -> Iterator[bytes | str]:
    """What makes a torch module this one and no other: its layers, weights and settings."""
    for path, layer in module.named_modules():
        yield f"{path}: {type(layer).__name__}"
        # Weights may also be plain attributes, which `state_dict` would miss.
        attributes = vars(layer) | dict(layer.named_parameters(recurse=False))
        attributes |= dict(layer.named_buffers(recurse=False))
        if is_from("torch.jit", layer) and hasattr(layer, "code_with_constants"):
            # TorchScript keeps settings in its code, and a frozen module its weights too.
            attributes["code"], constants = layer.code_with_constants
            attributes |= constants.const_mapping
        for name, value in sorted(attributes.items()):
            for part in _plain_data(value):
                yield from (name, part)


def _plain_data(value: Any) -> Iterator[bytes | str]:
    """The numbers and texts in an attribute. Any other object gives nothing."""
    if is_from("torch", value) and hasattr(value, "detach"):
        tensor = value.detach().cpu().to_dense()
        # NumPy lacks some of torch's narrow types of float.
        yield (tensor.double() if tensor.is_floating_point() else tensor).numpy().tobytes()
    elif isinstance(value, np.ndarray):
        yield value.tobytes()
    elif isinstance(value, int | float | str | np.number):
        yield str(value)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _plain_data(item)
