"""The lists in pyproject.toml that the linter goes by agree with the folders."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
TOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]


def test_the_linter_protects_every_module_that_is_named_after_a_game():
    """A wildcard can stand only for a whole name, so the others have to be listed."""
    named = {
        ".".join([package, *path.relative_to(ROOT / folder).with_suffix("").parts])
        for package, folder in TOOLS["setuptools"]["package-dir"].items()
        for path in (ROOT / folder).rglob("*")
        if re.fullmatch(r"(buta|pig)_\w+(\.py)?", path.name)
        and (path.is_file() or (path / "__init__.py").is_file())
    }
    (contract,) = (one for one in TOOLS["importlinter"]["contracts"] if "game's" in one["name"])
    assert set(contract["protected_modules"]) == named | {"pigpen.**.buta", "pigpen.**.pig"}
    assert contract["allowed_importers"] == contract["protected_modules"]
