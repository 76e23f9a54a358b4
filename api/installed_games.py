"""Finding the games of installed packages, through the entry point group `pigpen.games`."""

import sys
from importlib.metadata import EntryPoint, entry_points

from pigpen.core.errors import describe_error
from pigpen.envs.registry import game_ids, warn_once

GROUP = "pigpen.games"


def register_installed_games() -> None:
    """Import the module that each entry names, which calls `register`.

    A broken package costs a warning and its own games, and nothing else.
    """
    try:
        entries = entry_points(group=GROUP)
    except Exception as error:  # Any package's damaged metadata can raise here.
        warn_once(f"Pigpen cannot look for installed games: {describe_error(error)}")
        return
    for entry in sorted(entries, key=lambda entry: (entry.name, entry.value)):
        if problem := _load(entry):
            warn_once(
                f"Pigpen leaves out the {GROUP} entry {entry.name} = {entry.value}: {problem}"
            )


def _load(entry: EntryPoint) -> str | None:
    """Import an entry's module, and return what went wrong, if anything."""
    known = game_ids()
    try:
        # If the module is itself importing Pigpen at this moment, it will register afterwards.
        if entry.module in sys.modules:
            return None
        entry.load()
    except (Exception, SystemExit) as error:
        return describe_error(error)
    if game_ids() == known:
        return "importing it registered no game; it must call pigpen.registration.register"
    return None
