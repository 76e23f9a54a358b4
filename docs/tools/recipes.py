"""The reference of a recipe's keys, from the models that check them."""

from collections.abc import Iterator

from pydantic.fields import FieldInfo

from docs.tools.settings import nested_model, settings_table
from pigpen.train.recipes.algorithms import recipe_classes

_INTRODUCTION = """\
A [recipe](../training.md) is a TOML file with these keys. On the command line, `--set` changes one
by its full name, as in `--set ppo.n_envs=512`. An algorithm refuses the keys that it does not read.
The keys of `[table]` and `[vary]` are the game's [rule options](options.md)."""

Fields = dict[str, FieldInfo]


def sections() -> list[str]:
    return ["# Recipe keys", _INTRODUCTION, *_sections()]


def _sections() -> Iterator[str]:
    groups = _keys_by_readers()
    for readers, fields in groups.items():
        names = " and ".join(f"`{name}`" for name in readers)
        is_common = len(readers) == len(recipe_classes())
        yield "## Keys of every algorithm" if is_common else f"## Keys of {names}"
        plain = [(name, field) for name, field in fields.items() if not nested_model(field)]
        if plain:
            yield settings_table("Key", plain)
        for name, field in fields.items():
            if model := nested_model(field):
                yield f"### `[{name}]`"
                yield " ".join((field.description or "").split())
                yield settings_table("Key", model.model_fields.items())


def _keys_by_readers() -> dict[tuple[str, ...], Fields]:
    """The keys, grouped by the algorithms that read them. The most widely read come first."""
    classes = recipe_classes()
    groups: dict[tuple[str, ...], Fields] = {}
    for recipe in classes.values():
        for key, field in recipe.model_fields.items():
            readers = tuple(name for name, other in classes.items() if key in other.model_fields)
            groups.setdefault(readers, {}).setdefault(key, field)
    return dict(sorted(groups.items(), key=lambda group: -len(group[0])))
