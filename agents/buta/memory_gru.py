"""The baseline of the memory benchmark: a GRU that learnt to count suits from rewards alone.

Its file is the `cpu.onnx` that the recipe `buta-memory` of Pigpen 0.2.0 gave with seed 0.
"""

from importlib.resources import files

from pigpen.agents.exported import ExportedAgent
from pigpen.envs.encodings import get_encoding
from pigpen.games.options import Rules


class MemoryGru(ExportedAgent):
    """It sits only at the tables that its encoding can show."""

    def __init__(self, name: str, seed: int | None) -> None:
        super().__init__(name, (files("pigpen.agents.buta") / "memory-gru.onnx").read_bytes(), seed)

    def why_not(self, table: Rules) -> str | None:
        return get_encoding(self.game, "suits", self.memory).why_not(table)
