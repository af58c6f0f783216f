"""Grouping the rows that state one fact, and finding the groups that conflict."""

from functools import cached_property
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import ClusterMixin
from sklearn.utils import check_scalar

from .._utils import check_number, progress
from ..core import ABSENT, ARGUMENTS, SLOTS, Phrases
from ..pairs import (
    Neighbors,
    best_of_each,
    chunks,
    cliques,
    distinct_pairs,
    local_chunks,
)
from ..reading import TakesPhrases, as_phrases, check_fitted, one_warning
from ._pair_classifier import ComparesPhrases

_PAIRS_PER_CHUNK = 50_000
_CONFLICT = 0.5  # the least probability of a contradiction


class _Scores(NamedTuple):
    contradicts: np.ndarray
    same: np.ndarray
    differ: np.ndarray  # contradict, or are unrelated
    crossed: np.ndarray


class PhraseDeduplicator(TakesPhrases, ClusterMixin, ComparesPhrases):
    """Group the phrases that state one fact, and find the groups that contradict.

    An index proposes pairs, and the shipped :class:`PhrasePairClassifier` compares
    them. Every two rows of a group must match, so no chain joins two facts, and a row
    that matches two different facts joins neither. The order of the rows changes
    nothing. Time and memory grow about linearly with them.

    Parameters
    ----------
    threshold : float, default=0.65
        The least probability of ``same`` between two rows of a group. The default
        prefers to miss a duplicate. At 1, only rows that are read alike are merged.
    featurizer : estimator, default=None
        The model that reads the phrases, as in :class:`PhrasePairClassifier`.
    n_neighbors : int, default=10
        With how many of its nearest rows each is compared, at most.
    verbose : bool, default=False
        Whether to show progress bars.

    Attributes
    ----------
    labels_ : ndarray of shape (n_phrases,)
        Each row's group, from 0. A row with no duplicate has a group of its own.
    representatives_ : ndarray of shape (n_groups,)
        For each group, the position in ``X`` of its commonest row. Among equals, that
        is the longest, which mostly has the most detail.
    conflicts_ : ndarray of shape (n_conflicts, 2)
        The pairs of groups that contradict each other.
    canonical_arguments_, canonical_predicates_ : dict of str to str
        For each string in ``X``, the commonest that is read alike or was merged with
        it. A predicate keeps its direction and polarity, so it can be replaced.
    featurizer_ : estimator
        The fitted clone.
    n_features_in_, feature_names_in_ : int and ndarray of str
        The number of columns of ``X`` in ``fit``, and their names if they had any.

    See Also
    --------
    PhrasePairClassifier : Compares given pairs, and explains its answers.

    Examples
    --------
    >>> from sktensorcomp import PhraseDeduplicator
    >>> rows = [
    ...     ("Google", "bought", "YouTube"),
    ...     ("Google", "bought", "Android"),
    ...     ("YouTube", "was acquired by", "Google Inc."),
    ...     ("Google", "never bought", "Android"),
    ... ]
    >>> model = PhraseDeduplicator().fit(rows)
    >>> model.labels_, model.conflicts_
    (array([1, 0, 1, 2]), array([[0, 2]]))
    >>> model.canonical_arguments_["Google Inc."]
    'Google'
    >>> model.predict([("Google", "purchased", "YouTube"), ("Sony", "sued", "LG")])
    array([ 1, -1])
    """

    def __init__(
        self,
        threshold: float = 0.65,
        *,
        featurizer: Any = None,
        n_neighbors: int = 10,
        verbose: bool = False,
    ) -> None:
        self.threshold = threshold
        self.featurizer = featurizer
        self.n_neighbors = n_neighbors
        self.verbose = verbose

    def fit(
        self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Find the groups, their conflicts and the canonical spellings.

        Parameters
        ----------
        X : phrases
            Tuples, a string array or a frame of subject, verb and object.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_phrases,), default=None
            How often each row counts, times any count in ``X``. That chooses the
            representatives and spellings, and changes no group.

        Returns
        -------
        self
        """
        check_number(self.threshold, "threshold", above=0)
        check_scalar(self.threshold, "threshold", Real, max_val=1)
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        phrases = as_phrases(X)
        weights = phrases.weighted(sample_weight).counts
        # The strings' codes are sorted, so nothing below depends on the rows' order.
        codes = np.column_stack([phrases.codes[slot] for slot in SLOTS])
        _, first, distinct = np.unique(codes, True, True, axis=0)
        self._fit_featurizer(phrases)
        rows = self._rows(phrases)[first]

        digests, sketches = self._describe(rows, report=True)
        kept, facts = _first_of_each(digests)
        index = Neighbors(sketches := sketches[kept])
        pairs = index.search(sketches, self.n_neighbors + 1, self.verbose)
        known, pairs = rows[kept], distinct_pairs(pairs)
        scores = self._score(known, pairs)
        groups = self._cliques(known, pairs, scores.same)

        totals = np.bincount(distinct.ravel(), weights)
        best = best_of_each(groups[facts], totals, np.vectorize(len)(rows).sum(axis=1))
        self.labels_ = groups[facts][distinct.ravel()]
        self.representatives_ = first[best]
        self.conflicts_ = distinct_pairs(groups[pairs[scores.contradicts > _CONFLICT]])
        merged = np.equal(*groups[pairs].T)
        self._name(phrases, weights, first[kept[pairs[merged]]], scores.crossed[merged])
        self._facts, self._groups = known, groups  # each way to read a fact
        self._index = digests[kept], index
        self._note_columns(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the fitted group whose fact each new row states, or -1.

        Parameters
        ----------
        X : phrases
            They are compared with the fitted rows, and not with each other.

        Returns
        -------
        ndarray of shape (n_phrases,)
            A row must be read as a fitted one is, or else match all the rows of exactly
            one group.
        """
        labels, pairs, same, _ = self._match(X)
        rows, groups = pairs[same >= self.threshold].T
        is_sure = (np.bincount(rows)[rows] == 1) & (labels[rows] < 0)
        labels[rows[is_sure]] = groups[is_sure]
        return labels

    def find_conflicts(self, X: Any) -> np.ndarray:
        """Find the fitted groups that new rows contradict.

        Parameters
        ----------
        X : phrases
            They are compared with the fitted rows, and not with each other.

        Returns
        -------
        ndarray of shape (n_conflicts, 2)
            A position in ``X``, and a group.

        Examples
        --------
        >>> from sktensorcomp import PhraseDeduplicator
        >>> model = PhraseDeduplicator().fit([("Curie", "was born in", "1867")])
        >>> new = [("Curie", "was born in", "Warsaw"), ("Curie", "born in", "1876")]
        >>> model.find_conflicts(new)
        array([[1, 0]])
        """
        _, pairs, _, contradicts = self._match(X)
        return pairs[contradicts > _CONFLICT]

    def _match(self, X: Any) -> tuple[np.ndarray, ...]:
        """Return the groups of rows that are read as fitted ones, or -1.

        Then come pairs of a row and a near group, with the lowest probability of
        ``same`` among its members, and the highest of ``contradicts``.
        """
        check_fitted(self, "labels_")
        rows, (known, index) = self._rows(as_phrases(X, self)), self._index
        digests, sketches = self._describe(rows, report=True)
        order = np.argsort(known)
        facts = order.take(np.searchsorted(known, digests, sorter=order), mode="clip")
        labels = np.where(known[facts] == digests, self._groups[facts], -1)
        pairs = index.search(sketches, self.n_neighbors, self.verbose)
        pairs = np.unique(np.c_[pairs[:, 0], self._groups[pairs[:, 1]]], axis=0)
        cells = self._groups, np.arange(len(known))
        members = sparse.csr_array((np.ones(len(known), bool), cells))
        pair, member = members[pairs[:, 1]].nonzero()
        both = np.vstack([rows, self._facts[member]])
        ends = np.c_[pairs[pair, 0], len(rows) + np.arange(len(pair))]
        scores, starts = self._score(both, ends), np.unique(pair, return_index=True)[1]
        same = np.minimum.reduceat(scores.same, starts)
        return labels, pairs, same, np.maximum.reduceat(scores.contradicts, starts)

    @cached_property
    def _index(self) -> tuple[np.ndarray, Neighbors]:
        digests, sketches = self._describe(self._facts)
        return digests, Neighbors(sketches)

    def _describe(
        self, rows: np.ndarray, report: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's digest and sketch."""
        digests, sketches = [], []
        with one_warning(), progress("Reading", len(rows), self.verbose) as advance:
            for some in chunks(len(rows)):
                statements = self._read(rows[some], report)
                digests.append(statements.digests())
                sketches.append(statements.sketches())
                advance(len(some))
        return np.concatenate(digests), np.concatenate(sketches)

    def _score(
        self, rows: np.ndarray, pairs: np.ndarray, quiet: bool = False
    ) -> _Scores:
        scores = _Scores._make(
            np.zeros(len(pairs), t) for t in (float, float, float, bool)
        )
        with progress("Comparing", len(pairs), self.verbose and not quiet) as advance:
            for some in local_chunks(pairs, _PAIRS_PER_CHUNK):
                used, ends = np.unique(pairs[some], return_inverse=True)
                found = self._read(rows[used]).compare(*ends.reshape(-1, 2).T)
                contradicts, _, _, same, unrelated = found.phrases.T
                own = contradicts, same, contradicts + unrelated, found.crossed
                for column, values in zip(scores, own, strict=True):
                    column[some] = values
                advance(len(some))
        return scores

    def _cliques(self, rows: np.ndarray, pairs: np.ndarray, same: Any) -> np.ndarray:
        def score(others: np.ndarray) -> Any:
            return self._score(rows, others, quiet=True)[1:3]

        return cliques(len(rows), pairs, same, score, self.threshold)

    def _name(
        self, P: Phrases, weights: np.ndarray, merged: np.ndarray, crossed: np.ndarray
    ) -> None:
        """Choose the canonical spellings, given the pairs of rows that were merged."""
        s, v, o = (P.codes[slot][merged] for slot in SLOTS)
        s[crossed, 1], o[crossed, 1] = o[crossed, 1], s[crossed, 1]
        # Each string stands in a phrase of its own, and those are grouped as rows are.
        nouns = [(text, "be", ABSENT) for text in P.arguments.written]
        verbs = [("the one", text, "the other") for text in P.predicates.written]
        found = []
        for slots, phrases, pairs in (
            (ARGUMENTS, nouns, np.vstack([s, o])),
            (["verb"], verbs, v),
        ):
            rows = np.array(phrases, object).reshape(-1, len(SLOTS))
            strings = rows[:, SLOTS.index(slots[0])]
            digests = [np.empty(0, "S16")]
            with progress("Spelling", len(rows), self.verbose) as advance:
                for some in chunks(len(rows)):
                    digests.append(self._read(rows[some]).digests())
                    advance(len(some))
            kept, forms = _first_of_each(np.concatenate(digests))
            pairs = distinct_pairs(forms[pairs[(pairs >= 0).all(axis=1)]])
            same = self._score(rows[kept], pairs, quiet=True).same
            labels = self._cliques(rows[kept], pairs, same)[forms]
            totals: Any = sum(
                np.bincount(P.codes[s] + 1, weights, len(rows) + 1) for s in slots
            )
            best = best_of_each(labels, totals[1:], np.array(list(map(len, strings))))
            found.append(dict(zip(strings, strings[best[labels]], strict=True)))
        self.canonical_arguments_, self.canonical_predicates_ = found

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        state.pop("_index", None)  # built again on demand
        return state


def _first_of_each(digests: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return where each digest first occurs, in order, and each row's among those."""
    _, first, inverse = np.unique(digests, return_index=True, return_inverse=True)
    return np.unique(first[inverse], return_inverse=True)
