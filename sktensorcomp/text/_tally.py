"""Exact counts of one batch as sparse matrices, and their running sum."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._utils import kernel
from ..core import ROLES


class Batch(NamedTuple):
    """Sentences and clauses by vocabulary rank, with -1 for any other word."""

    rows: np.ndarray  # per token: its rank among nouns, then verbs, then adjectives
    columns: np.ndarray  # per token: its rank as a context
    lengths: np.ndarray
    triples: np.ndarray
    pairs: np.ndarray
    modifiers: np.ndarray  # a modifier's rank is among adjectives, then nouns


class Sizes(NamedTuple):
    """How many words of each kind the vocabulary has."""

    nouns: int
    verbs: int
    adjectives: int
    contexts: int
    predicates: int


def count_batch(batch: Batch, n: Sizes, window: int) -> tuple[sparse.csr_array, ...]:
    """The counts of contexts, triples, pairs and modifiers.

    They are word x context, verb x (subject, object), verb x (role, noun) and
    noun x (relation, modifier).
    """
    shape = (n.nouns + n.verbs + n.adjectives, n.contexts)
    sentence = np.repeat(np.arange(len(batch.lengths)), batch.lengths)
    ends = np.cumsum(batch.lengths)
    targets = np.flatnonzero(batch.rows >= 0)
    targets = targets[np.argsort(batch.rows[targets])]
    starts = np.maximum(targets - window, (ends - batch.lengths)[sentence[targets]])
    stops = np.minimum(targets + window + 1, ends[sentence[targets]])
    row_bounds = np.searchsorted(batch.rows[targets], np.arange(shape[0] + 1))
    contexts = _count_windows(
        row_bounds, targets, starts, stops, batch.columns, n.contexts
    )
    return (
        sparse.csr_array(contexts, shape=shape),
        _pack(batch.triples[:, [1, 0, 2]], n.predicates, n.nouns, n.nouns),
        _pack(batch.pairs, n.predicates, len(ROLES), n.nouns),
        _pack(batch.modifiers[:, ::-1], n.nouns, 2, n.adjectives + n.nouns),
    )


def _pack(
    rows: np.ndarray, n_first: int, n_second: int, n_third: int
) -> sparse.csr_array:
    """Count the rows of three known words in a matrix of first x (second, third)."""
    first, second, third = rows[(rows >= 0).all(axis=1)].T
    cells = first, second.astype(np.int64) * n_third + third
    ones = np.ones(len(first), np.int64)
    return sparse.csr_array((ones, cells), shape=(n_first, n_second * n_third))


@kernel
def _count_windows(
    row_bounds: np.ndarray,
    targets: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    columns: np.ndarray,
    n_columns: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """CSR counts of the columns in [start, stop) around targets grouped by row."""
    n_rows = len(row_bounds) - 1
    capacity = min((stops - starts).sum(), n_rows * n_columns)
    counts, indices = np.empty(capacity, np.int64), np.empty(capacity, np.int32)
    indptr = np.zeros(n_rows + 1, np.int32)
    entry_of = np.full(n_columns, -1, np.int64)
    n_entries = 0
    for row in range(n_rows):
        for target in range(row_bounds[row], row_bounds[row + 1]):
            for token in range(starts[target], stops[target]):
                column = columns[token]
                if column < 0 or token == targets[target]:
                    continue
                if entry_of[column] < indptr[row]:  # not yet seen in this row
                    entry_of[column] = n_entries
                    counts[n_entries], indices[n_entries] = 0, column
                    n_entries += 1
                counts[entry_of[column]] += 1
        indptr[row + 1] = n_entries
    return counts[:n_entries].copy(), indices[:n_entries].copy(), indptr


class RunningSum:
    """Adds sparse matrices of like size first, so that time stays near linear."""

    def __init__(self) -> None:
        self._parts: list[sparse.csr_array] = []

    def add(self, part: sparse.csr_array) -> None:
        while self._parts and self._parts[-1].nnz <= 2 * part.nnz:
            part = self._parts.pop() + part
        self._parts.append(part)

    def pop_total(self) -> sparse.csr_array:
        total = self._parts.pop()
        while self._parts:
            total = self._parts.pop() + total
        total.sort_indices()
        return total
