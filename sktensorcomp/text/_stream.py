"""Run tasks through joblib, in order and in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs

from .._utils import progress
from ._clauses import Clauses, analyse
from ._conllu import Sentences
from ._faults import FaultLog, Report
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


def read_batches(
    tasks: Iterable[Task],
    total: int | None,
    analyse: Callable[[Sentences], tuple[Result, Report]],
    *,
    on_error: str,
    n_jobs: int | None,
    verbose: Any,
) -> Iterator[tuple[Result, int | None]]:
    """Yield each task's result and file, raising or warning about what was refused."""
    log = FaultLog(on_error)
    jobs = (partial(_run_task, task, analyse) for task in tasks)
    with progress("Reading", total, verbose) as advance:
        for result, report, place, size, file in run_in_order(jobs, n_jobs):
            log.record(place, report)
            advance(size)
            yield result, file
    log.warn()


def read_clauses(
    tasks: Iterable[Task],
    total: int | None,
    *,
    proper_nouns: bool,
    **options: Any,
) -> Iterator[Clauses]:
    """The clauses of each task; the options are those of `read_batches`."""
    rules = partial(analyse, proper_nouns=proper_nouns)
    return map(itemgetter(0), read_batches(tasks, total, rules, **options))


def _run_task(task: Task, analyse: Callable[[Sentences], Any]) -> tuple[Any, ...]:
    return *analyse(task.parse()), task.place, task.size, task.file
