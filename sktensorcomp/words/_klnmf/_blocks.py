"""KL-NMF's data layout: blocks of rows, and factors padded for vector instructions."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from ._kernels import add_numerators, multiply_rows

# A block is one thread's task. Its size must not follow n_jobs, or the rounding would.
BLOCK_ROWS = 256
_CACHE_BYTES = 2**18  # of the basis at a time: half of a small L2 cache
_LINE_BYTES = 64


class Extrapolation(NamedTuple):
    """How far an update goes beyond Lee and Seung's; see ``multiply_rows``."""

    momentum: float = 0.0
    max_boost: float = 1.0
    floor: float = 0.0


def row_slices(n_rows: int) -> list[slice]:
    return [slice(start, start + BLOCK_ROWS) for start in range(0, n_rows, BLOCK_ROWS)]


def as_csr(X: Any) -> sparse.csr_array:
    """A copy with sorted indices, no duplicates and no stored zeros."""
    X = sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    if max(X.nnz, *X.shape) < 2**31:  # one index type, so one compilation
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
    return X


def padded_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Zeros whose rows are widened to whole cache lines."""
    line = _LINE_BYTES // np.dtype(dtype).itemsize
    n_rows, width = shape[0], -(-shape[1] // line) * line
    buffer = np.zeros(n_rows * width + line, dtype)
    start = -buffer.ctypes.data % _LINE_BYTES // buffer.itemsize
    return buffer[start : start + n_rows * width].reshape(n_rows, width)


def padded(factor: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    copy = padded_zeros(factor.shape, dtype)
    copy[:, : factor.shape[1]] = factor
    return copy


def without_denormals(array: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """Cast a non-negative array, with zero for what is too small for ``dtype``."""
    array = array.astype(dtype, order="C")
    array[array < np.finfo(array.dtype).tiny] = 0
    return array


def smallest_fit(dtype: np.dtype) -> Any:
    """The least divisor: data of at most 1 over it leaves room for sums."""
    return np.sqrt(np.finfo(dtype).tiny)


def quotients(
    X: Any, rows: np.ndarray, W: np.ndarray, basis: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """``X / (W @ basis.T)`` at the stored entries, and its product with ``basis``.

    Only ``rows`` are computed in a sparse block, all rows in a dense one.
    """
    tiny = smallest_fit(W.dtype)
    if not sparse.issparse(X):
        ratios = W @ basis.T
        ratios += tiny
        np.divide(X, ratios, out=ratios)
        return ratios.ravel(), ratios @ basis
    ratios = np.empty_like(X.data)
    numerators = padded_zeros(W.shape, W.dtype)
    # A row should find some nonzeros in each turn, however sparse the block.
    n_turns = max(X.nnz // (8 * len(W)), 1)
    block = max(_CACHE_BYTES // basis[0].nbytes, len(basis) // n_turns, 1)
    add_numerators(
        X.indptr, X.indices, X.data, rows, W, basis, numerators, ratios, block, tiny
    )
    return ratios, numerators


def log_ratio_sum(X: Any, ratios: np.ndarray) -> float:
    """The sum of ``X * log(ratios)``. Overwrites ``ratios``."""
    ratios += np.finfo(ratios.dtype).tiny
    np.log(ratios, out=ratios)
    ratios *= X.data if sparse.issparse(X) else X.ravel()
    return float(ratios.sum())


def multiply(
    rows: np.ndarray,
    W: np.ndarray,
    numerators: np.ndarray,
    totals: np.ndarray,
    steps: np.ndarray,
    out: np.ndarray,
    extra: Extrapolation,
) -> None:
    """Call ``multiply_rows`` with scalars in the arrays' own precision."""
    scalars = map(W.dtype.type, (*extra, 1e4 * smallest_fit(W.dtype)))
    multiply_rows(rows, W, numerators, totals, steps, out, *scalars)
