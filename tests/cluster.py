"""A real Dask cluster on loopback, for the tests of whatever runs jobs."""

import os
import signal
from contextlib import contextmanager
from unittest.mock import patch

from distributed import Client, LocalCluster

from pigpen.jobs.cache import JobCache


@contextmanager
def cluster_that_loses_a_worker(folder, after_jobs):
    """Give the address of two workers' scheduler, and a list that collects finished jobs' keys."""
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            processes=True,
            dashboard_address="127.0.0.1:0",
            local_directory=str(folder),
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        victim, kept, put = min(client.run(os.getpid).values()), [], JobCache.put

        def put_then_kill(cache, key, finished):
            put(cache, key, finished)
            kept.append(key)
            if len(kept) == after_jobs:
                os.kill(victim, signal.SIGKILL)

        with patch.object(JobCache, "put", put_then_kill):
            yield cluster.scheduler_address, kept
        assert len(kept) > after_jobs
