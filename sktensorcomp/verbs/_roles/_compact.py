"""The roles and the tensor in as few arrays as they need, for the pretrained model."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..._utils import rescaled_rows, unit_rows, worth_compiling
from ...base import Role
from ...core import ARGUMENTS, Phrases, WordTable
from ._kernel import add_attested_neighbors
from ._tensor import SmoothedTensor

_FIT_SCALE = 4.0


class CompactRoles(SmoothedTensor):
    """The tensor's arrays serve the roles too.

    A role's typical filler is its slope, and its typical word is its centre. Only the
    first M nouns have neighbors, which leaves out names.
    """

    kind = "compact_roles"
    neighbors: np.ndarray  # (M, n_neighbors)
    closeness: np.ndarray  # (M, n_neighbors)
    pair_weights: np.ndarray  # beside pair_logs: a noun's weight in a role
    prior: np.ndarray  # (): the typical filler's weight beside the neighbors

    def typical_word(self, verbs: Any, role: int) -> np.ndarray:
        return self._typical_words[role, verbs]

    def role_weights(self, verb: int, role: int) -> np.ndarray:
        V = len(self.verbs)
        rows = slice(verb, verb + 1) if verb >= 0 else slice(0, V)
        return self._weights[role * V + rows.start : role * V + rows.stop].mean(axis=0)

    def score(self, phrases: Phrases) -> np.ndarray:
        """Return the plausibility, which needs no calibration."""
        return self.plausibility(phrases)

    def fill_role(self, phrases: Phrases, slot: str) -> Role:
        """Return the typical filler plus the argument's attested neighbors."""
        role = ARGUMENTS.index(slot)
        verbs, nouns = phrases.ids("verb"), phrases.ids(slot)
        slopes, fillers, fits = self._filled(phrases, role)
        vectors = rescaled_rows(slopes, self.prior)
        usable = (verbs >= 0) & (nouns >= 0) & (nouns < len(self.neighbors))
        if worth_compiling(len(phrases)):
            add_attested_neighbors(
                *(vectors, role * len(self.verbs) + verbs, np.where(usable, nouns, -1)),
                *(self.fillers, self.neighbors, self.closeness),
                *(self.pair_starts, self.pair_nouns, self.pair_weights),
            )
        else:
            weights = self._attested(role, verbs[usable], nouns[usable])
            vectors[usable] += weights @ self.fillers
        return Role(vectors, fillers.copy(), np.tanh(fits / _FIT_SCALE))

    def check(self, table: WordTable) -> None:
        super().check(table)
        if not (
            self.closeness.shape == self.neighbors.shape
            and 0 <= self.neighbors.min() <= self.neighbors.max() < len(table.nouns)
            and self.pair_weights.shape == self.pair_logs.shape
        ):
            raise ValueError("the verbs' roles do not match the nouns")

    def _attested(
        self, role: int, verbs: np.ndarray, nouns: np.ndarray
    ) -> sparse.csr_array:
        """For each noun, the weights of those neighbors that its verb has taken."""
        neighbors = self.neighbors[nouns]
        cells, found = self._find_pairs(role, verbs[:, None], neighbors)
        weights = self.pair_weights[cells[found]] * self.closeness[nouns][found]
        starts = np.append(0, found.sum(axis=1).cumsum())
        shape = len(nouns), len(self.fillers)
        return sparse.csr_array((weights, neighbors[found], starts), shape)

    @cached_property
    def _typical_words(self) -> np.ndarray:
        offsets = self.centres[:, :-1] - self.centres[:, -1:]
        return np.stack([unit_rows(each) for each in offsets])

    @cached_property
    def _weights(self) -> sparse.csr_array:
        cells = self.pair_weights, self._pairs.indices, self._pairs.indptr
        return sparse.csr_array(cells, self._pairs.shape)
