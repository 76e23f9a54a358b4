"""No modules import each other in a circle. `make lint` checks the order of the folders."""

import ast
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[2]


def modules():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    for package, folder in project["tool"]["setuptools"]["package-dir"].items():
        for file in (ROOT / folder).rglob("*.py"):
            parts = file.relative_to(ROOT / folder).with_suffix("").parts
            yield ".".join([package, *parts]).removesuffix(".__init__"), file


def imported(file, known):
    """Imports inside functions, and those for type checking, count too."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield name if (name := f"{node.module}.{alias.name}") in known else node.module


def test_no_imports_go_round_in_a_circle():
    files = dict(modules())
    graph = {name: set(imported(file, files)) & files.keys() for name, file in files.items()}
    assert "pigpen.core.errors" in graph["pigpen.envs.registry"]
    TopologicalSorter(graph).prepare()  # It raises an error that lists the circle.
