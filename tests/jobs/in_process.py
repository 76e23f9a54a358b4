"""Jobs without workers, for the tests that are about something else."""

from contextlib import contextmanager
from unittest.mock import patch


def run_here(task, jobs, workers):
    for index in jobs:
        yield index, task(index)()


@contextmanager
def jobs_in_this_process():
    """It saves the start of a worker, and lets a test patch what its jobs call."""
    with patch("pigpen.jobs.processes.run", run_here):
        yield
