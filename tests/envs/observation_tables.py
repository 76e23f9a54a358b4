"""Writes the observation tables into the manual: `python -m tests.envs.observation_tables`."""

from pathlib import Path

from pigpen.core.markdown import markdown_table, rewrite_section
from pigpen.envs.encodings import all_encodings
from pigpen.envs.registry import game_names, get_game


def page(game):
    return Path(__file__).parents[2] / "docs" / f"{game}.md"


def tables(game):
    spec, found = get_game(game), {}
    cards = {field for fields in spec.layout.levels.values() for field in fields}
    for name in spec.encodings:
        levels = [one for one in all_encodings(spec) if one.name == name]
        found[name] = table(levels, set() if name == "cards" else cards)
    return found


def table(levels, described):
    """Each field once, under the first level that has it. Those `described` get no row."""
    scaled, rows, again, listed = hasattr(levels[0], "scale_of"), [], {}, set()
    for level in levels:
        for field in level.fields():
            name, size, high, meaning = field
            if name in listed or name.removesuffix("_fine") in listed:
                continue
            listed.add(name)
            start = getattr(level.layout.starts, name)
            if field in described:
                if name in level.SCALES:
                    again.setdefault(scale(level, field), []).append(f"`{name}`")
            elif scaled:
                twins = [one for one in level.fields() if one.name in (name, f"{name}_fine")]
                names = ", ".join(f"`{one.name}`" for one in twins)
                scales = ", ".join(scale(level, one) for one in twins)
                rows.append([level.memory, names, size, scales, meaning])
            else:
                index = f"{start}–{start + size - 1}" if size > 1 else start
                rows.append([level.memory, f"`{name}`", index, high, meaning])
    middle = ["Numbers", "Observed as"] if scaled else ["Index", "Highest"]
    text = "The length is " + ", ".join(f'{one.size} with `"{one.memory}"`' for one in levels) + "."
    if again:
        scales = "; ".join(f"{how} for {', '.join(names)}" for how, names in again.items())
        text += f" The cards encoding's fields are observed as {scales}; and otherwise as a share"
        text += " of their highest value."
    return markdown_table(["`memory`", "Field", *middle, "Meaning"], rows) + "\n\n" + text


def scale(level, field):
    unit, saturates = level.scale_of(field)
    return f"n/({unit}+n)" if saturates else f"n/{unit}" if unit > 1 else "n"


if __name__ == "__main__":
    for name in game_names():
        for encoding, text in tables(name).items():
            rewrite_section(page(name), encoding, text)
