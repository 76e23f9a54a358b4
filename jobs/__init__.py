"""Work on threads, local processes or a Dask cluster, and the cache of finished jobs."""
