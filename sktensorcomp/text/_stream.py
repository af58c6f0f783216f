"""Run tasks through joblib, in order and in bounded memory."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs

from .._utils import check_polars_can_run, progress
from ._clauses import Clauses, analyse
from ._conllu import Sentences
from ._report import FaultLog, Goal, Report, YieldLog
from ._sources import File, Task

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
    run = Parallel(n_jobs, max_nbytes=None, batch_size=1, pre_dispatch="all")
    n_workers = effective_n_jobs(run.n_jobs)
    wave_size = 1 if n_workers == 1 else _JOBS_PER_WORKER * n_workers
    with run:
        while wave := [delayed(job)() for job in islice(jobs, wave_size)]:
            yield from run(wave)


def read_batches(
    tasks: Iterable[Task],
    total: int | None,
    analyse: Callable[[Sentences], tuple[Result, Report]],
    *,
    goal: Goal,
    on_error: str,
    n_jobs: int | None,
    verbose: Any,
    for_frames: bool = True,
) -> Iterator[tuple[Result, File | None]]:
    """Yield each task's result and file, raising or warning about what was refused."""
    if for_frames:
        check_polars_can_run()
    faults, yields = FaultLog(on_error), YieldLog(goal, on_error)
    jobs = (partial(_run_task, task, analyse) for task in tasks)
    with progress("Reading", total, verbose) as advance:
        for file, batches in groupby(run_in_order(jobs, n_jobs), itemgetter(-1)):
            for result, report, place, size, _ in batches:
                faults.record(place, report)
                yields.record(report)
                advance(size)
                yield result, file
            yields.close(file.name if file else "the texts")
    for message in faults.messages() + yields.messages():
        warnings.warn(message, UserWarning, stacklevel=4)


def read_clauses(
    tasks: Iterable[Task],
    total: int | None,
    *,
    proper_nouns: bool,
    wide: bool = False,
    **options: Any,
) -> Iterator[Clauses]:
    """The clauses of each task; the options are those of `read_batches`."""
    rules = partial(analyse, proper_nouns=proper_nouns, wide=wide)
    return map(itemgetter(0), read_batches(tasks, total, rules, **options))


def _run_task(task: Task, analyse: Callable[[Sentences], Any]) -> tuple[Any, ...]:
    sentences = task.parse()
    if task.marks_agents:
        sentences = sentences._replace(marks_agents=True)
    return *analyse(sentences), task.place, task.size, task.file
