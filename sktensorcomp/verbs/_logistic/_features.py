"""The K x K features ``outer(s, o)`` of a verb's examples, which are never built."""

from typing import Any

import numpy as np

from .._tucker import contract_sparsely
from ._kernel import gather_products, symmetric_product

_MAX_GRAM_SIDE = 6000  # examples; bounds the Gram matrix's memory
_MAX_ROUNDING = 1e-2  # of a score, by a bound that is seldom approached
_SUBJECTS_PER_PANEL = 96  # whose inner products stay in the cache until they are used


def bilinear(S: np.ndarray, V: np.ndarray, O: np.ndarray) -> np.ndarray:
    """``s' V o`` for each row."""
    return np.einsum("ij,ij->i", S @ V, O)


def weighted_outer_sum(S: np.ndarray, weights: np.ndarray, O: np.ndarray) -> np.ndarray:
    """The sum of ``weight * outer(s, o)`` over the rows."""
    return (S * weights.astype(S.dtype)[:, None]).T @ O


class KroneckerFeatures:
    """For (subject, object) pairs that are sorted by subject.

    Many pairs share a noun, so the products are over the distinct ones. They are in
    float64 if weights as long as ``weight_norm`` could drown them in rounding.
    """

    def __init__(
        self, nouns: np.ndarray, pairs: np.ndarray, weight_norm: float
    ) -> None:
        S, self._subjects = _distinct(nouns, pairs[:, 0])
        O, self._objects = _distinct(nouns, pairs[:, 1])
        largest_entry = float(np.vecdot(S, S).max()) * float(np.vecdot(O, O).max())
        rounding = float(np.finfo(nouns.dtype).eps) * largest_entry * weight_norm
        self.dtype: Any = np.float64 if rounding > _MAX_ROUNDING else nouns.dtype
        self._S, self._O = (rows.astype(self.dtype, copy=False) for rows in (S, O))
        self._gram = None
        if len(pairs) <= min(nouns.shape[1] ** 2 // 2, _MAX_GRAM_SIDE):
            self._gram = self._packed_gram()
        else:  # it is cheaper to go through V
            self._rows = self._S[self._subjects], self._O[self._objects]

    def weighted_sum(self, weights: np.ndarray) -> np.ndarray:
        """The sum of ``weight * outer(s, o)`` over the pairs."""
        nouns = (ids.view(np.int32) for ids in (self._subjects, self._objects))
        one_verb = np.zeros(len(weights), np.int32)
        left, slab = contract_sparsely(
            one_verb, *nouns, weights.astype(self.dtype), self._S, self._O
        )
        return left.T @ slab[:, 0]

    def times_gram(self, weights: np.ndarray) -> np.ndarray:
        """Multiply by the features' inner products, ``G = (S S') * (O O')``."""
        if self._gram is None:
            S, O = self._rows
            product = bilinear(S, weighted_outer_sum(S, weights, O), O)
        else:
            product = symmetric_product(self._gram, weights.astype(self.dtype))
        return product.astype(np.float64)

    def _packed_gram(self) -> np.ndarray:
        S, subjects, n = self._S, self._subjects, len(self._subjects)
        packed, of_objects = np.empty(n * (n + 1) // 2, S.dtype), self._O @ self._O.T
        for first in range(0, len(S), _SUBJECTS_PER_PANEL):
            last = first + _SUBJECTS_PER_PANEL
            rows, panel = (
                subjects.searchsorted([first, last]),
                S[first:last] @ S[:last].T,
            )
            gather_products(packed, *rows, panel, subjects, of_objects, self._objects)
        return packed


def _distinct(nouns: np.ndarray, role: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The vectors of the distinct nouns, and each example's place among them."""
    distinct, inverse = np.unique(role, return_inverse=True)
    return nouns[distinct], inverse.astype(np.uint32)  # unsigned indexes faster
