"""What the folder of a CPU for the web holds."""

import json
from pathlib import Path
from typing import Any, Protocol

from pigpen.agents.exported import ExportedAgent
from pigpen.agents.metadata import with_sample
from pigpen.core.errors import InputError
from pigpen.envs.registry import registration_of
from pigpen.games.options import Rules
from pigpen.play.web_export.writing import write_folder

FORMAT = 1  # The format of `cpu.json`, which `module/index.js` checks.
_MODULE = Path(__file__).parent / "module"
# The module runs these each time that it loads, so there are only a few.
_TEST_VECTORS = 4


class WebModule(Protocol):
    """A game's part `web_module`, which says that the module's JavaScript can follow the game.

    Attributes:
        KNOWN_OPTIONS: The rule options that the JavaScript follows, or can safely ignore. A table
            with any other is refused.
    """

    KNOWN_OPTIONS: frozenset[str]

    def extra_files(self) -> dict[str, bytes]:
        """The files to write beside the module, by their paths inside the folder."""


def export_for_web(
    agent: ExportedAgent, folder: Path, name: str, table: Rules, sample: bool | None = None
) -> list[str]:
    """Write the folder, and return the files in it that keep the user's own changes.

    The module plays at `table` unless a game tells it otherwise. A `sample` of `None` leaves the
    agent's way of choosing as it is.
    """
    part = registration_of(agent.game).web_module
    if part is None:
        raise InputError(
            f"the web module has no JavaScript for {agent.game.title}; "
            "without --web, export writes an .onnx file for any game"
        )
    web_module: WebModule = part.load()
    table.refuse_unknown_options(web_module.KNOWN_OPTIONS, "the web module")
    content = agent.content if sample is None else with_sample(agent.content, sample)
    # The description is read from the very file that is written, so the two cannot disagree.
    description = _description(ExportedAgent(name, content), table)
    files = {"cpu.onnx": content, "cpu.json": description.encode()}
    return write_folder(folder, files | files_in(_MODULE) | web_module.extra_files())


def files_in(folder: Path) -> dict[str, bytes]:
    """The content of every file below the folder, by its path inside it."""
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _description(cpu: ExportedAgent, table: Rules) -> str:
    """The text of `cpu.json`. It has one line for each key, since indented arrays would be huge."""
    description = {
        "format": FORMAT,
        "name": cpu.name,
        "env_id": cpu.game.env_id,
        "memory": cpu.memory,
        "sample": cpu.metadata.sample,
        "state_size": cpu.state_size,
        "rules": _options(table),
        "tables": [_options(trained) for trained in cpu.trained_tables()],
        "observation": cpu.game.layout.describe(cpu.memory),
        "actions": cpu.game.actions,
        "test_vectors": [one.model_dump() for one in cpu.metadata.test_vectors[:_TEST_VECTORS]],
    }
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in description.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _options(table: Rules) -> dict[str, Any]:
    """The user's game decides when play ends, so the options for that are left out."""
    return {name: value for name, value in table.options().items() if name not in table.ENDINGS}
