"""Run tasks through joblib, in order and in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs

from .._utils import progress
from ._clauses import Clauses, analyse
from ._faults import FaultLog
from ._sources import Task

Result = TypeVar("Result")
_JOBS_PER_WORKER = 4


def run_in_order(
    jobs: Iterable[Callable[[], Result]], n_jobs: int | None
) -> Iterator[Result]:
    """Yield each job's result.

    Jobs go out in waves, since joblib would run ahead of a slow consumer without
    bound. They take no arguments, since joblib would scatter those to a Dask
    worker and lose them with it.
    """
    jobs = iter(jobs)
    n_workers = effective_n_jobs(n_jobs)
    wave_size = 1 if n_workers == 1 else _JOBS_PER_WORKER * n_workers
    with Parallel(n_jobs, batch_size=1, pre_dispatch="all") as parallel:
        while wave := [delayed(job)() for job in islice(jobs, wave_size)]:
            yield from parallel(wave)


def read_clauses(
    tasks: Iterable[Task],
    total: int | None,
    *,
    proper_nouns: bool,
    on_error: str,
    n_jobs: int | None,
    verbose: Any,
) -> Iterator[Clauses]:
    """Yield each task's clauses, raising or warning about refused sentences."""
    log = FaultLog(on_error)
    jobs = (partial(_run_task, task, proper_nouns) for task in tasks)
    with progress("Reading", total, verbose) as advance:
        for clauses, place, size in run_in_order(jobs, n_jobs):
            log.record(place, clauses.fault_positions, clauses.faults)
            advance(size)
            yield clauses
    log.warn()


def _run_task(task: Task, proper_nouns: bool) -> tuple[Clauses, str, int]:
    return analyse(task.parse(), proper_nouns), task.place, task.size
