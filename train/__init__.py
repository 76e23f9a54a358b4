"""Training and export. This is the only part of Pigpen that needs torch."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pigpen.core.errors import InputError

if TYPE_CHECKING:
    from pigpen.train.exporting.onnx_file import export
    from pigpen.train.runs.training import train
    from pigpen.train.studies.exploiters import exploit
    from pigpen.train.studies.sweeps import sweep
    from pigpen.train.vec_env import make_vec_env

__all__ = ["exploit", "export", "make_vec_env", "sweep", "train"]

_HOMES = {
    "exploit": "pigpen.train.studies.exploiters",
    "export": "pigpen.train.exporting.onnx_file",
    "make_vec_env": "pigpen.train.vec_env",
    "sweep": "pigpen.train.studies.sweeps",
    "train": "pigpen.train.runs.training",
}
_NEEDS = ("torch", "stable_baselines3", "sb3_contrib", "onnx", "onnxscript", "tensorboard")


class _MissingExtraError(InputError, ImportError):
    pass


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pigpen.train' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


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
