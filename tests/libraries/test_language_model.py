"""Both tasks run from Inspect's command line with a real model, which is downloaded."""

import os
import subprocess
import sys

from inspect_ai.log import read_eval_log

import pigpen

MODEL = "hf/HuggingFaceTB/SmolLM2-135M-Instruct"


def test_a_small_model_is_scored_in_both_tasks(tmp_path):
    # Inspect gives every task the same arguments, and each ignores those of the other.
    # With this seed the model takes a pile in both games, so it has to be asked.
    arguments = ["positions=2", "deals=1", "ranks=2", "seed=2"]
    command = [sys.executable, "-m", "inspect_ai", "eval"]
    command += ["pigpen/buta_positions", "pigpen/buta_games"]
    command += ["--model", MODEL, "-M", "dtype=float32", "-M", "do_sample=false"]
    command += ["--max-tokens", "4", "--display", "none", "--ctl-server", "false"]
    for argument in arguments:
        command += ["-T", argument]
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path), "HF_HUB_DISABLE_TELEMETRY": "1"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    logs = [read_eval_log(path) for path in (tmp_path / "logs").glob("*.eval")]
    assert sorted(log.eval.task for log in logs) == ["pigpen/buta_games", "pigpen/buta_positions"]
    for log in logs:
        assert (log.status, log.results.completed_samples) == ("success", 2)
        assert log.stats.model_usage[MODEL].output_tokens > 0
        assert all(sample.scores["regret_points"].value >= 0 for sample in log.samples)
    reviews = [pigpen.review(path) for path in (tmp_path / "replays").iterdir()]
    assert [review["over"] for review in reviews] == [True, True]
