"""Running jobs here, on local processes or on a Dask cluster, and keeping those that finish."""

import logging
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pigpen.core.cores import available_cores
from pigpen.core.errors import AgentError, InputError, brief, whole_number
from pigpen.core.progress import Progress
from pigpen.jobs import cluster, processes
from pigpen.jobs.cache import JobCache, pack, unpack

MAX_WORKERS = 256


class Job(NamedTuple):
    """`function(*arguments)`, which may run on a machine that shares no disk with this one.

    `key` is JSON-ready data that holds everything on which the result depends. `function` is
    defined at the top of a module. It returns JSON-ready data, in which bytes and numeric arrays
    are allowed too.
    """

    key: Any
    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()


class Failure(NamedTuple):
    """What a job gives instead of a result. It is not kept, so the next run tries again."""

    problem: str
    agent: str | None = None  # the agent at fault, if one is


def run_jobs(
    jobs: Sequence[Job],
    folder: Path | None,
    *,
    workers: int | None = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Iterator[tuple[int, Any]]:
    """Yield each job's index with its result or a `Failure`, in no fixed order.

    Results are kept in `folder`, and a job found there is not run again. `workers=None` means
    one for each core; one worker is this process. `scheduler` is a Dask scheduler's address.
    """
    workers = (
        usable_cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    )
    shelf, left = JobCache(folder), []
    for index, job in enumerate(jobs):
        if (kept := shelf.get(job.key)) is None:
            left.append(index)
        else:
            yield index, unpack(kept)
    if kept_jobs := len(jobs) - len(left):
        logging.getLogger("pigpen").info(
            f"Using {kept_jobs:,} of {len(jobs):,} jobs that were finished earlier, from {folder}."
        )
    if not left:
        return
    shelf.prepare()
    answers = _answers({index: jobs[index] for index in left}, workers, scheduler)
    with closing(answers), Progress("jobs", len(left), shown=progress) as bar:
        for index, answer in answers:
            bar.advance()
            if isinstance(answer, str):
                shelf.put(jobs[index].key, answer)
                yield index, unpack(answer)
            else:
                yield index, answer or Failure("the process that ran it died")


def usable_cores() -> int:
    return min(available_cores(), MAX_WORKERS)


def _answers(
    jobs: dict[int, Job], workers: int, scheduler: str | None
) -> Generator[tuple[int, str | Failure | None], None, None]:
    def parcel(index: int) -> Callable[[], str | Failure]:
        # As bytes: Dask loses workers without end over a task that they cannot unpickle.
        return partial(_attempt, pickle.dumps(jobs[index]))

    if scheduler is not None:
        return cluster.run(parcel, list(jobs), scheduler)
    if min(workers, len(jobs)) > 1:
        return processes.run(parcel, list(jobs), workers)
    return ((index, _attempt(job)) for index, job in jobs.items())


def _attempt(given: Job | bytes) -> str | Failure:
    try:
        job = pickle.loads(given) if isinstance(given, bytes) else given
        return pack(job.function(*job.arguments))
    except AgentError as error:
        return Failure(error.problem, error.agent)
    except InputError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"it raised {brief(error)}")
