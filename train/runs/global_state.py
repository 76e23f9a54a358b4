"""The state of the process that a run needs to change, and puts back afterwards."""

import ctypes
import random
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np
import torch

_OMP_PAUSE_SOFT = 1


@contextmanager
def kept_generators() -> Iterator[None]:
    """Restore the processor's global generators, which Stable-Baselines3 and networks draw from."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)  # noqa: NPY002
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


def kept_device_generator(device: torch.device) -> AbstractContextManager[None]:
    """Restore the generator of an accelerator, without starting any other."""
    is_accelerator = device.type != "cpu"
    return torch.random.fork_rng([device], enabled=is_accelerator, device_type=device.type)


def seed_torch(seed: int, device: torch.device | None = None) -> None:
    """Seed the processor and `device`. `torch.manual_seed` would seed every other device too."""
    torch.default_generator.manual_seed(seed)
    if device is not None and device.type != "cpu":
        state = torch.Generator(device).manual_seed(seed).get_state()
        torch.get_device_module(device).set_rng_state(state, device)


@contextmanager
def training_threads(count: int) -> Iterator[None]:
    """Give torch `count` threads that all flush denormal numbers, which slow it tenfold."""
    count_before, was_flushing = torch.get_num_threads(), sys.float_info.min / 2 == 0
    _set_threads(count, flush=True)
    try:
        yield
    finally:
        _set_threads(count_before, flush=was_flushing)


def _set_threads(count: int, *, flush: bool) -> None:
    torch.set_num_threads(count)
    torch.set_flush_denormal(flush)
    # That mode holds only for this thread and for those that it starts later. The OpenMP of torch
    # for Linux keeps its threads between operations, so they are ended here and start anew. On
    # other systems OpenMP hands the mode on by itself.
    if sys.platform == "linux":
        ctypes.CDLL(torch._C.__file__).omp_pause_resource_all(_OMP_PAUSE_SOFT)
