"""What the models that know nouns as fillers of roles have in common."""

from functools import cached_property
from typing import Any

import numpy as np

from ...base import VerbModel
from ...core import ARGUMENTS, Phrases, Space, WordTable
from ._groups import group_fillers


class FillerModel(VerbModel):
    """A verb's matrix is the outer product of its typical subject and object.

    A ``role`` is 0 for the subject and 1 for the object.
    """

    is_rank_one = True
    fillers: np.ndarray  # (N, R): each noun as a filler of roles

    def typical_word(self, verbs: Any, role: int) -> np.ndarray:
        """Return the role's typical noun for these verbs, in the words' own space."""
        raise NotImplementedError

    def role_weights(self, verb: int, role: int) -> np.ndarray:
        """Return every noun's weight in a role; for an unknown verb, their means."""
        raise NotImplementedError

    def apply(self, verbs: np.ndarray, vectors: np.ndarray, slot: str) -> np.ndarray:
        role = ARGUMENTS.index(slot)
        fits = np.vecdot(vectors, self.typical_word(verbs, role))
        return fits[:, None] * self.typical_word(verbs, 1 - role)

    def matrix(self, verb: int) -> np.ndarray:
        return np.outer(self.typical_word(verb, 0), self.typical_word(verb, 1))

    @cached_property
    def mean_matrix(self) -> np.ndarray:
        verbs = np.arange(len(self.verbs))
        return self.typical_word(verbs, 0).T @ self.typical_word(verbs, 1) / len(verbs)

    def noun_space(self, table: WordTable) -> np.ndarray:
        return self.fillers

    def filler_vectors(self, phrases: Phrases, slot: str) -> np.ndarray:
        """Return the slot's strings as fillers of roles."""
        nouns = centred_rows(self.fillers, phrases.ids(slot))
        return phrases.arguments.move(nouns, phrases.codes[slot], self._filler_space)

    def factors(self, verb: int, table: WordTable) -> tuple[np.ndarray, Any, Any]:
        """Return groups of the verb's own nouns, since whitened axes name nothing."""
        (subject_shares, subjects), (object_shares, objects) = (
            group_fillers(
                self.role_weights(verb, role), self.fillers, table.noun_frequencies
            )
            for role in (0, 1)
        )
        return np.outer(subject_shares, object_shares), subjects, objects

    @cached_property
    def _filler_space(self) -> Space:
        return Space(self.fillers, dtype=self.fillers.dtype)


def centred_rows(centred: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Rows by id; zeros, which are the mean, for an unknown or absent word."""
    rows = centred.take(ids, axis=0, mode="clip")
    rows[ids < 0] = 0
    return rows
