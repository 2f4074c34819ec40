"""How kernels are compiled and run: the cache, threads, Dask and progress bars."""
