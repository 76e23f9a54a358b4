"""Running jobs on local processes or on a Dask cluster, and reusing those that finished."""

import logging
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from pigpen.core.errors import AgentError, InputError, describe_error
from pigpen.core.progress import Progress
from pigpen.jobs import cluster, processes
from pigpen.jobs.cache import Finished, JobCache, pack, unpack
from pigpen.jobs.software import software_digest
from pigpen.jobs.threads import using_workers


class Job(NamedTuple):
    """`function(*arguments)`, which may run on a machine that shares no disk with this one.

    `key` is JSON-ready data that tells the arguments apart. The function returns JSON-ready data,
    in which bytes and numeric arrays are allowed too.
    """

    key: Any
    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    # A user's code may read anything, so no key can say whether its result still holds.
    runs_user_code: bool = False


class Failure(NamedTuple):
    """What a job gives instead of a result. It is not cached, so the next run tries again."""

    problem: str
    agent: str | None = None  # This names the agent at fault, if one is.


def run_jobs(
    jobs: Sequence[Job],
    folder: Path | None,
    *,
    workers: int | None = 1,
    scheduler: str | None = None,
    resume: bool = False,
    progress: bool = False,
) -> Iterator[tuple[int, Any]]:
    """Yield each job's index with its result or a `Failure`, in no fixed order.

    Results are cached in `folder`. `workers=None` means one for each core. Even a single worker
    is another process, so that a job which crashes cannot take this one with it. `scheduler` is
    a Dask scheduler's address. A job that ran a user's code is reused only with `resume`.
    """
    count = processes.worker_count(workers)
    store, software = JobCache(folder), software_digest()
    left: dict[int, Job] = {}
    outdated = doubtful = 0
    for index, job in enumerate(jobs):
        if finished := store.get(job.key):
            if finished.software != software:
                outdated += 1
            elif job.runs_user_code and not resume:
                doubtful += 1
            else:
                yield index, unpack(finished.packed)
                continue
        left[index] = job
    _report_reuse(len(jobs) - len(left), outdated, doubtful, len(jobs), folder)
    if not left:
        return
    store.prepare()
    answers = _answers(left, count, scheduler)
    with closing(answers), Progress("jobs", len(left), shown=progress) as bar:
        for index, answer in answers:
            bar.advance()
            if isinstance(answer, str):
                store.put(jobs[index].key, Finished(answer, software))
                yield index, unpack(answer)
            else:
                yield index, answer or Failure("the process that ran it died")


def _report_reuse(
    reused: int, outdated: int, doubtful: int, total: int, folder: Path | None
) -> None:
    notes = [f"Using {reused:,} of {total:,} jobs that were finished earlier, from {folder}."]
    if outdated:
        notes.append(f"Pigpen, a game or a library has changed since {outdated:,} ran.")
    if doubtful:
        notes.append(
            f"{doubtful:,} ran your own code, which may have changed; "
            "add --resume (resume=True in Python) to use those too."
        )
    if reused or outdated or doubtful:
        logging.getLogger("pigpen").info(" ".join(notes))


def _answers(
    jobs: dict[int, Job], workers: int, scheduler: str | None
) -> Generator[tuple[int, str | Failure | None], None, None]:
    """Each job's packed result, its failure, or `None` if its process died."""

    def task(index: int) -> Callable[[], str | Failure]:
        # Send bytes, because a worker that cannot unpickle its task dies instead of saying why.
        return partial(_attempt, cloudpickle.dumps(jobs[index]))

    if scheduler is not None:
        return cluster.run(task, list(jobs), scheduler)
    return processes.run(task, list(jobs), workers)


def _attempt(pickled: bytes) -> str | Failure:
    """The packed result of a pickled job."""
    try:
        job = pickle.loads(pickled)
        with using_workers(1):  # The other cores have jobs of their own.
            return pack(job.function(*job.arguments))
    except AgentError as error:
        return Failure(error.problem, error.agent)
    except InputError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"it raised {describe_error(error)}")
