"""Verb matrices as a Tucker decomposition, which composes without being expanded."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from tensorly.decomposition import partial_tucker
from tensorly.tenalg import mode_dot, truncated_svd

from ..._utils import batches, group_rows, unit_rows
from ...core import VerbMatrices, VerbModel, WordTable, check_matrices_fit
from ._backend import on_numpy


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


def check_rank(rank: Any, n_verbs: int, K: int) -> tuple[int, int, int]:
    """The core's shape for a ``rank`` parameter."""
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


def compress(model: VerbMatrices, shape: tuple[int, int, int]) -> TuckerVerbs:
    """The higher-order SVD of the matrices, in which all verbs weigh the same.

    Further sweeps take many times as long, and lower the error by under a thousandth.
    """
    matrices = model.matrices
    check_matrices_fit((3, *matrices.shape), matrices.dtype)
    flat = matrices.reshape(len(matrices), -1)
    unit = unit_rows(flat.copy())
    lengths = np.vecdot(unit, flat)
    modes = [0, 1, 2] if shape[0] < len(matrices) else [1, 2]
    (core, factors), _ = on_numpy(
        partial_tucker,
        unit.reshape(matrices.shape),
        [shape[mode] for mode in modes],
        modes,
        n_iter_max=0,
        svd=_svd_by_gram,
    )
    names = ("verb_factors", "subject_factors", "object_factors")
    arrays = {names[mode]: rows for mode, rows in zip(modes, factors, strict=True)}
    arrays["core"] = core
    by_verb = arrays["verb_factors" if 0 in modes else "core"]
    by_verb.T[:] *= lengths
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return TuckerVerbs(model.verbs, model.n_components, **arrays)


def _svd_by_gram(unfolding: np.ndarray, n_eigenvecs: int, **_: Any) -> tuple[Any, ...]:
    """Unfoldings are very wide, and a plain SVD of one takes most of a minute.

    Only the left vectors are used, so they stand in for the right ones too.
    """
    U, squares, _ = truncated_svd(unfolding @ unfolding.T, n_eigenvecs)
    return U, np.sqrt(squares), U.T
