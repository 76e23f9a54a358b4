import json
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from pigpen.core.errors import InputError
from pigpen.envs import registry
from pigpen.jobs import cluster, software
from pigpen.jobs.cache import JobCache, unpack
from pigpen.jobs.runner import Failure, Job, run_jobs
from tests.jobs.in_process import jobs_in_this_process
from tests.jobs.work import NeedsMissingModule, square

FIXTURES = Path(__file__).parent / "fixtures"


def squares(*numbers):
    return [Job({"number": number}, square, (number,)) for number in numbers]


@pytest.fixture
def no_workers():
    with jobs_in_this_process():
        yield


@pytest.mark.parametrize("stop", ["kill", "interrupt"])
def test_a_busy_worker_ends_with_its_parent(stop):
    script = (
        "import signal, time\nfrom pigpen.jobs.runner import Job, run_jobs\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def work():\n    import os\n    print(os.getpid(), flush=True)\n    time.sleep(100)\n"
        "list(run_jobs([Job(0, work)], None))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stderr.readline()))
        parent.send_signal(signal.SIGKILL if stop == "kill" else signal.SIGINT)
        parent.wait(30)
        deadline = time.monotonic() + 30
        with suppress(psutil.NoSuchProcess):
            while worker.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.05)


def test_a_job_that_ran_a_users_code_is_reused_only_on_resuming(tmp_path, no_workers):
    def run(number, **resume):
        jobs = [Job(own, square, (number,), runs_user_code=own) for own in (False, True)]
        return [one["square"] for _, one in sorted(run_jobs(jobs, tmp_path, **resume))]

    assert [run(2), run(3), run(4, resume=True)] == [[4, 4], [4, 9], [4, 9]]


def squares_after_edits(source, folder):
    """What one job gives, with new arguments, as its code stays the same and then changes."""
    found = []
    for number, text in enumerate(["a = 1", "a = 1", "a = 2"], 2):
        source.write_text(text)
        found += [one["square"] for _, one in run_jobs([Job(0, square, (number,))], folder)]
    return found


def test_a_job_is_run_again_after_an_edit_to_pigpen(tmp_path, monkeypatch, no_workers):
    (folder := tmp_path / "code").mkdir()
    package = SimpleNamespace(submodule_search_locations=[folder])
    monkeypatch.setattr(software, "find_spec", lambda _: package)
    assert squares_after_edits(folder / "rules.py", tmp_path) == [4, 4, 16]


@pytest.mark.parametrize(
    ("spec", "edited"),
    [("my_game:SPEC", "my_game.py"), ("my_games.spec:SPEC", "my_games/rules.py")],
)
def test_a_job_is_run_again_after_an_edit_to_an_installed_game(
    tmp_path, monkeypatch, no_workers, spec, edited
):
    (tmp_path / "my_games").mkdir()
    (tmp_path / edited).touch()
    monkeypatch.syspath_prepend(tmp_path)
    game = registry.Registration(id="mine-v1", spec=registry.Part(spec))
    monkeypatch.setitem(registry._GAMES, game.name, game)
    assert squares_after_edits(tmp_path / edited, tmp_path / "jobs") == [4, 4, 16]


def test_a_dask_worker_with_other_code_of_a_game_is_refused(monkeypatch):
    def client(games):
        answer = {"code": software.code_digest(), "games": games}
        return SimpleNamespace(run=lambda *_, **__: {"tcp://worker": answer})

    monkeypatch.setattr(cluster, "package_digests", lambda _: {"my_game": "new"})
    cluster._check_workers(client({"my_game": "new"}))
    cluster._check_workers(client({}))
    with pytest.raises(InputError, match="its my_game differs"):
        cluster._check_workers(client({"my_game": "old"}))


def test_a_job_that_fails_or_kills_its_process_costs_only_itself(tmp_path):
    jobs = [*squares(2, "die", "agent", "text", 3), Job(0, square, (NeedsMissingModule(),))]
    results = dict(run_jobs(jobs, tmp_path, workers=2))
    assert (results[0]["square"], results[4]["square"]) == (4, 9)
    assert results[1] == Failure("the process that ran it died")
    assert results[2] == Failure("fell over", "clumsy")
    assert "TypeError" in results[3].problem
    assert "ModuleNotFoundError" in results[5].problem
    assert len(list(tmp_path.iterdir())) == 2


def test_an_interrupted_run_goes_on_from_its_finished_jobs(tmp_path, no_workers):
    run = run_jobs(squares(2, 3), tmp_path)
    next(run)
    run.close()
    other_work = [job._replace(arguments=(5,)) for job in squares(2, 3)]
    results = dict(run_jobs(other_work, tmp_path))
    assert (results[0]["square"], results[1]["square"]) == (4, 25)


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-20], lambda text: text.replace(": 9", ": 8"), lambda _: "[]"]
)
def test_a_damaged_job_is_run_again(tmp_path, damage, no_workers):
    list(run_jobs(squares(3), tmp_path))
    (path,) = tmp_path.iterdir()
    path.write_text(damage(path.read_text()))
    assert dict(run_jobs(squares(3), tmp_path))[0]["square"] == 9


def test_a_job_of_format_1_still_loads_and_a_newer_one_says_so(tmp_path):
    folder = shutil.copytree(FIXTURES / "jobs-1", tmp_path / "jobs")
    result = unpack(JobCache(folder).get({"number": 3}).packed)
    assert (result["square"], result["array"].tolist(), result["bytes"]) == (9, [0, 1, 2], bytes(3))
    (path,) = folder.iterdir()
    path.write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="newer than this Pigpen"):
        list(run_jobs(squares(3), folder))


def test_a_folder_that_cannot_be_made_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot make the folder"):
        list(run_jobs([Job(1, pytest.fail)], tmp_path / "file" / "jobs"))


@pytest.mark.parametrize("address", ["", "127.0.0.1", "http://127.0.0.1:1", "127.0.0.1:99999"])
def test_a_malformed_scheduler_address_is_refused(address):
    with pytest.raises(InputError, match="not a scheduler's address"):
        list(run_jobs(squares(1), None, scheduler=address))


def test_a_scheduler_that_does_not_answer_is_reported(monkeypatch):
    monkeypatch.setattr("pigpen.jobs.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answered"):
            list(run_jobs(squares(1), None, scheduler=f"127.0.0.1:{silent.getsockname()[1]}"))


def test_a_scheduler_needs_the_cluster_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\[cluster\]"):
        list(run_jobs(squares(1), None, scheduler="tcp://127.0.0.1:8786"))
