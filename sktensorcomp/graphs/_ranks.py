"""The tensor's scores and ranks, and the known answers that a rank leaves out.

A query is a predicate with one of its arguments, and its answers are the other.
"""

from typing import Any

import numpy as np
from scipy import sparse

from .._utils import batches

Index = tuple[np.ndarray, sparse.csr_array]


def multiply(a: np.ndarray, b: np.ndarray, conjugate: bool = False) -> np.ndarray:
    """Multiply rows as complex numbers, perhaps by the conjugate of the second.

    A triple's score is the dot product of ``multiply(s, v)`` with ``o``. It is also
    that of ``multiply(o, v, True)`` with ``s``, and of ``multiply(o, s, True)`` with
    ``v``.
    """
    b = b.view(np.complex64)
    return (a.view(np.complex64) * (b.conj() if conjugate else b)).view(np.float32)


def as_queries(triples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the keys of n queries for objects and n for subjects; and the answers."""
    s, v, o = triples.T.astype(np.int64)
    return np.append(2 * v << 32 | s, (2 * v + 1) << 32 | o), np.append(o, s)


def index_of(triples: np.ndarray, n_entities: int) -> Index:
    """Return the triples' distinct queries, with a row of answers for each."""
    keys, answers = as_queries(triples)
    keys, rows = np.unique(keys, return_inverse=True)
    cells = np.ones(len(rows), bool), (rows, answers)
    return keys, sparse.csr_array(cells, (len(keys) + 1, n_entities))  # and for others


def known_answers(index: Index, queries: np.ndarray) -> sparse.csr_array:
    """Mark each query's answers among the entities."""
    keys, answers = index
    rows = np.searchsorted(keys, queries)
    return answers[np.where(keys.take(rows, mode="clip") == queries, rows, len(keys))]


def filtered_ranks(scores: np.ndarray, own: np.ndarray, known: Any) -> np.ndarray:
    """Rank one score in each row among those that are not known. Ties count half."""
    negatives, cells = ~known.toarray(), (np.arange(len(own)), own)
    negatives[cells], true = False, scores[cells][:, None]
    above, level = (scores > true) & negatives, (scores == true) & negatives
    return 1 + np.count_nonzero(above, axis=1) + np.count_nonzero(level, axis=1) / 2


def tensor_ranks(
    triples: np.ndarray,
    predicates: np.ndarray,
    ids: np.ndarray,
    entities: np.ndarray,
    known: Index,
    bonuses: Any = 0,
) -> np.ndarray:
    """Rank n objects and n subjects among the entities, whose sorted ids have them.

    ``predicates`` has a vector for each triple.
    """
    keys, answers = as_queries(triples)
    given = ids.searchsorted(triples[:, ::2].T.ravel())
    predicates = np.vstack([predicates] * 2)
    predicates[len(triples) :, 1::2] *= -1
    ranks = np.empty(len(keys))
    for rows in batches(len(keys), len(ids)):
        scores = (
            multiply(entities[given[rows]], predicates[rows]) @ entities.T + bonuses
        )
        is_known = known_answers(known, keys[rows])[:, ids]
        ranks[rows] = filtered_ranks(scores, ids.searchsorted(answers[rows]), is_known)
    return ranks
