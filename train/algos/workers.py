"""The workers of a run as one of them sees them, and what they can exchange."""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pigpen.core.errors import InputError
from pigpen.games.chance import MAX_SEED

OWNER = 0  # The rank of the worker that owns the run folder.
PATIENCE = timedelta(minutes=30)  # A worker that is silent for so long counts as lost.
# The others also wait for the owner while it imitates or evaluates, for as long as a recipe asks.
_PATIENCE_WITH_THE_OWNER = timedelta(days=7)
_TAG = 0


class WorkerLostError(InputError):
    """Another worker has ended, or has not answered in time."""


@dataclass
class Traffic:
    """What a worker's sums and means have cost since the last row of the log."""

    exchanges: int = 0
    bytes: int = 0
    seconds: float = 0  # This is the time spent waiting, also for a worker that is slower.


class Exchange:
    """A sum that is under way. Its tensor must be left alone until `wait` has returned."""

    def __init__(self, work: Any, traffic: Traffic) -> None:
        self._work, self._traffic = work, traffic

    def wait(self) -> None:
        """Return when the tensor holds the result. It may be called again."""
        if self._work is not None:
            began = time.perf_counter()
            with noticing_loss():
                self._work.wait()
            self._work = None
            self._traffic.seconds += time.perf_counter() - began


class Workers:
    """All workers of a run. Each must make the same exchanges in the same order.

    `group` is a process group of `torch.distributed`. Without one this process is the only worker,
    and an exchange does nothing.
    """

    def __init__(self, group: Any = None) -> None:
        self._group = group
        self.rank: int = OWNER if group is None else group.rank()
        self.size: int = 1 if group is None else group.size()
        self.traffic = Traffic()

    def own_seed(self, seed: int) -> int:
        """A seed that no other worker has. The owner's is `seed` itself."""
        if self.rank == OWNER:
            return seed
        stream = np.random.SeedSequence(seed, spawn_key=[self.rank])
        return int(np.random.default_rng(stream).integers(MAX_SEED))

    def own_share(self, total: int) -> int:
        """This worker's part of `total` things. The parts differ by one at most."""
        return len(range(self.rank, total, self.size))

    def sum(self, tensor: Tensor) -> None:
        """Replace a contiguous tensor by its sum over the workers, which all get the same bits."""
        self.start_sum(tensor).wait()

    def mean(self, tensor: Tensor) -> None:
        """Replace a contiguous tensor by its mean over the workers."""
        self.start_mean(tensor).wait()

    def start_sum(self, tensor: Tensor) -> Exchange:
        """Begin a `sum`, which goes on in the background."""
        if self.size == 1:
            return Exchange(None, self.traffic)
        self.traffic.exchanges += 1
        self.traffic.bytes += tensor.nbytes
        return Exchange(self._group.allreduce([tensor]), self.traffic)

    def start_mean(self, tensor: Tensor) -> Exchange:
        """Begin a `mean`, which goes on in the background."""
        if self.size > 1:
            tensor.div_(self.size)
        return self.start_sum(tensor)

    def gather(self, value: Any) -> list[Any]:
        """Give every worker the `value` of each, by rank. It is made of tensors and plain data."""
        values: list[Any] = self.broadcast(self.collect(value))
        return values

    def collect(self, value: Any) -> list[Any]:
        """Give the owner the `value` of each worker, by rank. The others get an empty list."""
        if self.rank == OWNER:
            return [value, *(self.receive(rank) for rank in self.other_ranks())]
        self.send(value, OWNER)
        return []

    def broadcast(self, value: Any = None) -> Any:
        """Give every worker the owner's `value`."""
        if self.rank != OWNER:
            return self.receive(OWNER)
        for rank in self.other_ranks():
            self.send(value, rank)
        return value

    def other_ranks(self) -> list[int]:
        return [rank for rank in range(self.size) if rank != self.rank]

    def send(self, value: Any, rank: int) -> None:
        """Send tensors and plain data to a worker that calls `receive`."""
        content = io.BytesIO()
        torch.save(value, content)
        packed = torch.frombuffer(content.getbuffer(), dtype=torch.uint8)
        with noticing_loss():
            self._group.send([torch.tensor([len(packed)])], rank, _TAG).wait(PATIENCE)
            self._group.send([packed], rank, _TAG).wait(PATIENCE)

    def receive(self, rank: int) -> Any:
        """What that worker sends. It is read as a checkpoint is, so it cannot run code."""
        length = torch.tensor([0])
        patience = _PATIENCE_WITH_THE_OWNER if rank == OWNER else PATIENCE
        with noticing_loss():
            self._group.recv([length], rank, _TAG).wait(patience)
            packed = torch.zeros(int(length), dtype=torch.uint8)
            self._group.recv([packed], rank, _TAG).wait(PATIENCE)
        content = io.BytesIO(packed.numpy().tobytes())
        return torch.load(content, map_location="cpu", weights_only=True)

    def close(self) -> None:
        """Let go of the group, whose sockets and threads end with it."""
        self._group = None


ALONE = Workers()


@contextmanager
def noticing_loss() -> Iterator[None]:
    """Gloo reports a closed connection and a timeout as a plain `RuntimeError`."""
    try:
        yield
    except RuntimeError as error:
        raise WorkerLostError("another worker of the run has ended, or does not answer") from error
