"""The README's program with stock MaskablePPO learns."""

import re
from pathlib import Path

import pigpen

README = Path(__file__).parents[2] / "README.md"


def test_stock_maskable_ppo_beats_safe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", README.read_text(), re.DOTALL)
    (program,) = (block for block in blocks if "MaskablePPO" in block)
    exec(program, {})
    # An untrained model wins less than a tenth.
    assert pigpen.evaluate("cpu.onnx", "buta", "safe", games=1000, players=2)["win_rate"] > 0.85
