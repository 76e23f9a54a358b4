"""One run in several workers. The algorithms' own tests show how they share their learning."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
import torch
from torch.distributed import HashStore, ProcessGroupGloo

import pigpen.train
from pigpen.core.errors import InputError
from pigpen.train.algos.workers import ALONE, WorkerLostError, Workers
from pigpen.train.loop import train_run
from pigpen.train.runs.folder import RunFolder
from pigpen.train.runs.joining import follow_torchrun
from pigpen.train.runs.starting import resume_run
from pigpen.train.runs.worker import follow
from tests.train.ranks import on_each_rank
from tests.train.runs import TINY_MAPPO, flags, interrupt_at, same_weights, tiny_run

pytestmark = pytest.mark.usefixtures("no_export")

RECIPE = "buta-4p-fast"
ENDLESS = {"steps": 10**12, "checkpoint_steps": 10**12}
PIGPEN = Path(sys.executable).with_name("pigpen")
RELEASED_RUNS = Path(__file__).parents[1] / "release" / "a275638" / "runs"
SECONDS = 600  # This only keeps a broken test from hanging.

# What a notebook might define. The loss fails in a worker whose owner has asked for that.
NOTEBOOK = """
import os
from torch import nn

WIDTH = 4
OWNER = os.getpid()
FAILS_ELSEWHERE = False

class OwnNetwork(nn.Module):
    def __init__(self, observation_space, action_space):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(*observation_space.shape, WIDTH), nn.Tanh())
        self.logits, self.value = nn.Linear(WIDTH, action_space.n), nn.Linear(WIDTH, 1)

    def forward(self, observations):
        summary = self.body(observations)
        return self.logits(summary), self.value(summary)

def own_loss(batch):
    if FAILS_ELSEWHERE and os.getpid() != OWNER:
        raise KeyError("only here")
    return batch.values.square().mean()

def own_opponent(observation, mask):
    return mask.argmax()
"""
OWN_CODE = {
    "network": {"kind": "__main__:OwnNetwork"},
    "mappo.extra_loss": "__main__:own_loss",
    "opponents": ["__main__:own_opponent"],
    "forced_turns": 0,
}


@pytest.fixture
def notebook(monkeypatch):
    """A `__main__` that has no file, so that nothing of it can be imported elsewhere."""
    main = type(sys)("__main__")
    monkeypatch.setitem(sys.modules, "__main__", main)
    exec(NOTEBOOK, vars(main))
    return main


@pytest.fixture
def threads_as_workers(monkeypatch):
    """The other workers are threads, which start at once."""

    @contextmanager
    def joined_workers(recipe):
        store = HashStore()

        def join(rank):
            group = ProcessGroupGloo(store, rank, recipe.workers, timedelta(seconds=SECONDS))
            return closing(Workers(group))

        def work(rank):
            with join(rank) as workers:
                follow(workers)

        with ThreadPoolExecutor(recipe.workers) as threads:
            others = [threads.submit(work, rank) for rank in range(1, recipe.workers)]
            with join(0) as workers:
                yield workers
            for other in others:
                other.result()

    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setattr("pigpen.train.loop.joined_workers", joined_workers)


def workers_of(owner):
    """The processes that it has started for training, and not loky's keeper of semaphores."""
    return [one for one in owner.children() if "popen_loky" in " ".join(one.cmdline())]


def listening_addresses(processes):
    sockets = [one for process in processes for one in process.net_connections("tcp")]
    return {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN}


def test_every_worker_gets_the_same_sums_and_messages():
    def exchange(workers):
        total, mean = torch.tensor([workers.rank, 1.0]), torch.tensor([3.0 * workers.rank])
        under_way = workers.start_sum(total)
        workers.mean(mean)
        under_way.wait()
        words = workers.gather("x" * workers.rank), workers.broadcast({"from": workers.rank})
        return total.tolist(), mean.tolist(), words, workers.traffic.bytes

    assert on_each_rank(exchange, 3) == [([3, 3], [3], (["", "x", "xx"], {"from": 0}), 12)] * 3
    assert exchange(ALONE) == ([0, 1], [0], ([""], {"from": 0}), 0)


def test_workers_have_their_own_seeds_and_shares():
    def own(workers):
        return [workers.own_seed(seed) for seed in range(3)], workers.own_share(7)

    seeds, shares = zip(*on_each_rank(own, 3), strict=True)
    assert seeds[0] == [0, 1, 2]
    assert len({seed for row in seeds for seed in row}) == 9
    assert shares == (3, 2, 2)


def test_an_exchange_with_a_worker_that_has_left_fails():
    def exchange(workers):
        workers.gather(None)
        if workers.rank == 1:
            workers.close()
        else:
            with pytest.raises(WorkerLostError):
                workers.sum(torch.ones(4))

    on_each_rank(exchange)


@pytest.mark.usefixtures("threads_as_workers")
def test_a_resumed_run_ends_as_an_unbroken_one_and_can_change_its_workers(tmp_path):
    changes = {"workers": 2, "evaluation": {"games": 4, "points": 2}}
    train_run(whole := tiny_run(tmp_path / "whole", RECIPE, **changes))
    broken = tiny_run(tmp_path / "broken", RECIPE, **changes)
    with pytest.raises(KeyboardInterrupt):
        train_run(broken, interrupt_at(1536))
    train_run(broken)
    assert same_weights(whole, broken)

    rows = whole.checkpoint()["history"]
    assert [row["steps"] for row in rows if "evaluation/games" in row] == [0, 1024, 2048]
    assert all(row["workers/bytes"] > 0 for row in rows[1:])
    for workers, steps in (3, 2560), (1, 3072):
        train_run(resume_run(whole.path, None, {"workers": workers, "steps": steps}))
        checkpoint = whole.checkpoint()
        assert (checkpoint["steps"], len(checkpoint["other_workers"])) == (steps, workers - 1)


@pytest.mark.slow
@pytest.mark.usefixtures("threads_as_workers")
def test_only_the_owner_needs_the_run_folder_and_the_files_of_opponents(tmp_path, monkeypatch):
    opponent = tmp_path / "opponent.onnx"
    opponent.write_bytes(pigpen.load_agent("champion-v1", "buta").content)
    changes = {"workers": 2, "steps": 512, "opponents": [str(opponent)], "forced_turns": 0}
    run = tiny_run(tmp_path / "run", RECIPE, **changes)
    opponent.unlink()
    monkeypatch.setattr(RunFolder, "__init__", None)
    train_run(run)
    assert len(run.checkpoint()["other_workers"]) == 1


@pytest.mark.usefixtures("notebook")
def test_local_workers_run_a_notebooks_code_on_loopback_and_end_with_the_run(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "meant-for-a-cluster")
    owner, others, addresses = psutil.Process(), set(), set()
    before = listening_addresses([owner])

    def watch(row):
        others.update(workers_of(owner))
        addresses.update(listening_addresses([owner, *others]) - (before - {"127.0.0.1"}))

    train_run(run := tiny_run(tmp_path, RECIPE, workers=2, steps=512, **OWN_CODE), watch)
    assert run.checkpoint()["history"][-1]["train/extra_loss"] > 0
    assert addresses == {"127.0.0.1"}
    assert [process.is_running() for process in others] == [False]
    assert os.environ["GLOO_SOCKET_IFNAME"] == "meant-for-a-cluster"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "buta-duel", "--set", "workers=2"], "'ppo' trains in one process"),
        (["train", RECIPE, "--workers", 0], "workers"),
        (["train", RECIPE, "--workers", 10**6], "workers=1000000 needs about"),
        (["sweep", RECIPE, "--set", "workers=2"], "add --set workers=1"),
    ],
)
def test_workers_that_cannot_be_used_are_refused(refusal, tmp_path, arguments, message):
    assert message in refusal(*arguments, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_torchrun_decides_the_number_of_workers(monkeypatch):
    assert follow_torchrun({"workers": 2}) == {"workers": 2}
    for name, value in {"TORCHELASTIC_RUN_ID": "test", "WORLD_SIZE": "8", "RANK": "0"}.items():
        monkeypatch.setenv(name, value)
    assert follow_torchrun({"seed": 1}) == {"seed": 1, "workers": 8}
    with pytest.raises(InputError, match="workers is 2, but torchrun has started 8"):
        follow_torchrun({"workers": 2})


@pytest.mark.slow
@pytest.mark.usefixtures("threads_as_workers")
@pytest.mark.parametrize("name", ["td", "mappo-gru"])
def test_a_released_run_goes_on_with_two_workers(tmp_path, name):
    run = RunFolder(shutil.copytree(RELEASED_RUNS / name, tmp_path / name))
    before = run.checkpoint()
    train_run(resume_run(run.path, None, {"workers": 2, "steps": before["steps"] + 1}))
    after = run.checkpoint()
    assert after["steps"] > before["steps"]
    assert after["history"][: len(before["history"])] == before["history"]
    assert len(after["other_workers"]) == 1


@pytest.mark.slow
def test_an_error_in_another_worker_reaches_the_user(tmp_path, notebook):
    notebook.FAILS_ELSEWHERE = True
    with pytest.raises(InputError, match=r"own_loss failed: KeyError: 'only here'"):
        train_run(tiny_run(tmp_path, RECIPE, workers=2, **OWN_CODE))
    assert not workers_of(psutil.Process())


@pytest.mark.slow
def test_a_killed_worker_ends_the_run_which_then_resumes(tmp_path):
    def kill(row):
        if row["steps"] == 1024:
            workers_of(psutil.Process())[0].kill()

    run = tiny_run(tmp_path, RECIPE, workers=2)
    with pytest.raises(InputError, match=r"worker 1 was killed.*add --resume"):
        train_run(run, kill)
    assert not workers_of(psutil.Process())
    assert run.checkpoint()["steps"] == 512
    train_run(resume_run(run.path, None, {"workers": 1}))
    assert run.checkpoint()["steps"] == 2048


@contextmanager
def started(*command, **options):
    """A process in a session of its own, all of which is killed at the end."""
    words = list(map(str, command))
    with subprocess.Popen(
        words, stderr=subprocess.PIPE, text=True, start_new_session=True, **options
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                for one in psutil.Process(process.pid).children(recursive=True):
                    one.kill()
                process.kill()


@pytest.mark.slow
@pytest.mark.parametrize("is_ctrl_c", [True, False])
def test_no_process_outlives_the_command(tmp_path, is_ctrl_c):
    changes = flags(TINY_MAPPO | ENDLESS)
    with started(PIGPEN, "train", RECIPE, "--workers", 2, "--out", tmp_path, *changes) as owner:
        assert any("with 2 workers" in line for line in owner.stderr)
        others = workers_of(psutil.Process(owner.pid))
        if is_ctrl_c:
            os.killpg(owner.pid, signal.SIGINT)
        else:
            owner.kill()
        owner.wait(SECONDS)
        # The pipe closes when the last process that shares it has ended.
        said = owner.communicate(timeout=SECONDS)[1]
    assert len(others) == 1
    assert "Traceback" not in said
    if is_ctrl_c:
        assert owner.returncode == 130
        assert f"train {tmp_path} --resume" in said


# The server of torchrun would listen on every address, but it shares one that is already there.
TORCHRUN_ON_LOOPBACK = """
import socket, sys
from torch.distributed import TCPStore, run

if (descriptor := int(sys.argv.pop(1))) >= 0:
    with socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as listener:
        host, port = listener.getsockname()
    server = TCPStore(host, port, is_master=True, multi_tenant=True, master_listen_fd=descriptor)
run.main()
"""
SCRIPT = f"""
{NOTEBOOK}
import pigpen.train

pigpen.train.train({RECIPE!r}, "run", changes={TINY_MAPPO | OWN_CODE!r}, games=4)
open("went on", "w").close()
"""


@pytest.mark.slow
@pytest.mark.usefixtures("notebook", "threads_as_workers")
def test_torchrun_spans_machines_that_share_no_folder(tmp_path):
    def machine(rank, descriptors):
        (folder := tmp_path / f"machine {rank}").mkdir()
        (folder / "script.py").write_text(SCRIPT)
        torchrun = sys.executable, "-c", TORCHRUN_ON_LOOPBACK, *(descriptors or [-1])
        where = "--master-addr=127.0.0.1", f"--master-port={port}", "--local-addr=127.0.0.1"
        command = *torchrun, "--nnodes=2", f"--node-rank={rank}", *where, "script.py"
        return started(*command, cwd=folder, pass_fds=descriptors)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        with machine(0, [listener.fileno()]) as first, machine(1, []) as second:
            for process in first, second:
                said = process.communicate(timeout=SECONDS)[1]
                assert process.returncode == 0, said

    assert {path.name for path in (tmp_path / "machine 1").iterdir()} == {"script.py"}
    assert (tmp_path / "machine 0" / "went on").exists()
    train_run(local := tiny_run(tmp_path / "local", RECIPE, workers=2, **OWN_CODE))
    assert same_weights(local, RunFolder(tmp_path / "machine 0" / "run"))
