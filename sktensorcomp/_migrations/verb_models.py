"""The verb models that ``RoleVectorBuilder`` gave in releases 0.1.0 and 0.2.0.

Unlike the rest of this folder, it builds on the package, and loads only on request.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..base import Role, role_fit
from ..core import ARGUMENTS, Phrases, WordTable
from ..verbs import FillerModel, SmoothedTensor, add_attested_neighbors, rows_or_zeros


class VerbRoles(FillerModel):
    """The model of 0.1.0: the arrays of ``FillerModel``, with M = N, and these.

    Row ``2 * verb`` is a verb's subject role, and the next its object role. Two last
    rows of weights hold the means, for unknown verbs.
    """

    kind = "roles"
    slot_starts: np.ndarray  # with the next two, a (2 V + 2) x N CSR matrix
    slot_nouns: np.ndarray
    slot_weights: np.ndarray  # PPMI
    typical_fillers: np.ndarray  # (2 V, R): each role's typical noun, unit or zero
    typical_words: np.ndarray  # (2 V, K): the same in the words' own space

    def typical_word(self, verbs: Any, role: int) -> np.ndarray:
        return self.typical_words[2 * verbs + role]

    def role_weights(self, verb: int, role: int) -> np.ndarray:
        row = 2 * (verb if verb >= 0 else len(self.verbs)) + role
        return self._weights[[row]].toarray()[0]

    def score(self, phrases: Phrases) -> np.ndarray:
        """Return how typical both arguments are of their roles."""
        return np.add(*(self._typical(phrases, slot).fits for slot in ARGUMENTS))

    def fill_role(self, phrases: Phrases, slot: str) -> Role:
        """Return the typical filler plus the argument's attested neighbors."""
        vectors, nouns, fits = self._typical(phrases, slot)
        vectors *= self.prior
        roles = _roles(phrases, slot)
        roles[roles < 0] = 2 * len(self.verbs) + ARGUMENTS.index(slot)
        add_attested_neighbors(
            *(vectors, roles, phrases.ids(slot)),
            *(self.fillers, self.neighbors, self.closeness),
            *(self.slot_starts, self.slot_nouns, self.slot_weights),
        )
        return Role(vectors, nouns, fits)

    def check(self, table: WordTable) -> None:
        super().check(table)
        V, (N, R), K = len(self.verbs), self.fillers.shape, table.n_columns
        self._check_shapes(typical_fillers=(2 * V, R), typical_words=(2 * V, K))
        self._check_shapes(neighbors=(N, self.neighbors.shape[1]))

    @cached_property
    def _weights(self) -> sparse.csr_array:
        cells = self.slot_weights, self.slot_nouns, self.slot_starts
        return sparse.csr_array(cells, (2 * len(self.verbs) + 2, len(self.fillers)))

    def _typical(self, phrases: Phrases, slot: str) -> Role:
        typical = rows_or_zeros(self.typical_fillers, _roles(phrases, slot))
        nouns = self.filler_vectors(phrases, slot)
        return Role(typical, nouns, role_fit(typical, nouns))


class RolesAndTensor(VerbRoles, SmoothedTensor):
    """The model of 0.2.0, which has the arrays of both classes."""

    kind = "roles_and_tensor"


def _roles(phrases: Phrases, slot: str) -> np.ndarray:
    return 2 * phrases.ids("verb") + ARGUMENTS.index(slot)
