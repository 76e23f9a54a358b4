"""Training and export. This is the only part of Pigpen that needs torch.

The public names stand in `__init__.pyi`, and load on first use.
"""

from importlib.util import find_spec

import lazy_loader

from pigpen.core.errors import InputError

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_NEEDS = ("torch", "stable_baselines3", "sb3_contrib", "onnx", "onnxscript", "tensorboard")


class _MissingExtraError(InputError, ImportError):
    pass


def _is_installed(package: str) -> bool:
    try:
        return find_spec(package) is not None
    except ImportError:
        return False


if _missing := [package for package in _NEEDS if not _is_installed(package)]:
    raise _MissingExtraError(
        f"training and export need the 'train' extra ({_missing[0]} is not installed); "
        'in Pigpen\'s folder, run: pip install ".[train]"'
    )
