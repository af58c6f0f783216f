"""Plausibility from the smoothed tensor, for some phrases or for every word."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ..._utils import group_rows, rescaled_rows, unit_rows
from ...base import Role
from ...core import ABSENT_ID, ARGUMENTS, UNKNOWN_ID, Phrases, WordTable, by_id
from ._base import FillerModel
from ._model import VerbRoles

# Saved models rely on these, so other values need another kind.
_FIT_SCALE, _JOINT_SCALE = 2.0, 4.0  # beyond these, more evidence adds less and less
_JOINT_WEIGHT, _LINEAR_WEIGHT, _ATTESTED_WEIGHT = 3.1, 0.04, 0.2
_GATE_SCALE, _LIKENESS_POWER = 3.0, 1.5


class SmoothedTensor(FillerModel):
    """What ``score_samples`` adds up.

    An axis of length 2 is the subject and the object. Where there is a row more than
    there are words, it is that of an unknown word.
    """

    # A noun's fit to a verb's role, from its filler vector:
    role_origins: np.ndarray  # (2, R)
    slopes: np.ndarray  # (2, V, R)
    slopes_from_word: np.ndarray  # (2, K, R): for a verb that has only a word vector
    verb_biases: np.ndarray  # (2, V + 1)
    noun_biases: np.ndarray  # (2, N + 1)
    pair_starts: np.ndarray  # (2 V + 1,): with the next two, a CSR matrix of log counts
    pair_nouns: np.ndarray
    pair_logs: np.ndarray
    # The two nouns' fit to each other, from their word vectors:
    centres: np.ndarray  # (2, V + 1, K)
    shared_core: np.ndarray  # (K, K)
    core_axes: np.ndarray  # (2, K, Q)
    core_verbs: np.ndarray  # (C,): the verbs that have a core of their own too, sorted
    cores: np.ndarray  # (C, Q, Q)

    def plausibility(self, phrases: Phrases) -> np.ndarray:
        """Return each noun's fit to its role, plus their fit to each other."""
        verbs = _verbs(self, phrases)
        subjects, objects = (self._offsets(phrases, role, verbs) for role in (0, 1))
        joint = np.vecdot(subjects @ self.shared_core, objects)
        subjects, objects = subjects @ self.core_axes[0], objects @ self.core_axes[1]
        for core, rows in group_rows(self._core_of[verbs]):
            if core >= 0:
                joint[rows] += np.vecdot(
                    subjects[rows] @ self.cores[core], objects[rows]
                )
        s, o = (self._filled(phrases, role) for role in (0, 1))
        return _total(s.fits, o.fits, joint, np.vecdot(s.nouns, o.nouns))

    def completions(self, phrase: Phrases, slot: str) -> np.ndarray:
        """Return the same for every word, by matrix-vector products."""
        if type(self).plausibility is not SmoothedTensor.plausibility:
            return super().completions(phrase, slot)
        if slot == "verb":
            return self._every_verb(phrase)
        role = ARGUMENTS.index(slot)
        verbs, other = _verbs(self, phrase), 1 - role
        (verb,), (_, filler, other_fit) = verbs, self._filled(phrase, other)
        (slope,) = self._slopes(phrase, role)
        linear = self.fillers @ slope - self.role_origins[role] @ slope
        fits = _damped(linear) + self.noun_biases[role, :-1]
        fits += self.verb_biases[role, verb]
        if verb < len(self.verbs):
            row = role * len(self.verbs) + verb
            cells = slice(*self.pair_starts[row : row + 2])
            fits[self.pair_nouns[cells]] += _ATTESTED_WEIGHT * self._pairs.data[cells]

        (given,) = self._offsets(phrase, other, verbs)
        joint = likeness = np.zeros(1, fits.dtype)
        if given.any():
            expected = self._expected(given, verb, role)
            joint = phrase.word_table.space.unit_products("noun", expected)
            joint -= self.centres[role, verb] @ expected
            likeness = self.fillers @ filler[0]
        return _total(fits, other_fit, joint, likeness)

    def check(self, table: WordTable) -> None:
        V, (N, R), K = len(self.verbs), self.fillers.shape, table.n_columns
        C, Q = self.cores.shape[:2]
        shapes = {
            "fillers": (len(table.nouns), R),
            **{"role_origins": (2, R), "slopes": (2, V, R)},
            **{"slopes_from_word": (2, K, R), "centres": (2, V + 1, K)},
            **{"verb_biases": (2, V + 1), "noun_biases": (2, N + 1)},
            **{"shared_core": (K, K), "core_axes": (2, K, Q)},
            **{"core_verbs": (C,), "cores": (C, Q, Q)},
        }
        self._pair_matrix().check_format()
        if any(self.arrays[name].shape != shape for name, shape in shapes.items()) or (
            not 0 <= self.core_verbs.min() <= self.core_verbs.max() < V
        ):
            raise ValueError("the verbs' tensor does not match the words")

    def _filled(self, phrases: Phrases, role: int) -> Role:
        """The verbs' slopes, the nouns and their fits, which roles may ask for too."""
        if (key := (self, role)) not in phrases.memo:
            slopes = self._slopes(phrases, role)
            nouns = self.filler_vectors(phrases, ARGUMENTS[role])
            filled = Role(slopes, nouns, self._fits(phrases, role, slopes, nouns))
            if not phrases.slot_vectors:  # they may be the user's own, and long-lived
                return filled
            phrases.memo[key] = filled
        return phrases.memo[key]

    def _fits(
        self, phrases: Phrases, role: int, slopes: np.ndarray, fillers: np.ndarray
    ) -> np.ndarray:
        """How well each noun fills its role; zero if it is absent."""
        slot = ARGUMENTS[role]
        nouns, verbs = phrases.ids(slot), _verbs(self, phrases)
        linear = np.vecdot(slopes, fillers - self.role_origins[role])
        fits = _damped(linear * _has_filler(phrases, slot))
        fits += by_id(self.noun_biases[role], nouns)
        fits += self.verb_biases[role, verbs] * (nouns != ABSENT_ID)
        if (known := (nouns >= 0) & (verbs < len(self.verbs))).any():
            cells, found = self._find_pairs(role, verbs[known], nouns[known])
            fits[known] += _ATTESTED_WEIGHT * self._pairs.data[cells] * found
        return fits

    def _find_pairs(
        self, role: int, verbs: np.ndarray, nouns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where known words' cells are in the pairs' arrays, and whether they are."""
        rows = role * len(self.verbs) + verbs.astype(np.int64)
        keys = rows * len(self.fillers) + nouns
        cells = np.searchsorted(self._pair_keys, keys).clip(max=self._pairs.nnz - 1)
        return cells, self._pair_keys[cells] == keys

    def _slopes(self, phrases: Phrases, role: int) -> np.ndarray:
        verbs, table = phrases.ids("verb"), phrases.word_table
        slopes = self.slopes[role].take(verbs, axis=0, mode="clip")
        slopes[unknown := verbs < 0] = 0
        if unknown.any() and table.verbs:
            words = unit_rows(phrases[unknown].vectors("verb") - table.mean_verb)
            slopes[unknown] = words @ self.slopes_from_word[role]
        return slopes

    def _offsets(self, phrases: Phrases, role: int, verbs: np.ndarray) -> np.ndarray:
        """Each noun less its verb's mean noun, which is what stands in for none."""
        offsets = rescaled_rows(phrases.vectors(ARGUMENTS[role]), 1)
        offsets -= self.centres[role].take(verbs, axis=0)
        offsets[~_has_filler(phrases, ARGUMENTS[role])] = 0
        return offsets

    def _expected(self, given: np.ndarray, verb: int, role: int) -> np.ndarray:
        """The verb's slice of the tensor, applied to the noun in the other role."""
        expected = (self.shared_core.T if role else self.shared_core) @ given
        if (index := self._core_of[verb]) >= 0:
            core = self.cores[index].T if role else self.cores[index]
            expected += self.core_axes[role] @ (
                core @ (given @ self.core_axes[1 - role])
            )
        return expected

    def _every_verb(self, phrase: Phrases) -> np.ndarray:
        V, fits = len(self.verbs), np.zeros((2, len(self.verbs)), self.slopes.dtype)
        fillers = [self.filler_vectors(phrase, slot) for slot in ARGUMENTS]
        for role, slot in enumerate(ARGUMENTS):
            if (noun := phrase.ids(slot))[0] == ABSENT_ID:
                continue
            fits[role] = self.verb_biases[role, :V] + by_id(
                self.noun_biases[role], noun
            )
            if _has_filler(phrase, slot)[0]:
                filler = fillers[role][0] - self.role_origins[role]
                fits[role] += _damped(self.slopes[role] @ filler)
            if noun[0] >= 0:
                pairs = self._pairs_by_noun[role]
                cells = slice(*pairs.indptr[noun[0] : noun[0] + 2])
                fits[role, pairs.indices[cells]] += _ATTESTED_WEIGHT * pairs.data[cells]
        joint = np.zeros(V, fits.dtype)
        if all(_has_filler(phrase, slot)[0] for slot in ARGUMENTS):
            s, o = (unit_rows(phrase.vectors(slot))[0] for slot in ARGUMENTS)
            # (s - a)' M (o - b), multiplied out for all the centres a and b at once.
            between, projected = self._centre_terms
            from_s, from_o = s @ self.shared_core, self.shared_core @ o
            joint = from_s @ o - self.centres[0, :V] @ from_o
            joint += between - self.centres[1, :V] @ from_s
            s, o = (
                s @ self.core_axes[0] - projected[0],
                o @ self.core_axes[1] - projected[1],
            )
            joint[self.core_verbs] += np.vecdot((s[:, None] @ self.cores)[:, 0], o)
        return _total(fits[0], fits[1], joint, np.vecdot(*fillers))

    @cached_property
    def _centre_terms(self) -> tuple[np.ndarray, np.ndarray]:
        subjects, objects = self.centres[:, :-1]
        between = np.vecdot(subjects @ self.shared_core, objects)
        return between, self.centres[:, self.core_verbs] @ self.core_axes

    @cached_property
    def _core_of(self) -> np.ndarray:
        positions = np.full(len(self.verbs) + 1, -1)
        positions[self.core_verbs] = np.arange(len(self.core_verbs))
        return positions

    @cached_property
    def _pairs(self) -> sparse.csr_array:
        return self._pair_matrix()

    @cached_property
    def _pair_keys(self) -> np.ndarray:
        """The cells' flat positions, since SciPy would scan a row for each lookup."""
        firsts = np.arange(2 * len(self.verbs), dtype=np.int64) * len(self.fillers)
        return firsts.repeat(np.diff(self.pair_starts)) + self.pair_nouns

    @cached_property
    def _pairs_by_noun(self) -> list[sparse.csc_array]:
        V = len(self.verbs)
        return [self._pairs[:V].tocsc(), self._pairs[V:].tocsc()]

    def _pair_matrix(self) -> sparse.csr_array:
        starts = self.pair_starts.astype(np.int32)  # or SciPy would widen the nouns
        cells = self.pair_logs.astype(np.float32, copy=False), self.pair_nouns, starts
        return sparse.csr_array(cells, shape=(2 * len(self.verbs), len(self.fillers)))


class RolesAndTensor(VerbRoles, SmoothedTensor):
    """What ``RoleVectorBuilder`` learns."""

    kind = "roles_and_tensor"

    def check(self, table: WordTable) -> None:
        VerbRoles.check(self, table)
        SmoothedTensor.check(self, table)


def _verbs(model: SmoothedTensor, phrases: Phrases) -> np.ndarray:
    verbs = phrases.ids("verb")
    return np.where(verbs == UNKNOWN_ID, len(model.verbs), verbs)


def _has_filler(phrases: Phrases, slot: str) -> np.ndarray:
    return (phrases.ids(slot) >= 0) | phrases.flags("weighted", slot)


def _damped(linear: np.ndarray) -> np.ndarray:
    """The discriminant's part of a fit, which grows slowly once it is large."""
    return np.arcsinh(linear / _FIT_SCALE) + _LINEAR_WEIGHT * linear


def _total(
    fit: np.ndarray, other_fit: np.ndarray, joint: np.ndarray, likeness: np.ndarray
) -> np.ndarray:
    joint = np.arcsinh(joint / _JOINT_SCALE)
    # Related nouns earn less if one does not suit the verb, as in "child fly parent",
    # and if they are merely alike, as in "aircraft fly plane".
    gain = 1 + np.tanh(np.minimum(fit, other_fit) / _GATE_SCALE)
    gain = gain * (1 - np.maximum(likeness, 0) ** _LIKENESS_POWER)
    return fit + other_fit + _JOINT_WEIGHT * np.where(joint > 0, gain * joint, joint)
