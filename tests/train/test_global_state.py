"""A run leaves its caller's process as it found it."""

import errno
import logging
import random
import threading
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from tensorboard.summary.writer.record_writer import RecordWriter

from pigpen.train.loop import train_run
from pigpen.train.runs.global_state import kept_device_generator, seed_torch, training_threads
from tests.train.runs import tiny_run, trained

pytestmark = pytest.mark.usefixtures("no_export")


def test_training_leaves_every_global_generator_alone(tmp_path, monkeypatch):
    def states():
        numpy_state = np.random.get_state()[1].tobytes()  # noqa: NPY002
        return random.getstate(), numpy_state, torch.get_rng_state().tolist()

    monkeypatch.setattr(torch.cuda, "manual_seed_all", seed_gpus := Mock())
    before = states()
    trained(tmp_path, steps=512, device="cpu")
    assert states() == before
    seed_gpus.assert_not_called()


def test_a_run_on_a_gpu_seeds_that_one_and_puts_its_generator_back(monkeypatch):
    gpu, states = torch.device("cuda:1"), {}
    states[gpu] = callers = torch.Generator().manual_seed(1).get_state()
    make_generator = torch.Generator
    monkeypatch.setattr(torch, "Generator", lambda device: make_generator())
    monkeypatch.setattr(torch.cuda, "get_rng_state", states.get)
    monkeypatch.setattr(torch.cuda, "set_rng_state", lambda state, at: states.update({at: state}))
    with kept_device_generator(gpu):
        seed_torch(5, gpu)
        assert torch.equal(states[gpu], make_generator().manual_seed(5).get_state())
    assert list(states) == [gpu]
    assert states[gpu] is callers


def test_denormals_are_flushed_in_all_threads_of_a_run_and_in_none_after_it():
    denormals = torch.from_numpy(np.full(1_000_000, 1e-40, np.float32))

    def share_flushed():
        return np.mean((2 * denormals).numpy().view(np.int32) == 0)

    usual = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        assert share_flushed() == 0  # This starts the second thread.
        with training_threads(2):
            assert share_flushed() == 1
        assert share_flushed() == 0
    finally:
        torch.set_num_threads(usual)


@pytest.mark.parametrize("records", [0, 6], ids=["at once", "later"])
def test_a_full_disk_under_tensorboard_gives_one_warning_and_no_traceback(
    tmp_path, monkeypatch, records
):
    room, write = iter(range(records)), RecordWriter.write

    def write_while_there_is_room(writer, data):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(writer, data)

    monkeypatch.setattr(RecordWriter, "write", write_while_there_is_room)
    monkeypatch.setattr(threading, "excepthook", print_traceback := Mock())
    monkeypatch.setattr(logging.getLogger("pigpen"), "warning", warn := Mock())
    run = tiny_run(tmp_path, steps=1024)
    train_run(run)
    assert run.checkpoint()["steps"] == 1024
    assert [call.args[1] for call in warn.call_args_list] == ["tensorboard"]
    print_traceback.assert_not_called()
    assert threading.excepthook is print_traceback
