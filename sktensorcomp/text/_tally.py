"""Exact counts of one batch as sparse matrices, and their running sum."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._utils import kernel
from ..corpus import ROLES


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

    They are context x word, verb x (subject, object), verb x (role, noun) and
    noun x (relation, modifier).
    """
    shape = (n.contexts, n.nouns + n.verbs + n.adjectives)
    windows = _count_windows(batch.columns, batch.rows, batch.lengths, window, *shape)
    return (
        sparse.csr_array(windows, shape=shape),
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
    rows: np.ndarray,
    columns: np.ndarray,
    lengths: np.ndarray,
    window: int,
    n_rows: int,
    n_columns: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unsorted CSR counts of the columns of the tokens near each row's tokens."""
    # Only tokens that have a column can be neighbours, so list those alone.
    neighbors, n_before = np.empty_like(columns), np.zeros(len(rows) + 1, np.int32)
    ends = np.zeros(n_rows + 2, np.int32)
    for token in range(len(rows)):
        neighbors[n_before[token]] = columns[token]
        n_before[token + 1] = n_before[token] + (columns[token] >= 0)
        ends[rows[token] + 2] += rows[token] >= 0
    ends[:] = np.cumsum(ends)

    # Grouped by row: the first neighbour, the token itself or -1, and the stop.
    reaches = np.empty((ends[-1], 3), np.int32)
    stop = capacity = 0
    for length in lengths:
        start, stop = stop, stop + length
        for token in range(start, stop):
            if rows[token] >= 0:
                target = ends[rows[token] + 1]
                ends[rows[token] + 1] += 1
                reaches[target, 0] = n_before[max(token - window, start)]
                reaches[target, 1] = n_before[token] if columns[token] >= 0 else -1
                reaches[target, 2] = n_before[min(token + window + 1, stop)]
                capacity += reaches[target, 2] - reaches[target, 0]

    indices = np.empty(min(capacity, n_rows * n_columns) + 1, np.int32)
    counts, indptr = np.empty(len(indices), np.int64), np.zeros(n_rows + 1, np.int32)
    totals, n_entries = np.zeros(n_columns, np.int64), 0
    for row in range(n_rows):
        for target in range(ends[row], ends[row + 1]):
            itself = reaches[target, 1]
            for at in range(reaches[target, 0], reaches[target, 2]):
                # With no branch, and with unsigned indices, which need no test.
                column = np.uintp(neighbors[np.uintp(at)])
                indices[np.uintp(n_entries)] = column
                n_entries += (at != itself) & (totals[column] == 0)
                totals[column] += at != itself
        for entry in range(indptr[row], n_entries):
            column = np.uintp(indices[entry])
            counts[entry], totals[column] = totals[column], 0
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
        return total
