"""The reference of each game's rule options and built-in CPUs."""

from collections.abc import Iterator

from docs.tools.settings import settings_table
from pigpen.agents.catalog import built_in_cpus
from pigpen.core.markdown import markdown_table
from pigpen.envs.registry import get_game
from pigpen.envs.spec import GameSpec

# Another package's game may be installed too, but the manual is only of Pigpen's own.
GAMES = ("buta", "pig")


def sections() -> list[str]:
    introduction = (
        "A set of rule options is a *table*. Give them as keywords in Python (`players=2`), as "
        "flags of a command (`--players 2`), or under `[table]` in a recipe. A built-in CPU's name "
        "works wherever an agent is named."
    )
    games = (section for name in GAMES for section in _game(get_game(name)))
    return ["# Rule options and built-in CPUs", introduction, *games]


def _game(game: GameSpec) -> Iterator[str]:
    yield f"## {game.title}"
    # An option without a description is internal, and has no flag either.
    fields = [(name, one) for name, one in game.rules.model_fields.items() if one.description]
    yield settings_table("Option", fields)

    cpus = built_in_cpus(game)
    yield f"### The CPUs of {game.title}"
    rows = [[f"`{name}`", f"{cpu.about} {cpu.details}".strip()] for name, cpu in cpus.items()]
    yield markdown_table(["Name", "Play"], rows)
    for name, cpu in cpus.items():
        if cpu.options:
            yield f"`{name}` takes options, written as `{name}:option=value,option=value`."
            yield settings_table("Option", cpu.options.model_fields.items())
