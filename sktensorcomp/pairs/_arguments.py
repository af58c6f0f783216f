"""Whether one argument names the same thing as another, or a kind of it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from rapidfuzz import distance, process
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction import FeatureHasher

from .._utils import number_distinct, projected, unit_rows
from ..core import Phrases
from ..reading import argument_terms, lexicon_of, term_vectors, weight_matrix
from ._exact import ExactMatcher, argument_parts, quantities
from ._networks import Networks

_FLATTENING = 0.25  # of the words' weights, as in an argument's code

_MAX_WORDS = _MAX_EDITS = 3  # that the network counts
_PARTIAL = {"many", "several", "some"}  # of whom some may and some may not
_UNKNOWN_ALIAS = 0.25
_USED_ALIKE = 0.45  # too little to merge: an adapted graph uses siblings like aliases
_BUCKETS, _SPELLING_WEIGHT = 8192, 0.8  # in a sketch


class Arguments:
    """The distinct arguments of some phrases: each a code, and its own opening word."""

    def __init__(
        self,
        P: Phrases,
        codes: np.ndarray,
        openings: Sequence[str],
        networks: Networks,
    ) -> None:
        self._table, self._networks = P.word_table, networks
        self._graph = P.graph
        if P.graph is not None:
            self._learned = P.graph.directions(P.each("subject", codes), "subject")
        read = argument_terms(P, codes.tolist())
        written = [(*P.arguments.written[i : i + 1], "")[0] for i in codes.tolist()]
        self.texts = [each.text for each in read]
        self._words = [[word.key for word in each.words] or [""] for each in read]
        self._terms, self._weights = weight_matrix([each.words for each in read])
        self._weights.data **= _FLATTENING
        self._spelt_alike = number_distinct(t.key for t in self._terms)[1]
        self.heads = [P.nouns[i] if i >= 0 else "" for i in codes.tolist()]
        self._heads = number_distinct(map(str.lower, self.heads))[1]
        self._is_absent = codes < 0
        self._is_name = np.array([t.rpartition(" ")[2][:1].isupper() for t in written])
        grammar = lexicon_of(P).grammar
        strings = zip(read, written, openings, strict=True)
        self._parts = [argument_parts(*each, grammar) for each in strings]
        self._matcher = ExactMatcher(self._parts)
        self.keys = list(zip(self.texts, self._parts, self.heads, strict=True))
        self._ids = number_distinct(self.keys)[1]
        self.is_partial = np.array([m.contrasts in _PARTIAL for m in self._parts])
        is_amount, plain = [], []
        for each, words, exact in zip(read, self._words, self._parts, strict=True):
            numbers = quantities(each, grammar)
            plain.append(tuple(word for word in words if word not in numbers))
            is_amount.append(words[0] in numbers and exact.contrasts in ("", "0"))
        self._is_amount, self._plain = np.array(is_amount), number_distinct(plain)[1]
        # "Apple" and "apples" have one standard form, but other heads and spellings.
        self._nouns = number_distinct(self.heads)[1]
        self._ends = number_distinct(t.lower().rpartition(" ")[2] for t in written)[1]

    def compare(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Return how likely a implies b, b implies a, and each excludes the other."""
        found = np.tile([[1.0], [1.0], [0.0]], len(a))
        if not (rows := self._ids[a] != self._ids[b]).any():
            return found
        a, b = a[rows], b[rows]
        parts, similarity, spelling = self.inputs(np.append(a, b), np.append(b, a))
        u, v, shared = (each @ self._networks.arrays["argument_axes"] for each in parts)
        logits = self._networks.apply(
            "arguments", u, v, shared, u * v, similarity, spelling
        )
        factors, differ = self._matcher.factors(a, b)
        implies = expit(logits.reshape(2, -1).astype(float))
        # It knows few of the world's aliases, so any like meaning keeps some chance.
        cosines = similarity[: len(a), -1].clip(0, 1)
        implies += (1 - implies) * _UNKNOWN_ALIAS * cosines**2
        has_same_words = self._plain[a] == self._plain[b]
        is_homonym = (self._nouns[a] != self._nouns[b]) & (
            self._ends[a] != self._ends[b]
        )
        is_homonym &= (self._heads[a] == self._heads[b]) & has_same_words
        implies = np.where(has_same_words, 1 - is_homonym / 2, implies) * factors
        if self._graph is not None:
            alike = self._graph.similarity(self._learned[a], self._learned[b])
            implies = np.maximum(implies, _USED_ALIKE * alike)
        is_absent = self._is_absent[np.stack([a, b])]
        implies[is_absent], implies[is_absent[::-1]] = 0, 1
        found[:, rows] = (
            *implies,
            differ & has_same_words & self._is_amount[a] & self._is_amount[b],
        )
        return found

    def inputs(
        self, a: np.ndarray, b: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        """Describe pairs to the network.

        Returns the vectors of a's own words, b's own and the shared ones; what else
        the word vectors and WordNet say; and what the spelling alone says.
        """
        (first, shared), (second, _) = self._split(a, b), self._split(b, a)
        parts = first, second, shared
        counts = np.transpose([np.diff(part.indptr) for part in parts])
        kinds = np.hstack([part @ self._kinds for part in parts])
        kinds /= np.repeat(counts.clip(1), self._kinds.shape[1], axis=1)
        spelling = [counts.clip(max=_MAX_WORDS) / _MAX_WORDS, counts == 0]
        spelling += self._spelling(a, b)

        vectors = [part @ self._vectors for part in parts]
        wholes = [unit_rows(own + vectors[2]) for own in vectors[:2]]
        vectors = list(map(unit_rows, vectors))
        senses = self.senses[a], self.senses[b]
        is_listed = (senses[0] >= 0) & (senses[1] >= 0)
        is_alias = is_listed & (senses[0] == senses[1])
        cosines = np.vecdot(*vectors[:2]), np.vecdot(*wholes)
        similarity = np.column_stack([is_listed, is_alias, kinds, *cosines])
        return vectors, similarity * self._is_english, np.column_stack(spelling)

    @cached_property
    def senses(self) -> np.ndarray:
        """Each argument's commonest sense in WordNet, or -1."""
        ids = self._networks.arrays["nouns"].ids(self.texts)
        is_listed = (ids >= 0) & self._is_english
        return np.where(is_listed, self._networks.arrays["senses"][ids], -1)

    def sketches(self, size: int) -> np.ndarray:
        """Return short unit vectors, near for arguments that may name one thing."""
        tokens = []
        for i, words in enumerate(self._words):
            tokens.append([*words, *self._parts[i].details, self._joined[i]])
            tokens[i] += [self._initials[i]] * (len(words) > 1)
            tokens[i] += [f"<{self.senses[i]}>"] * 4 * int(self.senses[i] >= 0)
        hasher = FeatureHasher(_BUCKETS, input_type="string", dtype=np.float32)
        spellings = projected(hasher.transform(tokens), "spellings", size)
        meanings = projected(self._weights @ self._centred, "meanings", size)
        sketches = _SPELLING_WEIGHT * unit_rows(spellings) + unit_rows(meanings)
        if self._graph is not None:
            sketches += projected(self._learned, "entities", size)
        return unit_rows(sketches)

    def _split(self, a: np.ndarray, b: np.ndarray) -> list[sparse.csr_array]:
        """Return the weights of a's words that b lacks, and of its others."""
        own, others = self._weights[a].tocoo(), self._weights[b].tocoo()
        cells = (
            each.row.astype(int) * len(self._terms) + self._spelt_alike[each.col]
            for each in (own, others)
        )
        is_shared = np.isin(*cells)
        return [
            sparse.csr_array((own.data[i], (own.row[i], own.col[i])), own.shape)
            for i in (~is_shared, is_shared)
        ]

    def _spelling(self, a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
        words, found = self._words, []
        joined, initials = self._joined, self._initials
        texts = joined[a].tolist(), joined[b].tolist()
        edits = process.cpdist(*texts, scorer=distance.Levenshtein.distance)
        found += [edits <= n for n in range(_MAX_EDITS)]
        for metric in distance.Indel, distance.Prefix, distance.Postfix:
            found.append(process.cpdist(*texts, scorer=metric.normalized_similarity))
        for x, y in (a, b), (b, a):
            pairs = zip(x.tolist(), y.tolist(), strict=True)
            ends = [
                (words[i][0] in words[j], words[i][-1] in words[j]) for i, j in pairs
            ]
            found += [np.array(ends), initials[x] == joined[y], self._is_name[x]]
        return [*found, initials[a] == initials[b], self._heads[a] == self._heads[b]]

    @cached_property
    def _is_english(self) -> bool:
        return self._networks.were_trained_on(self._table)

    @cached_property
    def _joined(self) -> np.ndarray:
        return np.array(["".join(words).lower() for words in self._words], object)

    @cached_property
    def _initials(self) -> np.ndarray:
        return np.array(["".join(w[:1] for w in each) for each in self._words], object)

    @cached_property
    def _centred(self) -> np.ndarray:
        return term_vectors(self._terms, self._table)

    @cached_property
    def _vectors(self) -> np.ndarray:
        size = len(self._terms), len(self._networks.arrays["argument_axes"])
        return self._centred if self._is_english else np.zeros(size, np.float32)

    @cached_property
    def _kinds(self) -> np.ndarray:
        """For each term: 1, and whether it is unknown, a name, or a single letter."""
        nouns = self._table.nouns
        return np.array(
            [
                (
                    1,
                    t.part < 0,
                    t.part == 0 and nouns[t.row][0].isupper(),
                    not t.key[1:],
                )
                for t in self._terms
            ],
            np.float32,
        ).reshape(-1, 4)
