from pathlib import Path

import numpy as np
from onnx import TensorProto, helper

import pigpen
from pigpen.agents.metadata import KEY, Metadata
from pigpen.envs.registry import get_game
from pigpen.play.live_game import LiveGame

FIXTURES = Path(__file__).parent / "fixtures"
RELEASED = Path(__file__).parents[1] / "release" / "4a6f760"


def cpu_game(game, cpu="random", seed=0, **rules):
    table = get_game(game).rules.parse(rules)
    return LiveGame(get_game(game), table, [pigpen.load_agent(cpu, game)] * table.players, seed)


def play_until(live, stop=lambda view: False):
    while not live.match.over and not stop(live.match.view(None)):
        live.step({})
    return live.match


def write_cpu(path, game, *tables, weight=100, **training):
    """An exported CPU that likes every legal move equally, made without torch.

    Files with another `weight` play alike, but are other models.
    """
    game = get_game(game)
    sizes = {"observation": game.layout.sizes["table"], "action_mask": len(game.actions)}
    graph = helper.make_graph(
        [
            helper.make_node("Cast", ["action_mask"], ["legal"], to=TensorProto.FLOAT),
            helper.make_node("Mul", ["legal", "weight"], ["logits"]),
        ],
        "cpu",
        [helper.make_tensor_value_info(n, TensorProto.INT8, ["batch", sizes[n]]) for n in sizes],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", len(game.actions)])],
        [helper.make_tensor("weight", TensorProto.FLOAT, [], np.float32([weight]))],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    metadata = Metadata(
        format=1,
        env_id=game.env_id,
        memory="table",
        sample=True,
        tables=list(tables),
        observation=[],
        actions=list(game.actions),
        test_vectors=[],
        training=training,
    )
    helper.set_model_props(model, {KEY: metadata.model_dump_json()})
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model.SerializeToString())
    return path
