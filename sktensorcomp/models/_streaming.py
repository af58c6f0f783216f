"""Running a fitted model over blocks of rows, here or on a Dask cluster."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from .._utils import dense_floats, joblib_dask_client
from ..base import empty_features
from ..core import Phrases
from ..reading import Tally, tallied

_TASKS_PER_THREAD = 3  # that wait at once: with fewer, Dask drops a worker's model
_ROWS_PER_TASK = 500, 20_000  # the least, and the most


def map_blocks(
    function: Callable[[Any, Any], Any], model: Any, blocks: Iterable[Any]
) -> Iterator[Any]:
    """Yield ``function(model, block)`` in order, and then report unknown words once.

    Under joblib's Dask backend, each block is a task. The scheduler keeps the tasks and
    the model, so that those of a worker that dies run again elsewhere.
    """

    def on_cluster(client: Any) -> Iterator[tuple[Any, Tally]]:
        shared, pending = _send(client, model), deque[Any]()
        n_waiting = _TASKS_PER_THREAD * max(sum(client.nthreads().values()), 1)
        for block in blocks:
            with _large_tasks_allowed():
                pending.append(client.submit(_run, function, shared, block, pure=False))
            if len(pending) >= n_waiting:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    client, total = outer_client(), Tally()
    here = (_run(function, model, block) for block in blocks)
    for result, tally in on_cluster(client) if client else here:
        total.merge(tally)
        yield result
    total.report("warn")


def map_rows(
    function: Callable[[Any, Phrases], np.ndarray], model: Any, phrases: Phrases
) -> np.ndarray:
    """Fill an array with a row for each phrase, from the cluster's workers."""
    n, n_threads = len(phrases), max(sum(outer_client().nthreads().values()), 1)
    size = int(np.clip(-(-n // (_TASKS_PER_THREAD * n_threads)), *_ROWS_PER_TASK))
    parts = [slice(i, i + size) for i in range(0, n, size)]
    blocks = (phrases[rows].with_own_strings() for rows in parts)
    for values, rows in zip(map_blocks(function, model, blocks), parts, strict=True):
        if rows.start == 0:
            out = empty_features((n, *values.shape[1:]), values.dtype)
        out[rows] = values
    return out


def map_partitions(
    function: Callable[[Any, Any], np.ndarray],
    model: Any,
    X: Any,
    names: Any,
    dtype: Any,
) -> Any:
    """Return a lazy frame with these columns, or a series, indexed as ``X`` is."""
    import dask
    from dask.dataframe.utils import make_meta

    empty = np.empty(0 if names is None else (0, len(names)), dtype)
    shared, meta = model, _labelled(empty, make_meta(X).index, names)
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):  # there is no client
            shared = _send(distributed.get_client(), model)
    shared = dask.delayed(shared, traverse=False)  # one key, however many partitions
    run = partial(_run_on_partition, function, empty, names)
    return X.map_partitions(run, shared, meta=meta, enforce_metadata=False)


def _run(function: Callable[..., Any], model: Any, block: Any) -> tuple[Any, Tally]:
    with tallied() as tally:
        return function(model, block), tally


def _run_on_partition(
    function: Any, empty: Any, names: Any, frame: Any, model: Any
) -> Any:
    return _labelled(
        function(model, frame) if len(frame) else empty, frame.index, names
    )


def _labelled(values: Any, index: Any, names: Any) -> Any:
    import pandas as pd

    values = values if isinstance(values, np.ndarray) else dense_floats(values)
    if names is None:
        return pd.Series(values, index, name="plausibility")
    return pd.DataFrame(values, index, names, copy=False)


def _send(client: Any, model: Any) -> Any:
    """Make the model a task's result. Scattered data could not be made again."""
    with _large_tasks_allowed():
        return client.submit(_same, model, pure=False)


def _same(model: Any) -> Any:
    return model


@contextmanager
def _large_tasks_allowed() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


def outer_client() -> Any:
    """Return the client of joblib's backend, unless this is one of its tasks."""
    if client := joblib_dask_client():
        with suppress(ValueError):
            sys.modules["distributed"].get_worker()
            return None
    return client
