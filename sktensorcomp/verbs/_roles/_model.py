"""Which nouns fill each verb's subject and object role."""

from typing import Any

import numpy as np
from scipy import sparse

from ...base import Role, role_fit
from ...core import ARGUMENTS, Phrases, WordTable
from ._base import FillerModel, centred_rows
from ._kernel import add_attested_neighbors


class VerbRoles(FillerModel):
    """With N nouns and V verbs, row ``2 * verb`` is a verb's subject role.

    Row ``2 * verb + 1`` is its object role. Two more rows of weights hold the means,
    for unknown verbs.
    """

    kind = "roles"
    neighbors: np.ndarray  # (N, n_neighbors): the nouns most like it
    closeness: np.ndarray  # (N, n_neighbors): their weights
    slot_starts: np.ndarray  # (2 V + 3,): with the next two, a role x noun CSR matrix
    slot_nouns: np.ndarray
    slot_weights: np.ndarray  # PPMI
    typical_fillers: np.ndarray  # (2 V, R), of unit length or zero
    typical_words: np.ndarray  # (2 V, K): the same in the words' own space
    prior: np.ndarray  # (): the typical filler's weight beside the neighbors

    def typical_word(self, verbs: Any, role: int) -> np.ndarray:
        return self.typical_words[2 * verbs + role]

    def role_weights(self, verb: int, role: int) -> np.ndarray:
        row = 2 * (verb if verb >= 0 else len(self.verbs)) + role
        return self._weights(len(self.fillers))[[row]].toarray()[0]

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
        # The compiled loop over these arrays checks no bounds.
        n_roles, n_nouns = 2 * len(self.verbs), len(table.nouns)
        self._weights(n_nouns).check_format()
        if not (
            len(self.fillers) == len(self.neighbors) == n_nouns
            and self.closeness.shape == self.neighbors.shape
            and 0 <= self.neighbors.min() <= self.neighbors.max() < n_nouns
            and self.typical_fillers.shape == (n_roles, self.fillers.shape[1])
            and self.typical_words.shape == (n_roles, table.n_columns)
        ):
            raise ValueError("the verbs' roles do not match the nouns")

    def _weights(self, n_nouns: int) -> sparse.csr_array:
        cells = self.slot_weights, self.slot_nouns, self.slot_starts
        return sparse.csr_array(cells, shape=(2 * len(self.verbs) + 2, n_nouns))

    def _typical(self, phrases: Phrases, slot: str) -> Role:
        typical = centred_rows(self.typical_fillers, _roles(phrases, slot))
        nouns = self.filler_vectors(phrases, slot)
        return Role(typical, nouns, role_fit(typical, nouns))


def _roles(phrases: Phrases, slot: str) -> np.ndarray:
    return 2 * phrases.ids("verb") + ARGUMENTS.index(slot)
