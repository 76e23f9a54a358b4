"""The software that a job's result depends on, besides its key."""

import sys
from collections.abc import Iterable
from dataclasses import fields
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from pigpen.envs.registry import Part, registrations
from pigpen.jobs.cache import digest

_LIBRARIES = ("numpy", "numba", "onnxruntime", "torch", "stable-baselines3", "sb3-contrib")


def software_digest() -> str:
    """A digest of Pigpen's code, the code of other packages' games, and the libraries' versions."""
    versions = [[one.version for one in distributions(name=name)][:1] for name in _LIBRARIES]
    return digest([code_digest(), package_digests(game_packages()), versions])


def code_digest() -> str:
    """Changes with any edit to the part of Pigpen that jobs run, even under one version number."""
    # This loads Numba, which a worker would otherwise do before it has started.
    from pigpen.core.jit.sources import LAYERS

    return digest(package_digests(f"pigpen.{folder}" for folder in LAYERS))


def game_packages() -> list[str]:
    """The top-level packages and modules, other than Pigpen, that hold parts of games."""
    names = set()
    for game in registrations():
        for field in fields(game):
            if isinstance(part := getattr(game, field.name), Part):
                module = part.path.partition(":")[0]
                names.add(module.partition(".")[0])
    return sorted(names - {"pigpen"})


def package_digests(names: Iterable[str]) -> dict[str, str]:
    """A digest of the source files of each of these packages or modules that is found here."""
    digests = {}
    for name in names:
        if sources := _source_files(name):
            # Git may give a file other line endings on another machine.
            contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in sources)
            digests[name] = digest(sorted(map(digest, contents)))
    return digests


def _source_files(name: str) -> list[Path]:
    if name == "__main__":
        script = getattr(sys.modules[name], "__file__", None)
        return [Path(script)] if script and Path(script).is_file() else []
    spec = find_spec(name)
    if spec is None:
        return []
    if spec.submodule_search_locations is None:
        return [Path(spec.origin)] if spec.origin and spec.has_location else []
    folders = map(Path, spec.submodule_search_locations)
    return [path for folder in folders for path in folder.rglob("[!.]*.py")]
