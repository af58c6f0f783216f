"""The path that runs phrases: chunks that are read at once, and batches in threads."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.typing import DTypeLike

from .._utils import (
    COMPILED_ROWS,
    check_fits_in_memory,
    in_batches,
    paused_collector,
    thread_count,
)
from ..core import SLOTS, Phrases
from ..reading import Tally, is_reported, unknown_words

Read = Callable[[Phrases], Phrases] | None
Fill = Callable[[np.ndarray, Phrases], None]

_STRINGS_PER_CHUNK = 16_000  # whose readings and vectors are in memory at once
_VALUES_PER_BATCH = 3 * 2**19  # few enough for the cache, and enough to free the GIL
_MANY_PHRASES = 50_000  # repay the second that it takes to load the compiled kernels


def empty_features(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Allocate an output, or refuse one that is too large for memory."""
    way_out = (
        "Transform fewer phrases at a time; give SVOVectorizer a Dask DataFrame; or "
        "run `sktensorcomp embed`, which streams to a file, or with --scheduler to "
        "Parquet on a cluster. Or use a method with fewer features, such as "
        "'frobenius_add'. PhraseSimilarity compares any number of pairs."
    )
    check_fits_in_memory(shape, dtype, "The features", way_out)
    return np.empty(shape, dtype)


def map_chunks(
    phrases: Phrases,
    read: Read,
    start: Callable[[Phrases], tuple[np.ndarray, int, Fill]],
    read_ids: Callable[[Phrases], Mapping[str, np.ndarray]],
    handle_unknown: str,
    n_jobs: int | None,
) -> np.ndarray:
    """Fill an output by chunks of rows, each in batches; report unknown words once.

    ``start`` gives the output, the values that a row takes on the way, and the function
    that fills some rows.
    """
    phrases, n = replace(phrases, index=None), len(phrases)
    unknown, out = Tally(), None
    for rows in _chunks(phrases) if read else [slice(0, n)]:
        with paused_collector():
            chunk = phrases if rows == slice(0, n) else phrases[rows].with_own_strings()
            if out is None:
                out, width, fill = start(chunk := read(chunk) if read else chunk)
                size = _VALUES_PER_BATCH // width or 1
                size = size if n >= _MANY_PHRASES else min(size, COMPILED_ROWS - 1)
            elif read:
                chunk = _read_and_map_pages(read, chunk, out[rows], n_jobs)
            if is_reported(chunk, handle_unknown):
                unknown.add(unknown_words(chunk, read_ids(chunk)))
            _fill_in_batches(
                fill, np.arange(rows.start, rows.stop), chunk, size, n_jobs
            )
            del chunk  # before the collector can walk it
    unknown.report(handle_unknown)
    assert out is not None
    return out


def _chunks(phrases: Phrases) -> Iterator[slice]:
    """Yield runs of rows that have few distinct strings."""
    n, n_nouns = len(phrases), len(phrases.arguments.written)
    if not n_nouns or n * len(SLOTS) <= _STRINGS_PER_CHUNK:
        yield slice(0, n)
        return

    def n_strings(rows: slice) -> Any:
        s, v, o = (phrases.codes[slot][rows] for slot in SLOTS)
        return 1 + np.count_nonzero(np.diff(np.sort(np.hstack([s, o, v + n_nouns]))))

    yield slice(0, start := 1)  # which is enough to make the output, or to refuse it
    while start < n:
        size = _STRINGS_PER_CHUNK // len(SLOTS) or 1
        while start + size < n:
            larger = size + size // 4 + 1
            if n_strings(slice(start, start + larger)) > _STRINGS_PER_CHUNK:
                break
            size = larger
        yield slice(start, start := min(start + size, n))


def _read_and_map_pages(
    read: Callable[[Phrases], Phrases],
    chunk: Phrases,
    out: np.ndarray,
    n_jobs: int | None,
) -> Phrases:
    """Read a chunk, which holds the GIL, while other threads first touch its output.

    On a virtual machine, a new page can cost more than the features that fill it.
    """
    if (size := thread_count(n_jobs)) == 1:
        return read(chunk)
    with ThreadPoolExecutor(size) as pool:
        for part in np.array_split(out.reshape(-1)[::512], size):
            pool.submit(np.copyto, part, out.dtype.type(0))
        return read(chunk)


def _fill_in_batches(
    fill: Fill, rows: np.ndarray, phrases: Phrases, size: int, n_jobs: int | None
) -> None:
    if len(phrases) <= size:
        return fill(rows, phrases)
    verbs = phrases.codes["verb"] if phrases.verb_model is None else phrases.ids("verb")
    order = np.argsort(verbs, kind="stable")  # so that a batch has few verbs
    batches = [order[i : i + size] for i in range(0, len(order), size)]
    with in_batches(size, n_jobs) as run:
        fill(rows[:1], phrases[:1])  # which computes what all the batches share
        run(lambda batch: fill(rows[batch], phrases[batch]), batches)
