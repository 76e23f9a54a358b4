import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest
from pettingzoo.env_registry import registration as pettingzoo_registration

from pigpen.envs import registry
from pigpen.installed_games import register_installed_games

PACKAGE = Path(__file__).parents[2] / "examples" / "my_games"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A folder into which pip has installed the example package."""
    folder = tmp_path_factory.mktemp("my_games")
    source = shutil.copytree(PACKAGE, folder / "source")  # A build leaves files in its source.
    flags = "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--no-compile"
    install = sys.executable, "-m", "pip", "install", *flags, "--target", folder / "site", source
    subprocess.run(install, check=True)
    return folder / "site"


@pytest.fixture
def own_registries(monkeypatch, tmp_path):
    """Forget, after the test, every game that it registers."""
    monkeypatch.chdir(tmp_path)
    registries = (
        registry._GAMES,
        gymnasium.registry,
        pettingzoo_registration.aec_registry,
        pettingzoo_registration.parallel_registry,
    )
    before = [dict(one) for one in registries]
    registry.warn_once.cache_clear()
    yield
    for one, entries in zip(registries, before, strict=True):
        one.clear()
        one.update(entries)


@pytest.fixture
def my_games(site, own_registries, monkeypatch):
    """The example's games, found as `import pigpen` finds them."""
    monkeypatch.syspath_prepend(site)
    # Only the module that registers is imported anew. The others keep their compiled kernels.
    sys.modules.pop("my_games", None)
    register_installed_games()
