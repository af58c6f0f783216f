"""Which nouns fill each verb's subject and object role."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ...core import ARGUMENTS, Phrases, Role, VerbModel, WordTable, blend, role_fit
from ._groups import group_fillers
from ._kernel import add_attested_neighbors


class VerbRoles(VerbModel):
    """With N nouns and V verbs, row ``2 * verb`` is a verb's subject role.

    Row ``2 * verb + 1`` is its object role. Two more rows of weights hold the means,
    for unknown verbs. A verb's matrix is the outer product of its typical subject and
    object.
    """

    kind = "roles"
    fillers: np.ndarray  # (N, R): each noun as a filler of roles
    neighbors: np.ndarray  # (N, n_neighbors): the nouns most like it
    closeness: np.ndarray  # (N, n_neighbors): their weights
    slot_starts: np.ndarray  # (2 V + 3,): with the next two, a role x noun CSR matrix
    slot_nouns: np.ndarray
    slot_weights: np.ndarray  # PPMI
    typical_fillers: np.ndarray  # (2 V, R), of unit length or zero
    typical_words: np.ndarray  # (2 V, K): the same in the words' own space
    prior: np.ndarray  # (): the typical filler's weight beside the neighbors

    def apply(self, verbs: np.ndarray, vectors: np.ndarray, slot: str) -> np.ndarray:
        roles = 2 * verbs + ARGUMENTS.index(slot)
        fits = np.vecdot(vectors, self.typical_words[roles])
        return fits[:, None] * self.typical_words[roles ^ 1]

    def matrix(self, verb: int) -> np.ndarray:
        return np.outer(*self.typical_words[2 * verb : 2 * verb + 2])

    @cached_property
    def mean_matrix(self) -> np.ndarray:
        return self.typical_words[::2].T @ self.typical_words[1::2] / len(self.verbs)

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

    def filler_vectors(self, phrases: Phrases, slot: str) -> np.ndarray:
        """Return the slot's strings as fillers of roles."""
        nouns = _rows(self.fillers, phrases.ids(slot))
        return blend(nouns, phrases.nouns, phrases.codes[slot], [self.fillers])

    def factors(self, verb: int, table: WordTable) -> tuple[np.ndarray, Any, Any]:
        """Return groups of the verb's own nouns, since whitened axes name nothing."""
        first = 2 * (verb if verb >= 0 else len(self.verbs))
        weights = self._weights(len(table.nouns))[first : first + 2].toarray()
        (subject_shares, subjects), (object_shares, objects) = (
            group_fillers(row, self.fillers, table.noun_frequencies) for row in weights
        )
        return np.outer(subject_shares, object_shares), subjects, objects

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
        typical = _rows(self.typical_fillers, _roles(phrases, slot))
        nouns = self.filler_vectors(phrases, slot)
        return Role(typical, nouns, role_fit(typical, nouns))


def _roles(phrases: Phrases, slot: str) -> np.ndarray:
    return 2 * phrases.ids("verb") + ARGUMENTS.index(slot)


def _rows(centred: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Rows by id; zeros, which are the mean, for an unknown or absent word."""
    rows = centred.take(ids, axis=0, mode="clip")
    rows[ids < 0] = 0
    return rows
