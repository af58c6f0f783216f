"""What the steps that learn a matrix for each verb share: inputs and compression."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import tensorly
from sklearn.utils import check_scalar
from tensorly.tenalg import mode_dot, multi_mode_dot, svd_interface

from .._utils import batches, group_rows, unit_rows
from ..base import VerbMatrices, VerbModel, check_matrices_fit
from ..core import SLOTS, Phrases, Vocabulary, WordTable

Rank = int | float | tuple[int | None, int | None, int | None] | None
Shape = tuple[int, int, int]


def noun_factors(phrases: Phrases) -> np.ndarray:
    """Return the nouns' dense rows, if the verbs' matrices will fit in memory."""
    table = phrases.word_table
    check_matrices_fit((len(phrases.verbs), *(table.n_columns,) * 2), table.dtype)
    if isinstance(table.noun_rows, np.ndarray):
        return table.noun_rows.astype(table.dtype, copy=False)
    return table.noun_vectors(np.arange(len(table.nouns)))


def top_triples(phrases: Phrases, limit: int | None) -> np.ndarray:
    """Mask each verb's most frequent triples, for phrases sorted by verb."""
    if limit is None:
        return np.ones(len(phrases), dtype=bool)
    check_scalar(limit, "max_triples", Integral, min_val=1)
    subjects, verbs, objects = (phrases.codes[slot] for slot in SLOTS)
    # Most triples occur once. Ties go to the commoner nouns, which come first in a
    # table and have the better vectors.
    order = np.lexsort((subjects + objects, -phrases.counts, verbs))
    rank = np.arange(len(verbs)) - np.searchsorted(verbs, verbs)
    chosen = np.zeros(len(verbs), dtype=bool)
    chosen[order[rank < limit]] = True
    return chosen


def check_rank(rank: Any, n_verbs: int, K: int) -> Shape | None:
    """Return the core's shape for a ``rank``, or None to keep the matrices whole."""
    if rank is None:
        return None
    ranks = (None, rank, rank)
    if isinstance(rank, float | np.floating) and 0 < rank <= 1:
        # The root of n_verbs r^2 + 2 K r = rank n_verbs K^2.
        side = K * (math.sqrt(1 + float(rank) * n_verbs**2) - 1) / n_verbs
        ranks = (None, *(max(int(side), 1),) * 2)
    elif isinstance(rank, tuple | list | np.ndarray) and len(rank) == 3:
        ranks = tuple(rank)
    if rank is True or not all(
        r is None or (isinstance(r, int | np.integer) and r > 0) for r in ranks
    ):
        raise ValueError(
            "rank must be None, a positive integer, a share between 0 and 1, or three "
            f"ranks for verbs, subjects and objects; got {rank!r}."
        )
    sides = zip(ranks, (n_verbs, K, K), strict=True)
    J, P, Q = (side if r is None else min(int(r), side) for r, side in sides)
    return J, P, Q


def compress(verbs: Vocabulary, matrices: np.ndarray, shape: Shape | None) -> VerbModel:
    """Return the matrices whole, or their higher-order SVD, which overwrites them.

    All verbs weigh the same in it. HOOI iterations take many times as long, and lower
    the error by under a thousandth. TensorLy's ``tucker`` would copy every unfolding.
    """
    if shape is None:
        return VerbMatrices(verbs, matrices)
    (n_verbs, K, _), (J, P, Q) = matrices.shape, shape
    reduces_verbs = n_verbs > J
    check_matrices_fit((J, P * Q + reduces_verbs * K * K), matrices.dtype)
    flat, lengths = matrices.reshape(n_verbs, -1), np.empty(n_verbs, matrices.dtype)
    subject_gram, object_gram = np.zeros((2, K, K), matrices.dtype)
    for batch in batches(*flat.shape):
        given = flat[batch].copy()
        lengths[batch] = np.vecdot(unit_rows(flat[batch]), given)
        unit = flat[batch].reshape(-1, K, K)
        columns, rows = unit.transpose(0, 2, 1).reshape(-1, K), unit.reshape(-1, K)
        subject_gram += columns.T @ columns
        object_gram += rows.T @ rows
    A, B = _leading_vectors(subject_gram, P), _leading_vectors(object_gram, Q)
    arrays = {"subject_factors": A, "object_factors": B}

    if reduces_verbs:
        mixing = _leading_vectors(flat @ flat.T, J)
        flat, arrays["verb_factors"] = mixing.T @ flat, mixing * lengths[:, None]
    core = arrays["core"] = np.empty(shape, matrices.dtype)
    for batch in batches(*flat.shape):
        slab = flat[batch].reshape(-1, K, K)
        core[batch] = on_numpy(multi_mode_dot, slab, [A.T, B.T], modes=[1, 2])
    if not reduces_verbs:
        core *= lengths[:, None, None]
    return TuckerVerbs(verbs, K, **arrays)


def _leading_vectors(gram: np.ndarray, n: int) -> np.ndarray:
    """Return an unfolding's first left singular vectors, given its Gram matrix."""
    return np.ascontiguousarray(on_numpy(svd_interface, gram, n_eigenvecs=n)[0])


class TuckerVerbs(VerbModel):
    """Compressed matrices: ``subject_factors @ a verb's slice @ object_factors.T``.

    There are V verbs and K word dimensions, and J, P and Q are the ranks.
    """

    kind = "tucker"
    core: np.ndarray  # (V, P, Q), or (J, P, Q) with verb_factors
    verb_factors: np.ndarray | None = None  # (V, J): each verb's weights on the slices
    subject_factors: np.ndarray  # (K, P)
    object_factors: np.ndarray  # (K, Q)

    def apply(self, verbs: np.ndarray, vectors: np.ndarray, slot: str) -> np.ndarray:
        step = 1 if slot == "subject" else -1
        inward, outward = (self.subject_factors, self.object_factors)[::step]
        latent, groups = vectors @ inward, group_rows(verbs)
        result = np.empty((len(latent), outward.shape[1]), latent.dtype)
        for batch in batches(len(groups), self.core[0].size):
            slices = self._slices([verb for verb, _ in groups[batch]])
            for (_, rows), G in zip(groups[batch], slices, strict=True):
                result[rows] = latent[rows] @ (G if slot == "subject" else G.T)
        return result @ outward.T

    def matrix(self, verb: int) -> np.ndarray:
        return self.subject_factors @ self._slices([verb])[0] @ self.object_factors.T

    @cached_property
    def mean_matrix(self) -> np.ndarray:
        if self.verb_factors is None:
            mean = self.core.mean(axis=0)
        else:
            mean = on_numpy(mode_dot, self.core, self.verb_factors.mean(axis=0), mode=0)
        return self.subject_factors @ mean @ self.object_factors.T

    def check(self, table: WordTable) -> None:
        super().check(table)
        rows = self.core if self.verb_factors is None else self.verb_factors
        if len(rows) != len(self.verbs):
            raise ValueError("the core does not match the verbs")

    def _slices(self, verbs: list[int]) -> Any:
        if self.verb_factors is None:
            return [self.core[verb] for verb in verbs]
        return on_numpy(mode_dot, self.core, self.verb_factors[verbs], mode=0)


def on_numpy(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call one of TensorLy's functions on NumPy, whichever backend the user has set.

    A thread that sets its own backend never follows the global one again, and
    ``backend_context`` does just that. So only a throwaway thread sets one.
    """
    if tensorly.get_backend() == "numpy":
        return function(*args, **kwargs)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(tensorly.set_backend, "numpy", local_threadsafe=True).result()
        return thread.submit(function, *args, **kwargs).result()
