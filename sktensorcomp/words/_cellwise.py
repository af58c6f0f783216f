"""Base of the word steps that rewrite a matrix's nonzero cells."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from ._matrix_step import MatrixStep

_CELLS_PER_BLOCK = 2**17  # keeps float64 temporaries in cache


class CellwiseStep(MatrixStep):
    """Subclasses implement ``_rewrite``, which maps some rows to their new values."""

    def _rewrite(self, rows: sparse.csr_array) -> np.ndarray:
        raise NotImplementedError

    def _check_matrix(self, X: Any, *, reset: bool) -> sparse.csr_array:
        """``X`` as float CSR, sorted, with no duplicate and no stored zero."""
        X = sparse.csr_array(super()._check_matrix(X, reset=reset))
        if not (X.has_canonical_format and X.data.all()):
            X = X.copy()
            X.sum_duplicates()
            X.eliminate_zeros()
        if self._positive_only:
            check_counts(X.data, type(self).__name__)
        return X

    def transform_rows(self, X: Any) -> Any:
        matrix = self._check_matrix(X, reset=False)
        result = matrix.copy()
        for first, rows in row_blocks(matrix):
            result.data[first : first + rows.nnz] = self._rewrite(rows)
        result.eliminate_zeros()
        if not sparse.issparse(X):
            return result.toarray()
        return sparse.csr_matrix(result) if sparse.isspmatrix(X) else result


def check_counts(values: np.ndarray, whom: str) -> None:
    """Refuse negative counts."""
    if values.min(initial=0) < 0:
        raise ValueError(
            f"Negative values in data passed to {whom}, which takes counts. Put it "
            "before steps that give negative values, and leave it out for word vectors."
        )


def row_blocks(X: sparse.csr_array) -> Iterator[tuple[int, sparse.csr_array]]:
    """Runs of whole rows in float64, each with the position of its first cell."""
    marks = np.searchsorted(X.indptr, np.arange(0, X.nnz, _CELLS_PER_BLOCK))
    bounds = np.unique([*marks, X.shape[0]])
    for start, stop in pairwise(bounds):
        yield X.indptr[start], X[start:stop].astype(np.float64)


def column_totals(X: sparse.csr_array) -> np.ndarray:
    """Column sums, accumulated in float64."""
    totals = np.zeros(X.shape[1])
    for _, rows in row_blocks(X):
        totals += np.bincount(rows.indices, rows.data, X.shape[1])
    return totals


def row_total_of_cells(rows: sparse.csr_array) -> np.ndarray:
    """For each stored cell, the sum of its row."""
    return np.repeat(rows.sum(axis=1), np.diff(rows.indptr))
