"""Running jobs on local processes or on a Dask cluster, and reusing those that finished."""

import logging
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from pigpen.core.cores import available_cores
from pigpen.core.errors import AgentError, InputError, brief, whole_number
from pigpen.core.progress import Progress
from pigpen.jobs import cluster, processes
from pigpen.jobs.cache import Finished, JobCache, pack, unpack
from pigpen.jobs.inputs import file_digest, recording_files, software_digest

MAX_WORKERS = 256


class Job(NamedTuple):
    """`function(*arguments)`, which may run on a machine that shares no disk with this one.

    `key` is JSON-ready data that tells the arguments apart. The function returns JSON-ready data,
    in which bytes and numeric arrays are allowed too.
    """

    key: Any
    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    # If so, the result also depends on every file that the job imports or reads.
    runs_user_code: bool = False


class Failure(NamedTuple):
    """What a job gives instead of a result. It is not cached, so the next run tries again."""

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

    Results are cached in `folder`. `workers=None` means one for each core. Even a single worker
    is another process, so that a job which crashes cannot take this one with it. `scheduler` is
    a Dask scheduler's address.
    """
    count = min(available_cores(), MAX_WORKERS) if workers is None else workers
    count = whole_number("workers", count, 1, MAX_WORKERS)
    store, software, digest_now = JobCache(folder), software_digest(), cache(file_digest)
    left, outdated = {}, 0
    for index, job in enumerate(jobs):
        old = store.get(job.key)
        files = old.files.items() if old else ()
        if old and old.software == software and all(digest_now(n) == was for n, was in files):
            yield index, unpack(old.packed)
        else:
            left[index] = job
            outdated += old is not None
    _report_reuse(len(jobs) - len(left), outdated, len(jobs), folder)
    if not left:
        return
    store.prepare()
    answers = _answers(left, count, scheduler)
    with closing(answers), Progress("jobs", len(left), shown=progress) as bar:
        for index, answer in answers:
            bar.advance()
            if isinstance(answer, Finished):
                store.put(jobs[index].key, answer._replace(software=software))
                yield index, unpack(answer.packed)
            else:
                yield index, answer or Failure("the process that ran it died")


def _report_reuse(reused: int, outdated: int, total: int, folder: Path | None) -> None:
    if reused or outdated:
        why = f" Code or files have changed since {outdated:,} ran." if outdated else ""
        logging.getLogger("pigpen").info(
            f"Using {reused:,} of {total:,} jobs that were finished earlier, from {folder}.{why}"
        )


def _answers(
    jobs: dict[int, Job], workers: int, scheduler: str | None
) -> Generator[tuple[int, Finished | Failure | None], None, None]:
    def task(index: int) -> Callable[[], Finished | Failure]:
        # Send bytes, because a worker that cannot unpickle its task dies instead of saying why.
        return partial(_attempt, cloudpickle.dumps(jobs[index]), jobs[index].runs_user_code)

    if scheduler is not None:
        return cluster.run(task, list(jobs), scheduler)
    return processes.run(task, list(jobs), workers)


def _attempt(pickled: bytes, runs_user_code: bool) -> Finished | Failure:
    try:
        with recording_files() if runs_user_code else nullcontext(dict[str, str]()) as files:
            job = pickle.loads(pickled)
            packed = pack(job.function(*job.arguments))
    except AgentError as error:
        return Failure(error.problem, error.agent)
    except InputError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"it raised {brief(error)}")
    return Finished(packed, files)
