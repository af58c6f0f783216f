"""The verb models that hold which nouns fill each verb's roles.

The arrays' shapes are in V verbs, N nouns, K word dimensions and R filler dimensions.
"""

from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from .._utils import (
    group_rows,
    kernel,
    rescaled_rows,
    sparse_rows,
    unit_rows,
    worth_compiling,
)
from ..base import SYMMETRIC_AXES, Role, VerbModel
from ..core import (
    ABSENT_ID,
    ARGUMENTS,
    UNKNOWN_ID,
    Phrases,
    StackedRows,
    Vocabulary,
    WordTable,
    by_id,
)
from ..reading import lexicon_of

# Saved models rely on these, so other values need another kind.
_FIT_SCALE, _JOINT_SCALE = 2.0, 4.0  # beyond these, more evidence adds less and less
_JOINT_WEIGHT, _LINEAR_WEIGHT, _ATTESTED_WEIGHT = 3.1, 0.04, 0.2
_GATE_SCALE, _SIMILARITY_POWER, _FIT_FEATURE_SCALE = 3.0, 1.5, 4.0

_N_GROUPS, _N_CANDIDATES = 16, 300  # of the nouns that explain a role


class FillerModel(VerbModel):
    """A verb's matrix is the outer product of its typical subject and object.

    A ``role`` is 0 for the subject and 1 for the object. A noun's filler vector
    describes it as an argument.
    """

    is_rank_one = True
    fillers: np.ndarray  # (N, R): each noun's filler vector
    neighbors: np.ndarray  # (M, n_neighbors): for the first M nouns, the most similar
    closeness: np.ndarray  # (M, n_neighbors): their weights
    prior: np.ndarray  # (): the typical filler's weight beside the neighbors
    fillers_from_word: Any = None  # (K, R): from an unknown noun's word vector

    @cached_property
    def _weights(self) -> sparse.csr_array:
        """Each noun's weight, with a row for each role of each verb."""
        raise NotImplementedError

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
        """Return the slot's filler vectors, with their modifiers added."""

        def from_pieces(words: list[str]) -> np.ndarray:
            vectors = phrases.word_table.subword_vectors(words)
            return unit_rows(vectors @ self.fillers_from_word)

        nouns = rows_or_zeros(self.fillers, phrases.ids(slot))
        subwords = None if self.fillers_from_word is None else from_pieces
        return phrases.arguments.add_modifiers(
            nouns, phrases.codes[slot], self._filler_space, subwords
        )

    def factors(self, verb: int, table: WordTable) -> tuple[np.ndarray, Any, Any]:
        """Return groups of the verb's own nouns, since whitened axes name nothing."""
        (subject_shares, subjects), (object_shares, objects) = (
            _group_fillers(
                self.role_weights(verb, role), self.fillers, table.noun_frequencies
            )
            for role in (0, 1)
        )
        return np.outer(subject_shares, object_shares), subjects, objects

    def check(self, table: WordTable) -> None:
        # The compiled loop over these arrays checks no bounds.
        N, R = len(table.nouns), self.fillers.shape[1]
        self._check_shapes(fillers=(N, R), closeness=self.neighbors.shape)
        self._weights.check_format()
        if not 0 <= self.neighbors.min() <= self.neighbors.max() < N:
            raise ValueError("the array 'neighbors' does not match the words")

    def _check_shapes(self, **shapes: tuple[int, ...]) -> None:
        for name, shape in shapes.items():
            if self.arrays[name].shape != shape:
                raise ValueError(f"the array {name!r} does not match the words")

    @cached_property
    def _filler_space(self) -> StackedRows:
        return StackedRows(self.fillers, dtype=self.fillers.dtype)


class SmoothedTensor(FillerModel):
    """The terms of the plausibility, whose formulas are in docs/model.md.

    An axis of length 2 is the subject and the object. Where there is a row more than
    there are words, the last is that of an unknown word.
    """

    even_odds, log_odds_per_unit = 1.5, 0.2  # fitted on the CaRB tuples
    # A noun's fit to a verb's role, from its filler vector:
    role_origins: np.ndarray  # (2, R): each role's mean filler
    slopes: np.ndarray  # (2, V, R): each verb's linear discriminant
    slopes_from_word: np.ndarray  # (2, K, R): from an unknown verb's word vector
    verb_biases: np.ndarray  # (2, V + 1)
    noun_biases: np.ndarray  # (2, N + 1)
    pair_starts: np.ndarray  # with the next two, a 2 V x N CSR matrix of log counts
    pair_nouns: np.ndarray  # in which the subject roles come first
    pair_logs: np.ndarray
    # The two nouns' fit to each other, from their word vectors:
    centres: np.ndarray  # (2, V + 1, K): each verb's mean subject and object
    shared_core: np.ndarray  # (K, K): the bilinear form of all verbs
    core_axes: np.ndarray  # (2, K, Q): the projections for `cores`
    core_verbs: np.ndarray  # (C,): the verbs that have a core of their own too, sorted
    cores: np.ndarray  # (C, Q, Q): their departures from the shared one

    def plausibility(self, phrases: Phrases) -> np.ndarray:
        """Return each noun's fit to its role, plus their fit to each other."""
        verbs = _verb_rows(self, phrases)
        subjects, objects = (self._offsets(phrases, role, verbs) for role in (0, 1))
        joint = np.vecdot(subjects @ self.shared_core, objects)
        subjects, objects = subjects @ self.core_axes[0], objects @ self.core_axes[1]
        for core, rows in group_rows(self._core_of[verbs]):
            if core >= 0:
                expected = subjects[rows] @ self.cores[core]
                joint[rows] += np.vecdot(expected, objects[rows])
        s, o = (self._role_fits(phrases, role) for role in (0, 1))
        return _plausibility(s.fits, o.fits, joint, np.vecdot(s.nouns, o.nouns))

    def completions(self, phrase: Phrases, slot: str) -> np.ndarray:
        """Return the plausibility of every word, by matrix-vector products."""
        if slot == "verb":
            return self._verb_completions(phrase)
        role, verbs = ARGUMENTS.index(slot), _verb_rows(self, phrase)
        (slope,), other = self._slopes(phrase, role), self._role_fits(phrase, 1 - role)
        linear = self.fillers @ slope - self.role_origins[role] @ slope
        row = role * len(self.verbs) + verbs
        logs = self._pairs[row].toarray()[0] if verbs[0] < len(self.verbs) else 0
        fits = self._fits(role, verbs, np.arange(len(linear)), linear, logs)
        # The verb's slice of the tensor, applied to the noun in the other role.
        (given,) = self._offsets(phrase, 1 - role, verbs)
        expected = (self.shared_core.T if role else self.shared_core) @ given
        if (index := self._core_of[verbs[0]]) >= 0:
            core = self.cores[index].T if role else self.cores[index]
            expected += self.core_axes[role] @ core @ (given @ self.core_axes[1 - role])
        joint = phrase.word_table.space.unit_products("noun", expected)
        joint -= self.centres[role, verbs[0]] @ expected
        return _plausibility(fits, other.fits, joint, self.fillers @ other.nouns[0])

    def check(self, table: WordTable) -> None:
        super().check(table)
        V, (N, R), K = len(self.verbs), self.fillers.shape, table.n_columns
        C, Q = self.cores.shape[:2]
        self._check_shapes(role_origins=(2, R), slopes=(2, V, R), centres=(2, V + 1, K))
        self._check_shapes(verb_biases=(2, V + 1), noun_biases=(2, N + 1))
        self._check_shapes(slopes_from_word=(2, K, R), shared_core=(K, K))
        self._check_shapes(core_axes=(2, K, Q), core_verbs=(C,), cores=(C, Q, Q))
        self._pairs.check_format()
        if not 0 <= self.core_verbs.min() <= self.core_verbs.max() < V:
            raise ValueError("the array 'core_verbs' does not match the verbs")

    def _role_fits(self, phrases: Phrases, role: int) -> Role:
        """Return the verbs' slopes, the nouns and their fits, computing them once."""
        if (key := (self, role)) in phrases.memo:
            return phrases.memo[key]
        slot, slopes = ARGUMENTS[role], self._slopes(phrases, role)
        nouns = self.filler_vectors(phrases, slot)
        linear = np.vecdot(slopes, nouns - self.role_origins[role])
        linear *= _has_filler(phrases, slot)
        verbs, ids = _verb_rows(self, phrases), phrases.ids(slot)
        cells, found = self._find_pairs(role, verbs, ids)
        found &= (ids >= 0) & (verbs < len(self.verbs))
        fits = self._fits(role, verbs, ids, linear, self._pairs.data[cells] * found)
        if phrases.slot_vectors:  # else they may be the user's own, and long-lived
            phrases.memo[key] = Role(slopes, nouns, fits)
        return Role(slopes, nouns, fits)

    def _fits(self, role: int, verbs: Any, nouns: Any, linear: Any, logs: Any) -> Any:
        """Rate nouns in the verbs' role, given the discriminant and the log counts."""
        fits = np.arcsinh(linear / _FIT_SCALE) + _LINEAR_WEIGHT * linear
        fits += by_id(self.noun_biases[role], nouns)
        fits += self.verb_biases[role, verbs] * (nouns != ABSENT_ID)
        return fits + _ATTESTED_WEIGHT * logs

    def _find_pairs(self, role: int, verbs: Any, nouns: Any) -> tuple[Any, Any]:
        """Return known words' positions in the pairs' arrays, and which are there."""
        rows = role * len(self.verbs) + verbs.astype(np.int64)
        keys = rows * len(self.fillers) + nouns
        cells = np.searchsorted(self._pair_keys, keys).clip(max=self._pairs.nnz - 1)
        return cells, self._pair_keys[cells] == keys

    def _slopes(self, phrases: Phrases, role: int) -> np.ndarray:
        verbs, table = phrases.ids("verb"), phrases.word_table
        slopes = self.slopes[role].take(verbs, axis=0, mode="clip")
        slopes[unknown := verbs < 0] = 0
        if unknown.any() and table.verbs:
            _, first, repeats = np.unique(phrases.codes["verb"][unknown], True, True)
            distinct = phrases[unknown.nonzero()[0][first]]
            words = unit_rows(distinct.vectors("verb") - table.mean_verb)
            slopes[unknown] = (words @ self.slopes_from_word[role])[repeats]
        return slopes

    def _offsets(self, phrases: Phrases, role: int, verbs: np.ndarray) -> np.ndarray:
        """Subtract the verb's mean noun from each noun; give zeros for no noun."""
        offsets = rescaled_rows(phrases.vectors(ARGUMENTS[role]), 1)
        offsets -= self.centres[role].take(verbs, axis=0)
        offsets[~_has_filler(phrases, ARGUMENTS[role])] = 0
        return offsets

    def _verb_completions(self, phrase: Phrases) -> np.ndarray:
        V, fits = len(self.verbs), []
        fillers = [self.filler_vectors(phrase, slot)[0] for slot in ARGUMENTS]
        given = [_has_filler(phrase, slot)[0] for slot in ARGUMENTS]
        for role, slot in enumerate(ARGUMENTS):
            filler = (fillers[role] - self.role_origins[role]) * given[role]
            linear, noun = self.slopes[role] @ filler, phrase.ids(slot)
            logs = self._pairs_by_noun[role][noun].toarray()[0] if noun[0] >= 0 else 0
            fits.append(self._fits(role, np.arange(V), noun, linear, logs))
        s, o = (unit_rows(phrase.vectors(slot))[0] for slot in ARGUMENTS)
        # (s - a)' M (o - b), multiplied out for all the centres a and b at once.
        between, projected = self._centre_terms
        from_s, from_o = s @ self.shared_core, self.shared_core @ o
        joint = from_s @ o - self.centres[0, :V] @ from_o
        joint += between - self.centres[1, :V] @ from_s
        s = s @ self.core_axes[0] - projected[0]
        o = o @ self.core_axes[1] - projected[1]
        joint[self.core_verbs] += np.vecdot((s[:, None] @ self.cores)[:, 0], o)
        return _plausibility(fits[0], fits[1], joint * all(given), np.vecdot(*fillers))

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
        starts = self.pair_starts.astype(np.int32)  # or SciPy would widen the nouns
        cells = self.pair_logs.astype(np.float32, copy=False), self.pair_nouns, starts
        return sparse.csr_array(cells, shape=(2 * len(self.verbs), len(self.fillers)))

    @cached_property
    def _pairs_by_noun(self) -> list[sparse.csr_array]:
        V = len(self.verbs)
        return [self._pairs[:V].T.tocsr(), self._pairs[V:].T.tocsr()]

    @cached_property
    def _pair_keys(self) -> np.ndarray:
        """The cells' flat positions, since SciPy would scan a row for each lookup."""
        firsts = np.arange(2 * len(self.verbs), dtype=np.int64) * len(self.fillers)
        return firsts.repeat(np.diff(self.pair_starts)) + self.pair_nouns


class CompactRoles(SmoothedTensor):
    """The model of ``RoleVectorBuilder``, whose roles reuse the tensor's arrays.

    A role's typical filler is its slope, and its typical word is its centre. Only the
    first M nouns have neighbors, which may leave out names.
    """

    kind = "compact_roles"
    pair_weights: np.ndarray  # beside pair_logs: a noun's weight in a role
    # With any paraphrases, a network of H hidden units that corrects P predicate axes:
    known_words: Any = None  # (W,): the words that have a row in word_layer
    word_layer: np.ndarray  # (W, H)
    input_layer: np.ndarray  # (3 K, H)
    output_layer: np.ndarray  # (H + K, P)

    def predicate_vectors(self, phrases: Phrases, vectors: np.ndarray) -> np.ndarray:
        """Add the network's correction to what the predicates' word vectors give."""
        if self.known_words is None:
            return vectors
        words, signs = predicate_words(phrases)
        inputs = predicate_inputs(phrases, words)
        hidden = inputs @ self.input_layer
        hidden += word_counts(words, self._known_words) @ self.word_layer
        own = inputs[:, : self.n_components]
        vectors += np.hstack([np.maximum(hidden, 0), own]) @ self.output_layer
        vectors[:, SYMMETRIC_AXES:] *= signs[:, None]
        return vectors

    @cached_property
    def _known_words(self) -> Vocabulary:
        return Vocabulary(self.known_words.tolist())

    def typical_word(self, verbs: Any, role: int) -> np.ndarray:
        return self._typical_words[role, verbs]

    def role_weights(self, verb: int, role: int) -> np.ndarray:
        verbs = np.arange(len(self.verbs)) if verb < 0 else np.array([verb])
        return self._weights[role * len(self.verbs) + verbs].mean(axis=0)

    def score(self, phrases: Phrases) -> np.ndarray:
        """Return the plausibility, which needs no calibration."""
        return self.plausibility(phrases)

    def fill_role(self, phrases: Phrases, slot: str) -> Role:
        """Return the typical filler plus the argument's attested neighbors."""
        role = ARGUMENTS.index(slot)
        verbs, nouns = phrases.ids("verb"), phrases.ids(slot)
        slopes, fillers, fits = self._role_fits(phrases, role)
        vectors = rescaled_rows(slopes, self.prior)
        usable = (verbs >= 0) & (nouns >= 0) & (nouns < len(self.neighbors))
        if worth_compiling(len(phrases)):
            add_attested_neighbors(
                *(vectors, role * len(self.verbs) + verbs, np.where(usable, nouns, -1)),
                *(self.fillers, self.neighbors, self.closeness),
                *(self.pair_starts, self.pair_nouns, self.pair_weights),
            )
        else:  # the same, without numba's start
            near = self.neighbors[nouns := nouns[usable]]
            cells, found = self._find_pairs(role, verbs[usable, None], near)
            weights = self.pair_weights[cells[found]] * self.closeness[nouns][found]
            starts = np.append(0, found.sum(axis=1).cumsum())
            shape = len(nouns), len(self.fillers)
            attested = sparse.csr_array((weights, near[found], starts), shape)
            vectors[usable] += attested @ self.fillers
        return Role(vectors, fillers.copy(), np.tanh(fits / _FIT_FEATURE_SCALE))

    @cached_property
    def _typical_words(self) -> np.ndarray:
        return np.stack([unit_rows(each[:-1] - each[-1]) for each in self.centres])

    @cached_property
    def _weights(self) -> sparse.csr_array:
        cells = self.pair_weights, self._pairs.indices, self._pairs.indptr
        return sparse.csr_array(cells, self._pairs.shape)


def predicate_words(phrases: Phrases) -> tuple[list[list[str]], np.ndarray]:
    """Return each predicate's words, and its direction as a sign.

    A passive with no agent is taken as written, as a state.
    """
    slots = phrases.predicates
    words, signs = [], np.ones(len(phrases), np.float32)
    for row, code in enumerate(phrases.codes["verb"].tolist()):
        first, *others = [*filter(None, phrases.verbs[code].split("_"))] or ["_"]
        if reading := slots.active[min(code, len(slots.readings))]:
            others += reading.rest
            if reading.agentless and reading.rest:
                first, others, signs[row] = "be", [first, *others], -1
        words.append([f"{first}_", *others])  # the mark gives the verb its own row
    return words, signs


def predicate_inputs(phrases: Phrases, words: list[list[str]]) -> np.ndarray:
    """Join the unit vectors of each predicate, of its first word and of its others."""
    lexicon, tokens = lexicon_of(phrases), list[Any]()
    for first, *others in ([each[0][:-1], *each[1:]] for each in words):
        verb = lexicon.verb(first) if first not in lexicon.grammar.auxiliaries else None
        tokens.append(((lexicon.row("verb", verb), 1.0),) if verb else ())
        tokens.append(sum(map(lexicon.commonest_row, others), ()))
    cells = np.array([cell for token in tokens for cell in token]).reshape(-1, 2)
    weights = sparse_rows(tokens, cells[:, 0], cells[:, 1], lexicon.n_rows)
    parts = phrases.word_table.space.combine(weights)[0].reshape(len(phrases), -1)
    return np.hstack([unit_rows(phrases.vectors("verb")), parts])


def word_counts(words: list[Any], known: Vocabulary) -> sparse.csr_array:
    """Count the known words in each list."""
    ids = known.ids(chain.from_iterable(words))
    return sparse_rows(words, ids.clip(0), ids >= 0, len(known))


def _verb_rows(model: SmoothedTensor, phrases: Phrases) -> np.ndarray:
    verbs = phrases.ids("verb")
    return np.where(verbs == UNKNOWN_ID, len(model.verbs), verbs)


def _has_filler(phrases: Phrases, slot: str) -> np.ndarray:
    return (phrases.ids(slot) >= 0) | phrases.flags("weighted", slot)


def rows_or_zeros(matrix: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Take rows by id, with zeros for an unknown or absent word."""
    rows = matrix.take(ids, axis=0, mode="clip")
    rows[ids < 0] = 0
    return rows


def _plausibility(
    fit: np.ndarray, other_fit: np.ndarray, joint: np.ndarray, similarity: np.ndarray
) -> np.ndarray:
    joint = np.arcsinh(joint / _JOINT_SCALE)
    # Related nouns earn less if one does not suit the verb, as in "child fly parent",
    # and if they are merely alike, as in "aircraft fly plane".
    gain = 1 + np.tanh(np.minimum(fit, other_fit) / _GATE_SCALE)
    gain = gain * (1 - np.maximum(similarity, 0) ** _SIMILARITY_POWER)
    return fit + other_fit + _JOINT_WEIGHT * np.where(joint > 0, gain * joint, joint)


def _group_fillers(
    ppmi: np.ndarray, fillers: np.ndarray, frequencies: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Group a role's nouns; return each group's share, and all nouns' loadings.

    Each centre is the noun near which the most weight is not yet covered.
    """
    weights = ppmi.astype(float) ** 1.5  # alone, this would favour rare nouns
    weights *= 1 if frequencies is None else (frequencies + 1) ** 0.375
    weights /= weights.max() or 1
    top = np.argsort(-weights, kind="stable")[:_N_CANDIDATES]
    closeness = np.maximum(fillers @ fillers[top].T, 0)
    uncovered, near = weights[top], closeness[top]
    centres, shares = [], []
    for _ in range(min(_N_GROUPS, len(top))):
        gains = near @ uncovered * uncovered**0.5
        centres.append(centre := gains.argmax())
        shares.append(near[centre] @ uncovered)
        uncovered *= np.maximum(1 - 2 * near[centre], 0)
    # The floors place nouns that are near no group, or that the role never had.
    loadings = closeness[:, centres].clip(0.1) ** 2 * (weights[:, None] + 1e-6)
    return np.array(shares), loadings


@kernel
def add_attested_neighbors(
    out: np.ndarray,
    slots: np.ndarray,
    nouns: np.ndarray,
    fillers: np.ndarray,
    neighbors: np.ndarray,
    closeness: np.ndarray,
    slot_starts: np.ndarray,
    slot_nouns: np.ndarray,
    slot_weights: np.ndarray,
) -> None:
    """Add ``closeness * weight in the slot * filler`` for each neighbour of a noun.

    Rows with a negative noun are skipped. Equal slots should be adjacent, as
    each change of slot spreads its weights out again.
    """
    weight_of = np.zeros(len(fillers), slot_weights.dtype)
    current, start, stop = -1, 0, 0
    for i in range(len(out)):
        slot, noun = slots[i], nouns[i]
        if noun < 0:
            continue
        if slot != current:
            for cell in range(start, stop):
                weight_of[slot_nouns[cell]] = 0
            current, start, stop = slot, slot_starts[slot], slot_starts[slot + 1]
            for cell in range(start, stop):
                weight_of[slot_nouns[cell]] = slot_weights[cell]
        for j in range(neighbors.shape[1]):
            neighbor = neighbors[noun, j]
            weight = weight_of[neighbor] * closeness[noun, j]
            if weight != 0:
                for k in range(out.shape[1]):
                    out[i, k] += weight * fillers[neighbor, k]
