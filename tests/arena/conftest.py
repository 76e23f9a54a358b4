import json
import shutil
import sys
from pathlib import Path

import pytest
from onnx import TensorProto, helper

from pigpen.envs.registry import get_game

PROGRESS = (
    "steps,seconds,win_rate,mean_reward\n100,1,,\n200,2,0.25,-0.1\n300,3,nan,0.2\n400,4,0.5\n"
)


@pytest.fixture
def policies(tmp_path, monkeypatch):
    """Work in a folder that holds a user's module, `policies`, which nothing else can import."""
    shutil.copy(Path(__file__).with_name("policies.py"), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.delitem(sys.path_importer_cache, "", raising=False)
    yield tmp_path / "policies.py"
    sys.modules.pop("policies", None)


@pytest.fixture
def run_folder(tmp_path):
    """A training run for three-player Pig, whose exported model picks any legal action."""
    game, folder = get_game("pig"), tmp_path / "子豚 run"
    sizes = {"observation": game.layout.sizes["table"], "action_mask": len(game.actions)}
    graph = helper.make_graph(
        [helper.make_node("Cast", ["action_mask"], ["logits"], to=TensorProto.FLOAT)],
        "uniform",
        [
            helper.make_tensor_value_info(n, TensorProto.INT8, ["batch", s])
            for n, s in sizes.items()
        ],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", len(game.actions)])],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)])
    metadata = {
        "format": 1,
        "env_id": game.env_id,
        "memory": "table",
        "sample": True,
        "tables": [{"players": 3}],
        "observation": game.layout.describe("table"),
        "actions": game.actions,
        "test_vectors": [],
    }
    helper.set_model_props(model, {"pigpen": json.dumps(metadata)})
    folder.mkdir()
    (folder / "cpu.onnx").write_bytes(model.SerializeToString())
    (folder / "progress.csv").write_text(PROGRESS)
    return folder
