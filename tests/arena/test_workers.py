"""Tournaments on real worker processes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import pigpen
from pigpen.arena import rounds
from pigpen.arena.tournament.round_robin import Tournament
from pigpen.jobs.runner import Job, run_jobs
from tests.cluster import cluster_that_loses_a_worker
from tests.jobs.work import NeedsMissingModule

SCRIPT = """
import json, pigpen

def last(observation, mask):
    print("thinking")
    return mask.nonzero()[0][-1]

print(json.dumps(pigpen.tournament([last, "flip"], "buta", games=20, players=2, workers=1)))
"""


@pytest.mark.slow
def test_a_crash_gives_the_same_report_for_any_number_of_workers(policies):
    agents, table = ["policies:crashes", "safe", "policies:Dice"], {"players": 2, "games": 20}
    one, two = (pigpen.tournament(agents, "buta", workers=n, out=str(n), **table) for n in (1, 2))
    assert one == two
    assert [failure["agent"] for failure in one["failures"]] == ["policies:crashes"]
    assert one["games"] == 20


def test_a_script_needs_no_main_guard_and_may_enter_its_own_functions(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, check=True, timeout=300
    )
    result = json.loads(done.stdout)
    assert [one["win_rate"] for one in result["tables"][0]["matchups"]] == [0.5, 0.5]
    (stored,) = tmp_path.glob("runs/*/results.json")
    assert json.loads(stored.read_text()) == result


@pytest.mark.slow
def test_editing_what_an_agent_imports_replays_only_its_games(policies, pigpen_command):
    policies.write_text(
        "def act(seen, mask):\n    from rule import AT\n    return mask.nonzero()[0][AT]"
    )
    command = ["tournament", "policies:act", "flip", "safe", "--players", 2, "--games", 40]

    def play(at):
        Path("rule.py").write_text(f"AT = {at}\n")
        ran = pigpen_command(*command, "--workers", 1, "--json")
        return json.loads(ran.out)["tables"][0]["matchups"][0]["win_rate"], ran.err

    before, _ = play(0)
    after, notes = play(-1)
    assert before != after == 0.5  # It now flips, as its opponent does.
    assert "Using 1 of 3 jobs" in notes
    assert "add --resume" in notes


@pytest.mark.slow
def test_a_dask_cluster_needs_no_shared_disk_and_may_lose_a_worker(
    policies, run_folder, tmp_path, monkeypatch
):
    monkeypatch.setattr(rounds, "GAMES_AT_ONCE", 300)
    agents = ["greedy", run_folder, "policies:Counter"]
    tournament = Tournament.of(agents, games=1200, rules={"players": 3})
    expected = tournament.play()
    policies.unlink()
    (run_folder / "cpu.onnx").unlink()
    with cluster_that_loses_a_worker(tmp_path / "dask", after_jobs=14) as (address, kept):
        result = tournament.play(tmp_path / "jobs", scheduler=address)
        unloadable = dict(run_jobs([Job(0, id, (NeedsMissingModule(),))], None, scheduler=address))
        monkeypatch.setattr("pigpen.jobs.cluster.code_digest", lambda: "edited")
        with pytest.raises(pigpen.InputError, match="needs the same code"):
            tournament.play(scheduler=address)
    assert "ModuleNotFoundError" in unloadable[0].problem
    assert len(kept) == 28
    assert result == expected
