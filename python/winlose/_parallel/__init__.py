"""Games in other processes: pickling, and questions about Dask arrays."""
