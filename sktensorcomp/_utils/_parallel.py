"""Compiled kernels, and the threads and processes that run them."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, wraps
from numbers import Integral
from typing import Any

import joblib
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the libraries are listed)
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

Run = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]

# BLAS limits are process-wide, so one caller at a time sets and restores them.
_limit_owner = threading.Lock()
_blas = cache(lambda: ThreadpoolController().select(user_api="blas"))
_first_polars_user = cache(os.getpid)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, without the GIL, and cache the result on disk.

    numba itself loads only then, so one kernel cannot call another.
    """

    @cache
    def compiled() -> Callable[..., Any]:
        from numba import njit

        options: Any = {"nogil": True, "fastmath": True, "error_model": "numpy"}
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # numba found no writable folder for its cache
            return njit(**options)(function)

    @wraps(function)
    def call(*args: Any) -> Any:
        try:
            return compiled()(*args)
        except OSError:  # numba compiled it, but found no room for its cache
            return compiled()(*args)

    return call


def thread_count(n_jobs: int | None) -> int:
    """Resolve ``n_jobs``. None follows BLAS, which joblib caps in its workers."""
    if n_jobs is None:
        limits = (library["num_threads"] for library in _blas().info())
        return min([*limits, joblib.cpu_count()])  # BLAS knows of no CPU quota
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a nonzero integer, got {n_jobs!r}.")
    return int(n_jobs if n_jobs > 0 else max(joblib.cpu_count() + 1 + n_jobs, 1))


@contextmanager
def thread_pool(n_jobs: int | None) -> Iterator[Run]:
    """Hold BLAS to one thread, and yield an ordered map over ``n_jobs`` threads."""
    size = thread_count(n_jobs)
    with ExitStack() as stack:
        if _limit_owner.acquire(blocking=False):
            stack.callback(_limit_owner.release)
            stack.enter_context(_blas().limit(limits=1))
        apply: Any = stack.enter_context(ThreadPoolExecutor(size)).map
        yield lambda function, items: list(
            (apply if size > 1 else map)(function, items)
        )


def joblib_dask_client() -> Any:
    """Return the Dask client, if joblib's Dask backend is the active one."""
    return getattr(get_active_backend()[0], "client", None)


def check_polars_can_run() -> None:
    """Refuse work that would hang, since a fork copies polars' pool but no threads."""
    if _first_polars_user() != os.getpid():
        raise RuntimeError(
            "This call needs polars, which would hang: this process was forked from "
            "one that had used it. Start processes with multiprocessing.get_context("
            "'spawn') or 'forkserver', or make this call before the fork."
        )
