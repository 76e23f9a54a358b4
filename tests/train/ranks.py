"""Several workers as threads of one process, which is much cheaper than starting processes."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import patch

from torch.distributed import HashStore, ProcessGroupGloo

from pigpen.train.algos.workers import Workers


def on_each_rank(function, size=2):
    """What `function(workers)` returns on each rank. The threads share torch's generator."""
    store = HashStore()

    def work(rank):
        return function(Workers(ProcessGroupGloo(store, rank, size, timedelta(seconds=120))))

    with patch.dict(os.environ, GLOO_SOCKET_IFNAME="lo"), ThreadPoolExecutor(size) as threads:
        return list(threads.map(work, range(size)))
