"""Loading and releasing a CPU, and the programs of the manual."""

import json
from pathlib import Path

import pytest

from tests.play.web_export.helpers import (
    DEAL,
    NodeError,
    tick,
)


def test_files_that_do_not_fit_are_refused(node, exported, tmp_path):
    folder, other = exported("buta-perfect"), exported("buta champion")
    description = json.loads((folder / "cpu.json").read_text())
    (tmp_path / "newer.json").write_text(json.dumps(description | {"format": 2}))
    for game, files, says in [
        ("pig", {}, "this CPU plays pigpen/buta-v1, not pigpen/pig-v1"),
        ("buta", {"model": other / "cpu.onnx"}, "does not fit its description"),
        ("buta", {"model": folder / "cpu.json"}, "cannot open the CPU's model"),
        ("buta", {"model": tmp_path / "lost.onnx"}, "cannot read .*lost.onnx"),
        ("buta", {"description": folder / "index.js"}, "is not JSON"),
        ("buta", {"description": tmp_path / "newer.json"}, "has format 2"),
    ]:
        with pytest.raises(NodeError, match=f"^CpuError: .*{says}"):
            node(str(folder), "loadCpu", game, {key: str(path) for key, path in files.items()})


def test_a_released_cpu_leaves_another_playing(node, exported, seated):
    released = node(str(exported("pig-seen")), "loadCpu", "pig")
    seat = node(released, "sit", {"seat": 0})
    node.together([seat, "tell", DEAL], [seat, "tell", tick()], [released, "release"])
    with pytest.raises(NodeError, match="CpuError: the CPU has been released"):
        node(seat, "move")
    assert node(seated("pig-seen", [DEAL]), "move")["type"] in ("pass", "look")


@pytest.mark.parametrize(("block", "name"), [(0, "buta champion"), (1, "pig champion")])
def test_the_manuals_programs_run(node, exported, block, name):
    page = (Path(__file__).parents[3] / "docs" / "web.md").read_text(encoding="utf-8")
    program = page.split("```js\n")[1 + block].partition("```")[0]
    file = exported(name) / "manual.js"
    file.write_text(program, encoding="utf-8")
    (move,) = node(str(file), "run")
    assert move["type"] in ("flip", "play", "pass", "look", "touch")
