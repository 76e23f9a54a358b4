"""Jobs on an existing Dask cluster, which needs the same Pigpen but no shared disk."""

import logging
import re
import threading
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from pigpen.core.errors import InputError, brief
from pigpen.core.version import __version__
from pigpen.jobs.cache import HOW_TO_GO_ON
from pigpen.jobs.software import code_digest

CONNECT_SECONDS = 10
_ADDRESS = re.compile(
    r"((?P<scheme>tcp|tls|wss?)://)?"
    r"([\w-]{1,63}(\.[\w-]{1,63})*\.?|\[[0-9a-fA-F:.]+\]):(?P<port>\d{1,5})"
)
# Jobs seed global generators and load users' modules, so threads would change their results.
_ONE_AT_A_TIME = threading.Lock()


def run(
    task: Callable[[int], Callable[[], Any]], jobs: list[int], address: str
) -> Generator[tuple[int, Any], None, None]:
    """Yield each job with what its `task(job)` returns, or `None` if it kills workers.

    Dask itself runs a job again elsewhere when its worker is lost.
    """
    client = _connect(address)
    import distributed

    waiting = jobs[::-1]
    running: dict[Any, int] = {}
    finished = distributed.as_completed(loop=client.loop)
    with client:
        try:
            _check_workers(client)
            while waiting or running:
                # Jobs carry whole models, so only a few are handed over ahead of their turn.
                ahead = 2 * max(len(client.nthreads()), 1)
                while waiting and len(running) < ahead:
                    index = waiting.pop()
                    future = client.submit(partial(_alone, task(index)), pure=False)
                    running[future] = index
                    finished.add(future)
                future = next(finished)
                died = isinstance(future.exception(), distributed.KilledWorker)
                yield running.pop(future), None if died else future.result()
        except (CancelledError, OSError, RuntimeError) as error:
            raise InputError(
                f"the run on the Dask cluster at {address} broke off with {brief(error)}; "
                + HOW_TO_GO_ON
            ) from error


def _connect(address: str) -> Any:
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask, which is not installed: pip install '.[cluster]'"
        ) from None
    # Check the address first: a Dask client that is given a bad one hangs the garbage collector.
    parts = _ADDRESS.fullmatch(address)
    if not parts or not 0 < int(parts["port"]) < 2**16:
        raise InputError(
            f"{brief(address)} is not a scheduler's address, such as tcp://127.0.0.1:8786"
        )
    authority = dask.config.get("distributed.comm.tls.ca-file", None)
    if parts["scheme"] in ("tls", "wss") and not authority:
        raise InputError(f"{address} needs the TLS files to be named in Dask's configuration")
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise InputError(
            f"no Dask scheduler answered at {address} within {CONNECT_SECONDS} seconds"
        ) from error


def _check_workers(client: Any) -> None:
    own, digests = code_digest(), client.run(_worker_digest(), on_error="return")
    if not digests:
        logging.getLogger("pigpen").info("The cluster has no workers yet. Waiting for one.")
    for worker, found in digests.items():
        if isinstance(found, str | ImportError) and found != own:
            raise InputError(
                f"the Dask worker {worker} needs the same code as here: Pigpen {__version__}"
            )


def _worker_digest() -> Callable[[], str]:
    """A local function is pickled whole, so it also runs on a worker that lacks Pigpen."""

    def ask() -> str:
        from pigpen.jobs import software

        return software.code_digest()

    return ask


def _alone(call: Callable[[], Any]) -> Any:
    with _ONE_AT_A_TIME:
        return call()
