"""Small operations on arrays of rows."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

_VALUES_PER_BATCH = 2**22


def batches(n_rows: int, n_columns: int) -> list[slice]:
    """Ranges of rows that take bounded memory."""
    size = max(_VALUES_PER_BATCH // n_columns, 1)
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def group_rows(labels: np.ndarray) -> list[np.ndarray]:
    """The row numbers of each distinct label, in order."""
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=np.inf)).tolist()
    return [order[start:stop] for start, stop in pairwise([*starts, len(order)])]


def is_among(keys: np.ndarray, sorted_keys: np.ndarray) -> np.ndarray:
    """``np.isin`` without sorting the second array again."""
    if len(sorted_keys) == 0:
        return np.zeros(keys.shape, dtype=bool)
    return sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip") == keys


def dense_floats(X: Any) -> np.ndarray:
    """A new float array from any transformer's output."""
    X = np.array(X.toarray() if sparse.issparse(X) else X)
    return X if X.dtype.kind == "f" else X.astype(np.float64)


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Scale float rows to unit length, in place. Rows of zeros stay so."""
    with np.errstate(over="ignore"):
        squares = np.vecdot(X, X)
    unreliable = (squares < 1e-25) | (squares > 1e25)  # in float32, at least
    if unreliable.any():
        rows = X[unreliable]
        largest = np.abs(rows).max(axis=1, keepdims=True)
        X[unreliable] = rows = rows / np.where(largest > 0, largest, 1)
        squares[unreliable] = np.maximum(np.vecdot(rows, rows), 1)
    X *= (1 / np.sqrt(squares))[:, None]
    return X


def upcast_integers(X: Any, dtype: type = np.float64) -> Any:
    """Sparse integers in a wider type; anything else as it is.

    SciPy adds duplicate cells up before it converts them, which overflows.
    """
    if not sparse.issparse(X) or X.dtype.kind not in "biu":
        return X
    X = X.tocoo() if X.format in ("lil", "dok") else X.copy()
    X.data = X.data.astype(dtype)
    return X
