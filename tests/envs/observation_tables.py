"""Writes each game's observation table into its page: `python -m tests.envs.observation_tables`."""

from pathlib import Path

from pigpen.core.markdown import rewrite_section
from pigpen.envs.registry import game_names, get_game
from pigpen.envs.relative import relative_encoding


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


def relative_table(game):
    spec = get_game(game)
    lines = ["| From `memory` | Field | Numbers | Observed as | Meaning |", "|---|---|---|---|---|"]

    def scale(field):
        unit, saturates = spec.relabelling.SCALES.get(field.name, (field.high, False))
        return f"n / ({unit} + n)" if saturates else f"n / {unit}" if unit > 1 else "n"

    for memory, fields in spec.relabelling.TALLIES.levels.items():
        for one in fields:
            lines.append(
                f'| `"{memory}"` | `{one.name}` | {one.size} | {scale(one)} | {one.meaning} |'
            )
    by_scale = {}
    for field in spec.layout.fields(spec.layout.memories[-1]):
        if field.name in spec.relabelling.SCALES:
            by_scale.setdefault(scale(field), []).append(f"`{field.name}`")
    scales = "; ".join(f"{how} for {', '.join(names)}" for how, names in by_scale.items())
    sizes = (f'{relative_encoding(spec, one).size} with `"{one}"`' for one in spec.layout.memories)
    return "\n".join(
        [
            *lines,
            "",
            f"The fields of the cards encoding are observed as {scales}; and otherwise as a "
            f"share of their highest value. The vector's length is {', '.join(sizes)}.",
        ]
    )


if __name__ == "__main__":
    for name in game_names():
        rewrite_section(page(name), "observation", table(name))
        rewrite_section(page(name), "relative", relative_table(name))
