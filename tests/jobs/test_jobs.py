import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

from pigpen.core.errors import InputError
from pigpen.jobs.runner import Failure, Job, run_jobs
from tests.jobs.work import NeedsMissingModule, process_id, square

FIXTURES = Path(__file__).parent / "fixtures"


def squares(*numbers):
    return [Job({"number": number}, square, (number,)) for number in numbers]


def test_one_worker_is_this_process():
    assert dict(run_jobs([Job(1, process_id), Job(2, process_id)], None)) == dict.fromkeys(
        (0, 1), os.getpid()
    )


def test_a_job_that_fails_or_kills_its_process_costs_only_itself(tmp_path):
    jobs = [*squares(2, "die", "agent", "text", 3), Job(0, square, (NeedsMissingModule(),))]
    results = dict(run_jobs(jobs, tmp_path, workers=2))
    assert (results[0]["square"], results[4]["square"]) == (4, 9)
    assert results[1] == Failure("the process that ran it died")
    assert results[2] == Failure("fell over", "clumsy")
    assert "TypeError" in results[3].problem
    assert "ModuleNotFoundError" in results[5].problem
    assert len(list(tmp_path.iterdir())) == 2


def test_an_interrupted_run_goes_on_from_its_finished_jobs(tmp_path):
    run = run_jobs(squares(2, 3), tmp_path)
    next(run)
    run.close()
    other_work = [job._replace(arguments=(5,)) for job in squares(2, 3)]
    results = dict(run_jobs(other_work, tmp_path))
    assert (results[0]["square"], results[1]["square"]) == (4, 25)


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-20], lambda text: text.replace(": 9", ": 8"), lambda _: "[]"]
)
def test_a_damaged_job_is_run_again(tmp_path, damage):
    list(run_jobs(squares(3), tmp_path))
    (path,) = tmp_path.iterdir()
    path.write_text(damage(path.read_text()))
    assert dict(run_jobs(squares(3), tmp_path))[0]["square"] == 9


def test_a_job_of_format_1_still_loads_and_a_newer_one_says_so(tmp_path):
    folder = shutil.copytree(FIXTURES / "jobs-1", tmp_path / "jobs")
    jobs = [Job({"number": 3}, process_id)]
    result = dict(run_jobs(jobs, folder))[0]
    assert (result["square"], result["array"].tolist(), result["bytes"]) == (9, [0, 1, 2], bytes(3))
    (path,) = folder.iterdir()
    path.write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="newer than this Pigpen"):
        list(run_jobs(jobs, folder))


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
