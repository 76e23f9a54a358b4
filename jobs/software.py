"""The software that a job's result depends on, besides its key."""

from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from pigpen.jobs.cache import digest

_FOLDERS = ("core", "games", "envs", "solver", "agents", "jobs", "arena", "train")
_LIBRARIES = ("numpy", "numba", "onnxruntime", "torch", "stable-baselines3", "sb3-contrib")


def code_digest() -> str:
    """Changes with any edit to the part of Pigpen that jobs run, even under one version number."""
    specs = (find_spec(f"pigpen.{name}") for name in _FOLDERS)
    folders = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    sources = (path for folder in folders for path in folder.rglob("[!.]*.py"))
    return digest(sorted(digest(path.read_bytes().replace(b"\r\n", b"\n")) for path in sources))


def software_digest() -> str:
    versions = [[one.version for one in distributions(name=name)][:1] for name in _LIBRARIES]
    return digest([code_digest(), versions])
