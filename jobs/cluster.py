"""Jobs on an existing Dask cluster, which needs the same Pigpen but no shared disk."""

import logging
import re
import threading
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from pigpen.core.errors import InputError, brief, describe_error
from pigpen.core.version import __version__
from pigpen.jobs.cache import HOW_TO_GO_ON
from pigpen.jobs.software import code_digest, game_packages, package_digests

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
                f"the run on the Dask cluster at {address} broke off with "
                f"{describe_error(error)}; {HOW_TO_GO_ON}"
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
    """Refuse a worker with other code, whose results would be cached as those of this code."""
    own_code, own_games = code_digest(), package_digests(game_packages())
    own_games.pop("__main__", None)  # A worker has a main module of its own.
    answers = client.run(_worker_digests(), list(own_games), on_error="return")
    if not answers:
        logging.getLogger("pigpen").info("The cluster has no workers yet. Waiting for one.")
    for worker, answer in answers.items():
        if isinstance(answer, OSError):
            continue  # The worker was lost while it was asked.
        needs = f"the Dask worker {worker} needs the same code as here"
        if isinstance(answer, Exception) or answer["code"] != own_code:
            raise InputError(f"{needs}: Pigpen {__version__}")
        # A worker may lack a game, since its jobs may be of another one.
        for package, found in answer["games"].items():
            if found != own_games[package]:
                raise InputError(f"{needs}: its {package} differs")


def _worker_digests() -> Callable[[list[str]], dict[str, Any]]:
    """A local function is pickled whole, so it also runs on a worker that lacks Pigpen."""

    def ask(packages: list[str]) -> dict[str, Any]:
        from pigpen.jobs import software

        return {"code": software.code_digest(), "games": software.package_digests(packages)}

    return ask


def _alone(call: Callable[[], Any]) -> Any:
    with _ONE_AT_A_TIME:
        return call()
