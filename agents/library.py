"""The user's agent folder: exported CPUs kept under names of the user's choosing."""

import os
from pathlib import Path

import platformdirs


def folder() -> Path:
    """`$PIGPEN_AGENTS`, or a folder in the user's data directory."""
    return Path(os.environ.get("PIGPEN_AGENTS") or platformdirs.user_data_path("pigpen") / "agents")


def saved_agents() -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder().glob("*.onnx")) if path.is_file()}
