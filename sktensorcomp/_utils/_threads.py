"""Thread pools that share the cores with BLAS and with joblib's workers."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from numbers import Integral
from typing import Any

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the libraries are listed)
from threadpoolctl import ThreadpoolController

from ._limits import available_cores

Run = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]

# BLAS limits are process-wide, and only the thread that set one can lift it. So one
# caller at a time owns the limit, and the others leave it alone.
_limit_owner = threading.Lock()
_borrowed: ContextVar[Callable[[], int] | None] = ContextVar("borrowed", default=None)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count(n_jobs: int | None) -> int:
    """Resolve ``n_jobs``. None follows BLAS, which joblib caps in its workers."""
    if n_jobs is None:
        limits = (library.num_threads for library in _blas().lib_controllers)
        return min([*limits, available_cores()])  # BLAS knows of no CPU quota
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a nonzero integer, got {n_jobs!r}.")
    return int(n_jobs if n_jobs > 0 else max(available_cores() + 1 + n_jobs, 1))


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS to one thread; safe under concurrent and nested callers."""
    if not _limit_owner.acquire(blocking=False):
        yield
        return
    try:
        with _blas().limit(limits=1):
            yield
    finally:
        _limit_owner.release()


@contextmanager
def borrowing_threads(count: Callable[[], int] | None) -> Iterator[None]:
    """Let this thread's pools with ``n_jobs=None`` grow by ``count()``, if given."""
    token = _borrowed.set(count)
    try:
        yield
    finally:
        _borrowed.reset(token)


@contextmanager
def thread_pool(n_jobs: int | None) -> Iterator[Run]:
    """Yield ``run(function, items)``, an ordered map over ``n_jobs`` threads."""
    own = thread_count(n_jobs)
    borrowed = _borrowed.get() if n_jobs is None else None
    most = available_cores() if borrowed else own
    with single_threaded_blas(), ExitStack() as pools:
        pool_of = cache(lambda size: pools.enter_context(ThreadPoolExecutor(size)))

        def run(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
            size = min(own + borrowed(), most) if borrowed and own < most else own
            return list((map if size == 1 else pool_of(size).map)(function, items))

        yield run
