"""Small operations on arrays of rows."""

import gc
import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import accumulate, count, pairwise
from typing import Any

import numpy as np
import psutil
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse

from ._parallel import Run, thread_pool

_VALUES_PER_BATCH = 2**22
_ALWAYS_FITS = 2**24  # bytes; spares small calls the system query
COMPILED_ROWS = 1_000
_batching: ContextVar[tuple[int, Any]] = ContextVar("batching")


def check_fits_in_memory(
    shape: tuple[int, ...], dtype: DTypeLike, what: str, way_out: str
) -> None:
    """Refuse an array that cannot fit, before it is allocated."""
    size = math.prod(map(int, shape)) * np.dtype(dtype).itemsize
    if size > _ALWAYS_FITS and size > (available := psutil.virtual_memory().available):
        raise MemoryError(
            f"{what} ({' x '.join(f'{side:,}' for side in shape)}) would take "
            f"{size / 1e9:,.1f} GB, but {available / 1e9:,.1f} GB of memory is "
            f"available. {way_out}"
        )


def worth_compiling(n_rows: int) -> bool:
    """Tell whether a batch is large enough to repay the second that numba takes."""
    return n_rows >= COMPILED_ROWS


def freeze(matrix: Any) -> Any:
    """Make a dense or compressed sparse array read-only, in place."""
    if sparse.issparse(matrix):
        for array in (matrix.data, matrix.indices, matrix.indptr):
            array.flags.writeable = False
    elif isinstance(matrix, np.ndarray):
        matrix.flags.writeable = False
    return matrix


def hashed_integers(text: str, n: int) -> np.ndarray:
    """Hash a string to n integers below 2**32, the same on every machine."""
    digest = hashlib.shake_128(text.encode(errors="replace")).digest(4 * n)
    return np.frombuffer(digest, "<u4")


def projected(X: np.ndarray, seed: str, n_columns: int) -> np.ndarray:
    """Project rows at random, which keeps their products on average."""
    return X @ _hashed_signs(seed, X.shape[1], n_columns)


@lru_cache(8)
def _hashed_signs(text: str, n_rows: int, n_columns: int) -> np.ndarray:
    bits = hashed_integers(text, n_rows * n_columns).reshape(n_rows, n_columns) & 1
    return freeze((2 * bits.astype(np.float32) - 1) / n_columns**0.5)


def batches(n_rows: int, n_columns: int) -> list[slice]:
    """Split rows into ranges that take bounded memory."""
    size = max(_VALUES_PER_BATCH // n_columns, 1)
    return [slice(start, start + size) for start in range(0, n_rows, size)]


@contextmanager
def in_batches(size: int, n_jobs: int | None) -> Iterator[Run]:
    """Open a ``thread_pool``, which this thread's ``by_batches`` uses too."""
    with thread_pool(n_jobs) as run:
        token = _batching.set((size, run))
        try:
            yield run
        finally:
            _batching.reset(token)


def by_batches(
    compute: Callable[[slice], Sequence[np.ndarray]], n_rows: int
) -> Sequence[np.ndarray]:
    """Compute some arrays, by ranges of their rows if this is ``in_batches``."""
    size, run = _batching.get((n_rows, map))
    if n_rows <= size:
        return compute(slice(0, n_rows))
    # One row gives the shapes, and computes what all the batches share.
    arrays = [np.empty((n_rows, *x.shape[1:]), x.dtype) for x in compute(slice(0, 1))]

    def fill(rows: slice) -> None:
        for array, part in zip(arrays, compute(rows), strict=True):
            array[rows] = part

    run(fill, [slice(i, min(i + size, n_rows)) for i in range(0, n_rows, size)])
    return arrays


def group_rows(labels: np.ndarray) -> list[tuple[int, Any]]:
    """List each distinct label with its rows, as a slice if they are sorted."""
    order = np.argsort(labels, kind="stable")
    ordered = labels[order]
    bounds = [0, *((ordered[1:] != ordered[:-1]).nonzero()[0] + 1).tolist(), len(order)]
    runs = [slice(*ends) for ends in pairwise(bounds)] if len(order) else []
    is_sorted = (ordered == labels).all()
    return [(ordered[run.start], run if is_sorted else order[run]) for run in runs]


@contextmanager
def paused_collector() -> Iterator[None]:
    """Keep many new tuples from making the garbage collector walk the heap often."""
    if was_enabled := gc.isenabled():  # or another thread may be about to enable it
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def number_distinct(items: Iterable[Any]) -> tuple[list[Any], np.ndarray]:
    """Return the distinct items in order of appearance, and each item's id."""
    id_of: dict[Any, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(id_of.__getitem__, items), np.int64)
    return list(id_of), ids


def sparse_rows(
    rows: Sequence[Sized], columns: ArrayLike, values: ArrayLike, width: int
) -> sparse.csr_array:
    """Make a matrix whose cells, in their order, belong to rows of these lengths."""
    starts = np.fromiter(accumulate(map(len, rows), initial=0), int, len(rows) + 1)
    cells = np.array(values, np.float32), np.array(columns, int), starts
    return sparse.csr_array(cells, (len(rows), width))


def row_sums(X: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """Add up values that stand in for a matrix's cells, row by row."""
    rows = np.arange(X.shape[0]).repeat(np.diff(X.indptr))
    return np.bincount(rows, values, X.shape[0]).astype(float)


def scale_sparse_rows(X: sparse.csr_array, lengths: Any) -> sparse.csr_array:
    """Scale sparse rows to these lengths, in place."""
    factors = lengths / np.sqrt(row_sums(X, X.data**2) + 1e-30)
    X.data *= factors.repeat(np.diff(X.indptr))
    return X


def is_among(keys: np.ndarray, sorted_keys: np.ndarray) -> np.ndarray:
    """Compute ``np.isin`` without sorting the second array again."""
    if len(sorted_keys) == 0:
        return np.zeros(keys.shape, dtype=bool)
    return sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip") == keys


def dense_floats(X: Any) -> np.ndarray:
    """Copy any transformer's output to a dense float array."""
    X = np.array(X.toarray() if sparse.issparse(X) else X)
    return X if X.dtype.kind == "f" else X.astype(np.float64)


def unit_rows(X: np.ndarray, lengths: Any = 1) -> np.ndarray:
    """Scale float rows to unit or other lengths, in place. Rows of zeros stay so."""
    return rescaled_rows(X, lengths, out=X)


def rescaled_rows(X: np.ndarray, lengths: Any, out: Any = None) -> np.ndarray:
    """Copy float rows, scaled to these lengths. Rows of zeros stay so."""
    with np.errstate(over="ignore"):
        squares = np.vecdot(X, X)
    if (unreliable := (squares < 1e-25) | (squares > 1e25)).any():  # in float32
        rows = X[unreliable]
        largest = np.abs(rows).max(axis=1, keepdims=True)
        rows /= np.where(largest > 0, largest, 1)
        squares[unreliable] = np.maximum(np.vecdot(rows, rows), 1)
    factors = (lengths / np.sqrt(squares)).astype(X.dtype)[:, None]
    out = np.multiply(X, factors, out=out)
    if unreliable.any():
        out[unreliable] = rows * factors[unreliable]
    return out


def inverse_row_lengths(X: Any, dtype: DTypeLike) -> np.ndarray:
    """Return one over each row's length, or zero for a row of zeros."""
    # In float64, where tiny factors' squares do not underflow.
    if sparse.issparse(X):
        blocks = (X[rows].astype(float) for rows in batches(*X.shape))
        squares = np.concatenate([[], *((each * each).sum(axis=1) for each in blocks)])
    else:
        squares = np.einsum("ij,ij->i", X, X, dtype=float, casting="same_kind")
    return (np.where(squares > 1e-60, squares, np.inf) ** -0.5).astype(dtype)


def upcast_integers(X: Any, dtype: type = np.float64) -> Any:
    """Convert sparse integers to a wider type, and leave anything else alone.

    SciPy adds duplicate cells up before it converts them, which overflows.
    """
    if not sparse.issparse(X) or X.dtype.kind not in "biu":
        return X
    X = X.tocoo() if X.format in ("lil", "dok") else X.copy()
    X.data = X.data.astype(dtype)
    return X
