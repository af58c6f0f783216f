"""A threaded randomised SVD of a sparse or dense matrix."""

from functools import partial, reduce
from typing import Any

import numpy as np
from scipy import linalg

from .._utils import progress, thread_pool

_N_BLOCKS = 8  # fixed, so that sums do not depend on the number of threads
_N_PASSES = 6
_OVERSAMPLES = 10
_NEGLIGIBLE = 1e-5  # of the largest eigenvalue; float32 cannot tell less from zero


def supported_rank(shape: tuple[int, ...], most: int) -> int:
    """How many axes a matrix can bear to have whitened, up to ``most``.

    Whitening all the axes of a small matrix would make its rows equidistant.
    """
    return min(most, max(min(shape) // 10, 4))


def top_axes(
    X: Any, rank: int, rng: np.random.RandomState, n_jobs: int | None, verbose: bool
) -> np.ndarray:
    """Up to ``rank`` leading right singular vectors, as columns, by power iteration."""
    blocks = [X[first::_N_BLOCKS] for first in range(min(_N_BLOCKS, X.shape[0]))]
    width = min(rank + _OVERSAMPLES, *X.shape)
    image = rng.standard_normal((X.shape[1], width)).astype(X.dtype)
    with progress("SVD", _N_PASSES, verbose) as advance, thread_pool(n_jobs) as run:
        for _ in range(_N_PASSES):
            basis = np.ascontiguousarray(linalg.qr(image, mode="economic")[0])
            image = reduce(np.add, run(partial(_times_gram, basis), blocks))
            advance(1)
        return basis @ principal_axes(basis.T @ image, rank)[1]


def _times_gram(basis: np.ndarray, rows: Any) -> np.ndarray:
    return rows.T @ (rows @ basis)


def principal_axes(gram: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The leading eigenvalues and their vectors: at least one, and none negligible."""
    values, vectors = np.linalg.eigh(gram)
    values, vectors = values[::-1], vectors[:, ::-1]
    rank = max(min(rank, int(np.sum(values > _NEGLIGIBLE * values[0]))), 1)
    vectors = vectors[:, :rank]
    # LAPACK's signs are arbitrary, and features should not be.
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(rank)]
    return values[:rank], vectors * np.sign(largest)
