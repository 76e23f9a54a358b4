"""Rewrite the generated reference pages and the tutorial's notebook: `python -m docs.tools`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from docs.tools import commands, observations, options, recipes, tutorial
from pigpen.core.files import write_atomically

DOCS = Path(__file__).parents[1]
_NOTICE = "<!-- `make docs` writes this page from the code. Edit the code, and not the page. -->"


def _page(sections: Callable[[], list[str]]) -> Callable[[], str]:
    return lambda: "\n\n".join([_NOTICE, *sections()]) + "\n"


GENERATED: dict[str, Callable[[], str]] = {
    "reference/commands.md": _page(commands.sections),
    "reference/observations.md": _page(observations.sections),
    "reference/options.md": _page(options.sections),
    "reference/recipes.md": _page(recipes.sections),
    "tutorial.ipynb": tutorial.notebook_json,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m docs.tools", description=__doc__)
    parser.add_argument(
        "--run-tutorial", action="store_true", help="first renew its output and pictures"
    )
    if parser.parse_args().run_tutorial:
        tutorial.renew_output()
    for name, make in GENERATED.items():
        write_atomically(DOCS / name, make())


if __name__ == "__main__":
    main()
