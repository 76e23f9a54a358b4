"""How the workers of a run find each other: on this machine, or wherever `torchrun` put them."""

import os
import pickle
import socket
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import loky
import psutil
from torch import distributed

from pigpen.agents.trust import trusting
from pigpen.core.errors import InputError, brief
from pigpen.envs.registry import get_game
from pigpen.jobs.software import code_digest
from pigpen.train.algos.recipe import Recipe
from pigpen.train.algos.workers import (
    ALONE,
    OWNER,
    PATIENCE,
    WorkerLostError,
    Workers,
    noticing_loss,
)
from pigpen.train.runs.script_code import import_paths, pack_script_code, script_code_installed
from pigpen.train.runs.worker import follow
from pigpen.train.runs.worker_processes import other_processes, under_torchrun

_KEYS_FOR_THE_OWNER = {"start_from", "evaluation"}
_INTERFACE = "GLOO_SOCKET_IFNAME"
_LOCAL_CONNECTING = timedelta(seconds=60)  # The processes are ready before they begin to connect.
_SECONDS_FOR_A_CAUSE = 10  # A worker's error arrives a moment after its connections have closed.


@contextmanager
def joined_workers(recipe: Recipe) -> Iterator[Workers]:
    """The recipe's workers, with this process as the owner. The others wait for a handover."""
    if recipe.workers == 1:
        yield ALONE
    elif under_torchrun():
        with closing(_join_torchrun()) as workers:
            yield workers
    else:
        with _local_workers(recipe) as workers:
            yield workers


def follow_torchrun(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Under `torchrun`, give the owner its `changes` with the number of workers among them.

    Every other process does its part of the owner's run here, and then exits.
    """
    if not under_torchrun():
        return dict(changes)
    size = int(os.environ["WORLD_SIZE"])
    if changes.get("workers", size) != size:
        raise InputError(
            f"workers is {brief(changes['workers'])}, but torchrun has started {size}; leave it out"
        )
    if int(os.environ["RANK"]) == OWNER:
        return {**changes, "workers": size}
    with closing(_join_torchrun()) as workers:
        follow(workers)
    raise SystemExit


def _join_torchrun() -> Workers:
    with noticing_loss():
        meetings = distributed.rendezvous("env://", timeout=PATIENCE)  # type: ignore[attr-defined]
        launch, rank, size = next(meetings)
        # The store outlives the workers when torchrun starts them again after a failure.
        attempt = os.environ["TORCHELASTIC_RESTART_COUNT"]
        store = distributed.PrefixStore(f"pigpen/{attempt}", launch)  # type: ignore[attr-defined]
        if rank == OWNER and store.add("runs", 1) > 1:
            raise InputError("one call of torchrun trains one run, since its workers end with it")
        workers = Workers(distributed.ProcessGroupGloo(store, rank, size, PATIENCE))
    if len(set(workers.gather(code_digest()))) > 1:
        raise InputError("the machines have different versions of Pigpen; install the same on all")
    return workers


@contextmanager
def _local_workers(recipe: Recipe) -> Iterator[Workers]:
    game = pickle.dumps(get_game(recipe.game))
    code = pack_script_code(import_paths(recipe.model_dump(exclude=_KEYS_FOR_THE_OWNER)))
    # The processes end before the group, which would wait for an exchange that is under way.
    with ExitStack() as afterwards, other_processes(recipe.workers) as pools:
        watch = _Watch(pools)
        try:
            with TemporaryDirectory(prefix="pigpen-") as folder:
                join = partial(_join_on_loopback, Path(folder, "addresses"), recipe.workers)
                for rank, pool in enumerate(pools, OWNER + 1):
                    watch.add(rank, pool.submit(_follow_locally, partial(join, rank), game, code))
                workers = afterwards.enter_context(closing(join(OWNER)))
                workers.collect(None)  # After this nobody reads the addresses any more.
            yield workers
        except WorkerLostError as loss:
            raise watch.cause() or loss  # noqa: B904


class _Watch:
    """Ends all local workers when one of them fails, so that the owner waits for none of them."""

    def __init__(self, pools: tuple[Any, ...]) -> None:
        self._processes = []
        for rank, pool in enumerate(pools, OWNER + 1):
            try:  # The answer comes once the process has done its imports.
                self._processes.append(psutil.Process(pool.submit(os.getpid).result()))
            except (loky.BrokenProcessPool, psutil.NoSuchProcess) as error:
                raise _died(rank) from error
        self._failures: list[BaseException] = []
        self._has_failure = threading.Event()

    def add(self, rank: int, work: Future[None]) -> None:
        work.add_done_callback(partial(self._note_end, rank))

    def cause(self) -> BaseException | None:
        """What went wrong first."""
        return self._failures[0] if self._has_failure.wait(_SECONDS_FOR_A_CAUSE) else None

    def _note_end(self, rank: int, work: Future[None]) -> None:
        error = work.exception()
        if error is None or isinstance(error, WorkerLostError):  # That only follows from a failure.
            return
        self._failures.append(_died(rank) if isinstance(error, loky.BrokenProcessPool) else error)
        self._has_failure.set()
        for process in self._processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _died(rank: int) -> WorkerLostError:
    return WorkerLostError(f"worker {rank} was killed, or has crashed or run out of memory")


def _follow_locally(join: partial[Workers], game: bytes, code: dict[str, bytes]) -> None:
    # Connecting comes first, so that the owner does not wait for a worker that has failed. The
    # owner loads the opponents before its handover, and so has refused any that needed more trust.
    with closing(join()) as workers, script_code_installed(code), trusting(True):
        pickle.loads(game)  # This registers a game that only the owner's script has registered.
        workers.collect(None)
        follow(workers)


def _join_on_loopback(addresses: Path, size: int, rank: int) -> Workers:
    """The workers leave their addresses in a file, because torch's server listens everywhere."""
    with _environment_variable(_INTERFACE, _loopback_interface()), noticing_loss():
        store = distributed.FileStore(str(addresses), size)  # type: ignore[attr-defined]
        store.set_timeout(_LOCAL_CONNECTING)
        group = distributed.ProcessGroupGloo(store, rank, size, _LOCAL_CONNECTING)
    group.set_timeout(PATIENCE)
    return Workers(group)


def _loopback_interface() -> str:
    """Its name differs from system to system."""
    for name, addresses in psutil.net_if_addrs().items():
        if any(one.family == socket.AF_INET and one.address == "127.0.0.1" for one in addresses):
            return str(name)
    raise InputError("workers need the address 127.0.0.1, which no network interface here has")


@contextmanager
def _environment_variable(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before
