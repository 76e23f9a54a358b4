"""Writes each game's observation tables into its page: `python -m tests.envs.observation_tables`."""

from pathlib import Path

from pigpen.core.markdown import rewrite_section
from pigpen.envs.encodings import all_encodings
from pigpen.envs.registry import game_names, get_game


def page(game):
    return Path(__file__).parents[2] / "docs" / f"{game}.md"


def tables(game):
    spec = get_game(game)
    levels = {
        name: [one for one in all_encodings(spec) if one.name == name] for name in spec.encodings
    }
    cards = {field.name for level in levels["cards"] for field in level.fields()}
    return {name: table(own, set() if name == "cards" else cards) for name, own in levels.items()}


def table(levels, described):
    """Each field once, under the first level that has it. The fields `described` get no row."""
    scaled = hasattr(levels[0], "scale_of")
    head = "Numbers | Observed as" if scaled else "Index | Highest"
    lines, shared = [f"| `memory` | Field | {head} | Meaning |", "|---|---|---|---|---|"], {}
    listed = set()
    for level in levels:
        for field in level.fields():
            name, size, high, meaning = field
            start = getattr(level.layout.starts, name)
            if name in listed or name.removesuffix("_fine") in listed:
                continue
            listed.add(name)
            if scaled and name in described and level.name == "relative":
                shared.setdefault(scale(level, field), []).append(f"`{name}`")
                continue
            middle = f"{start}–{start + size - 1} | {high}" if size > 1 else f"{start} | {high}"
            if scaled:
                twins = [one for one in level.fields() if one.name in (name, f"{name}_fine")]
                name = "`, `".join(one.name for one in twins)
                middle = f"{size} | {', '.join(scale(level, one) for one in twins)}"
            lines.append(f"| {level.memory} | `{name}` | {middle} | {meaning} |")
    sizes = ", ".join(f'{level.size} with `"{level.memory}"`' for level in levels)
    scales = "; ".join(f"{how} for {', '.join(names)}" for how, names in shared.items())
    text = f"The vector's length is {sizes}."
    return "\n".join(
        [*lines, "", text + f" The cards' fields are observed as {scales}." * bool(shared)]
    )


def scale(level, field):
    unit, saturates = level.scale_of(field)
    return f"n/({unit}+n)" if saturates else f"n/{unit}" if unit > 1 else "n"


if __name__ == "__main__":
    for name in game_names():
        for encoding, text in tables(name).items():
            rewrite_section(page(name), encoding, text)
