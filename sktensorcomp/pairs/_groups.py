"""Finding the rows that are worth comparing, and grouping them without chains."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from .._utils import progress

_ROWS_PER_CALL = 20_000
_ROWS_PER_CELL, _CELLS_SEARCHED, _ONE = 512, 5, 127
_MIN_COSINE, _MIN_ARGUMENT_COSINE = 0.6, 0.3  # where phrases could be related
_MAX_MATCHES = 16  # of one row, which keeps the work linear
_DIFFERENT = 0.7  # the probability above which two rows surely state two facts


class Neighbors:
    """An approximate index of phrases' sketches, which their order alone determines.

    A sketch is three unit vectors: the phrase's, its subject's and its object's.
    """

    def __init__(self, sketches: np.ndarray) -> None:
        import faiss

        n_cells, self._sketches = -(-len(sketches) // _ROWS_PER_CELL), sketches
        factory: Any = faiss.index_factory
        self._index = factory(
            sketches.shape[2], f"IVF{n_cells},SQfp16", faiss.METRIC_INNER_PRODUCT
        )
        self._index.nprobe, self._index.cp.niter = _CELLS_SEARCHED, 4
        self._index.cp.min_points_per_centroid = 1  # or it warns of a small table
        self._index.train(_floats(sketches[:: _ROWS_PER_CELL // 32, 0]))
        for rows in chunks(len(sketches)):
            self._index.add(_floats(sketches[rows, 0]))

    def search(self, sketches: np.ndarray, k: int, verbose: bool) -> np.ndarray:
        """Pair each sketch's position with those of its k nearest that may match."""
        pairs = []
        with progress("Searching", len(sketches), verbose) as advance:
            for rows in chunks(len(sketches), 10 * _ROWS_PER_CALL // k + 1):
                cosines, found = self._index.search(_floats(sketches[rows, 0]), k)
                is_near = (cosines >= _MIN_COSINE) & (found >= 0)
                a, b = rows[is_near.nonzero()[0]], found[is_near]
                first, second = _floats(sketches[a, 1:]), _floats(self._sketches[b, 1:])
                orders = (np.vecdot(first, each) for each in (second, second[:, ::-1]))
                worst = np.max([cosines.min(axis=1) for cosines in orders], axis=0)
                pairs.append(np.c_[a, b][worst >= _MIN_ARGUMENT_COSINE])
                advance(len(rows))
        return np.vstack(pairs)


def quantize_int8(sketches: np.ndarray) -> np.ndarray:
    """Quantize unit vectors to int8, as ``Neighbors`` takes them."""
    return np.rint(sketches * _ONE).astype(np.int8)


def _floats(sketches: np.ndarray) -> np.ndarray:
    return sketches.astype(np.float32) / _ONE


def chunks(n: int, size: int = _ROWS_PER_CALL) -> list[np.ndarray]:
    """Split the positions of n rows."""
    return [np.arange(start, min(start + size, n)) for start in range(0, n, size)]


def local_chunks(pairs: np.ndarray, size: int) -> list[np.ndarray]:
    """Split the positions of pairs, so that a row's pairs mostly stay together."""
    order = reverse_cuthill_mckee(_graph(pairs.max(initial=0) + 1, pairs), True)
    ranked = np.argsort(np.argsort(order)[pairs].min(axis=1), kind="stable")
    return [ranked[some] for some in chunks(len(pairs), size)]


def distinct_pairs(pairs: np.ndarray) -> np.ndarray:
    """Sort pairs, each with its lower number first, and drop repeats and loops."""
    return np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1), axis=0)


def cliques(
    n: int,
    pairs: np.ndarray,
    scores: np.ndarray,
    score: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]],
    threshold: float,
) -> np.ndarray:
    """Label n rows so that every two in a group score at least the threshold.

    ``pairs`` are distinct, with their ``scores``. For any others, ``score`` gives those
    and the probabilities that their rows state different facts.
    """
    pairs = _matches(pairs, scores, threshold)
    pairs = pairs[(_ranks(pairs.ravel()) < _MAX_MATCHES).reshape(-1, 2).all(axis=1)]
    # Score the ends of each chain of two matches too.
    graph = _graph(n, pairs)
    pairs = np.transpose(sparse.triu(graph + graph @ graph, 1).nonzero())
    scores, differ = score(pairs := distinct_pairs(pairs))
    found = _matches(pairs, scores, threshold)
    # "Obama" matches both Barack and Michelle, and so joins neither.
    doubts = _graph(n, found) @ _graph(n, pairs[differ > _DIFFERENT])
    doubtful = {
        *zip(*(each.tolist() for each in (doubts + doubts.T).nonzero()), strict=True)
    }
    matches = [(a, b) for a, b in found.tolist() if (a, b) not in doubtful]

    allowed, labels = {*matches, *(pair[::-1] for pair in matches)}, np.arange(n)
    members: dict[int, list[int]] = {}
    for pair in matches:
        first, second = (members.get(row, [row]) for row in pair)
        if all((a, b) in allowed for a in first for b in second):
            members |= dict.fromkeys(both := first + second, both)
            labels[both] = min(both)
    return np.unique(labels, return_inverse=True)[1]


def best_of_each(labels: np.ndarray, *preferences: np.ndarray) -> np.ndarray:
    """Return each label's row with the highest preferences; else its first."""
    order = np.lexsort([*(-each for each in preferences[::-1]), labels])
    return order[np.unique(labels[order], return_index=True)[1]]


def _matches(pairs: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
    """Return the pairs that reach the threshold, the surest first."""
    return pairs[np.argsort(-scores, kind="stable")[: np.sum(scores >= threshold)]]


def _graph(n: int, pairs: np.ndarray) -> sparse.csr_array:
    graph = sparse.csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), (n, n))
    return graph + graph.T


def _ranks(values: np.ndarray) -> np.ndarray:
    """Count how often each value has occurred before."""
    order = np.argsort(values, kind="stable")
    ranks = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return ranks[np.argsort(order)]
