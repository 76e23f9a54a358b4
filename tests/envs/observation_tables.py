"""Writes each game's observation table into its page: `python -m tests.envs.observation_tables`."""

from pathlib import Path

from pigpen.core.markdown import rewrite_section
from pigpen.envs.registry import game_names, get_game


def page(game):
    return Path(__file__).parents[2] / "docs" / f"{game}.md"


def table(game):
    layout = get_game(game).layout
    lines = ["| From `memory` | Index | Field | Highest | Meaning |", "|---|---|---|---|---|"]
    for memory, fields in layout.levels.items():
        for name, size, high, meaning in fields:
            start = getattr(layout.starts, name)
            index = f"{start}–{start + size - 1}" if size > 1 else start
            lines.append(f'| `"{memory}"` | {index} | `{name}` | {high} | {meaning} |')
    sizes = ", ".join(f'{size} with `"{memory}"`' for memory, size in layout.sizes.items())
    return "\n".join([*lines, "", f"The vector's length is {sizes}."])


if __name__ == "__main__":
    for name in game_names():
        rewrite_section(page(name), "observation", table(name))
