"""Verb matrices as a Tucker decomposition, which composes without being expanded."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from tensorly.tenalg import mode_dot, multi_mode_dot, svd_interface

from ..._utils import batches, group_rows, unit_rows
from ...base import VerbMatrices, VerbModel, check_matrices_fit
from ...core import Vocabulary, WordTable
from ._backend import on_numpy

Rank = int | float | tuple[int | None, int | None, int | None] | None
Shape = tuple[int, int, int]


class TuckerVerbs(VerbModel):
    """A verb's matrix is ``subject_factors @ its slice @ object_factors.T``."""

    kind = "tucker"
    core: np.ndarray  # (V or J, P, Q)
    verb_factors: np.ndarray | None = None  # (V, J), if verbs mix the core's slices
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


def check_rank(rank: Any, n_verbs: int, K: int) -> Shape | None:
    """The core's shape for a ``rank`` parameter, or None to keep the matrices whole."""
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
    """The matrices whole, or their higher-order SVD, which overwrites them.

    All verbs weigh the same in it. Further sweeps take many times as long, and lower
    the error by under a thousandth. TensorLy's ``tucker`` would copy every unfolding.
    """
    if shape is None:
        return VerbMatrices(verbs, matrices)
    (n_verbs, K, _), (J, P, Q) = matrices.shape, shape
    mixes_verbs = n_verbs > J
    check_matrices_fit((J, P * Q + mixes_verbs * K * K), matrices.dtype)
    flat, lengths = matrices.reshape(n_verbs, -1), np.empty(n_verbs, matrices.dtype)
    of_subjects, of_objects = np.zeros((2, K, K), matrices.dtype)
    for some in batches(*flat.shape):
        given = flat[some].copy()
        lengths[some] = np.vecdot(unit_rows(flat[some]), given)
        unit = flat[some].reshape(-1, K, K)
        columns, rows = unit.transpose(0, 2, 1).reshape(-1, K), unit.reshape(-1, K)
        of_subjects += columns.T @ columns
        of_objects += rows.T @ rows
    A, B = _leading_vectors(of_subjects, P), _leading_vectors(of_objects, Q)
    arrays = {"subject_factors": A, "object_factors": B}

    if mixes_verbs:
        mixing = _leading_vectors(flat @ flat.T, J)
        flat, arrays["verb_factors"] = mixing.T @ flat, mixing * lengths[:, None]
    core = arrays["core"] = np.empty(shape, matrices.dtype)
    for some in batches(*flat.shape):
        slab = flat[some].reshape(-1, K, K)
        core[some] = on_numpy(multi_mode_dot, slab, [A.T, B.T], modes=[1, 2])
    if not mixes_verbs:
        core *= lengths[:, None, None]
    return TuckerVerbs(verbs, K, **arrays)


def _leading_vectors(gram: np.ndarray, n: int) -> np.ndarray:
    """An unfolding's first left singular vectors, from its rows' inner products."""
    return np.ascontiguousarray(on_numpy(svd_interface, gram, n_eigenvecs=n)[0])
