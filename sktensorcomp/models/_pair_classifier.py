"""How two phrases relate: by the shipped networks, or by the user's own labels."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.special import logit, softmax
from sklearn.base import ClassifierMixin, TransformerMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from .._utils import DefaultSteps, check_number, check_polars_can_run, check_weights
from ..base import PREDICATE_AXES
from ..core import SLOTS, Phrases
from ..pairs import RELATIONS, Comparison, Networks, Statements, chunks, load_networks
from ..reading import (
    TakesPhrases,
    as_phrase_pairs,
    check_fitted,
    check_lengths,
    one_warning,
)
from ._vectorizer import SVOVectorizer
from ._view import adapts, view_of

_PAIRS_PER_CHUNK = 5_000
_EPS = 1e-3  # a probability's least distance from 0 and 1, in the features
_AXES_WEIGHT = 3.0
_NOT_ADAPTED = (
    "The featurizer adapts to triples, and has seen none. Fit it on them first, or "
    "give pairs as X."
)
_FEATURES = [
    *(f"{part}_{name}" for part in ("phrase", *SLOTS) for name in RELATIONS),
    *("phrase_forward", "phrase_backward", "phrase_crossed", "phrase_cosine"),
    *(f"verb_{name}{n}" for name in ("denied", "hedged", "words") for n in (1, 2)),
    *(f"verb_{name}{i}" for name in ("change", "mean") for i in range(PREDICATE_AXES)),
]


class ComparesPhrases(DefaultSteps):
    """An estimator that reads phrases with a featurizer, and compares their slots."""

    _step_names = ("featurizer",)
    featurizer: Any

    def _step(self, name: str) -> Any:
        return SVOVectorizer() if self.featurizer is None else self.featurizer

    def _fit_featurizer(self, rows: Any) -> None:
        if not hasattr(featurizer := self._step("featurizer"), "transform"):
            raise TypeError(
                "featurizer must be a model of phrases, such as SVOVectorizer(); got "
                f"{featurizer!r:.200}."
            )
        if rows is None and adapts(featurizer):
            check_is_fitted(featurizer, msg=_NOT_ADAPTED)
            featurizer = deepcopy(featurizer)
        else:
            featurizer = clone(featurizer).fit([SLOTS] if rows is None else rows, None)
        view_of(featurizer)  # which refuses one that has no words
        self.featurizer_, self._networks = featurizer, load_networks()

    def _rows(self, phrases: Phrases) -> np.ndarray:
        """Return the strings as written, and refuse any that is too long."""
        check_lengths(phrases, view_of(self.featurizer_).read([SLOTS]).word_table)
        return phrases.written_rows()

    def _read(self, rows: np.ndarray, report: bool = False) -> Statements:
        view = view_of(self.featurizer_)
        phrases = view.read(rows.tolist())
        if report:
            view.report(phrases, SLOTS)
        return Statements(phrases, Networks(self._networks))


class PhrasePairClassifier(
    TakesPhrases, ClassifierMixin, TransformerMixin, ComparesPhrases
):
    """Say whether two phrases are one fact, imply each other, or contradict each other.

    It compares subject, predicate and object, straight and crossed, and joins their
    relations. ``fit()`` only loads a shipped classifier, in which swapping the phrases
    swaps ``entails`` and ``entailed`` and changes nothing else. ``fit(X, y)`` learns
    your own classes, by logistic regression on the features of :meth:`transform`.

    ``X`` is pairs of phrases, n x 6, as for :class:`PhraseSimilarity`.

    Parameters
    ----------
    featurizer : estimator, default=None
        The model that reads the phrases; None is ``SVOVectorizer()``. It is cloned and
        fitted. The shipped classifier knows only the pretrained word vectors. With
        others it goes by spelling, grammar and the model's ``paraphrases``. One with
        ``adapt`` learns from the phrases of ``X``, and adds which strings they use
        alike. With no ``X``, or in a ``FrozenEstimator``, it stays as you fitted it.
    C : float, default=0.3
        With labels, the inverse strength of the L2 penalty.
    class_weight : dict or "balanced", default=None
        With labels, as in ``LogisticRegression``.

    Attributes
    ----------
    classes_ : ndarray
        Your labels; or ``contradicts``, ``entailed``, ``entails``, ``same`` and
        ``unrelated``. ``entails`` means that the second phrase follows from the first,
        but not the first from the second.
    coef_, intercept_ : ndarray or None
        With labels, each class's weights for the features, and its bias.
    featurizer_ : estimator
        The fitted clone.
    n_features_in_, feature_names_in_ : int and ndarray of str
        The number of columns of ``X`` in ``fit``, and their names if they had any.

    See Also
    --------
    PhraseDeduplicator : Groups the rows of a whole table.
    PhraseSimilarity : A cosine for each pair.

    References
    ----------
    Joining the slots' relations: Bill MacCartney and Christopher Manning, 2009. *An
    Extended Model of Natural Logic.* IWCS.

    Examples
    --------
    >>> from sktensorcomp import PhrasePairClassifier
    >>> fact = ("Google", "bought", "YouTube")
    >>> others = [
    ...     ("YouTube", "was acquired by", "Google Inc."),
    ...     ("Google", "didn't buy", "YouTube"),
    ...     ("Google", "bought", "Android"),
    ... ]
    >>> PhrasePairClassifier().fit().predict([fact + each for each in others]).tolist()
    ['same', 'contradicts', 'unrelated']
    """

    coef_: Any
    intercept_: Any

    def __init__(
        self, featurizer: Any = None, *, C: float = 0.3, class_weight: Any = None
    ) -> None:
        self.featurizer = featurizer
        self.C = C
        self.class_weight = class_weight

    def fit(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Load the shipped classifier; or, given labels, learn them.

        Parameters
        ----------
        X : pairs of phrases, of shape (n_pairs, 6), default=None
            Needed only with ``y``.
        y : array-like of shape (n_pairs,), default=None
            Each pair's class.
        sample_weight : array-like of shape (n_pairs,), default=None
            Each pair's weight, with ``y``.

        Returns
        -------
        self
        """
        check_number(self.C, "C", above=0)
        if X is None and y is not None:
            raise ValueError("y has no pairs. Give X as well, or call fit() alone.")
        phrases = as_phrase_pairs([SLOTS * 2] if X is None else X)
        if y is not None:
            check_classification_targets(y := column_or_1d(y, warn=True))
            if len(y) != (n := len(phrases) // 2):
                raise ValueError(f"X has {n:,} pairs, but y has {len(y):,} labels.")
        self._fit_featurizer(None if X is None else phrases.written_rows())
        classes, coef, intercept = np.array(RELATIONS), None, None
        if y is not None:
            features = np.vstack(self._map_chunks(self._features, phrases))
            # Weights act as C, which scikit-learn 1.10 replaces by its inverse, alpha.
            weights = self.C * check_weights(sample_weight, n)
            learner = LogisticRegression(class_weight=self.class_weight, max_iter=2000)
            classes = learner.fit(features.astype(float), y, weights).classes_
            coef, intercept = (
                np.concatenate([-each, each]) / 2 if len(each) == 1 else each
                for each in (learner.coef_, learner.intercept_)
            )
        self.classes_, self.coef_, self.intercept_ = classes, coef, intercept
        self._note_columns(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return each pair's likeliest class.

        Parameters
        ----------
        X : pairs of phrases, of shape (n_pairs, 6)
            The pairs.

        Returns
        -------
        ndarray of shape (n_pairs,)
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the probabilities of ``classes_``.

        Parameters
        ----------
        X : pairs of phrases, of shape (n_pairs, 6)
            The pairs.

        Returns
        -------
        ndarray of shape (n_pairs, n_classes)
            With no labels, that the second phrase follows from the first is the sum of
            ``entails`` and ``same``.
        """
        return np.vstack(self._map_chunks(self._probabilities, self._check_pairs(X)))

    def transform(self, X: Any) -> np.ndarray:
        """Return features of each pair, for any classifier.

        Parameters
        ----------
        X : pairs of phrases, of shape (n_pairs, 6)
            The pairs.

        Returns
        -------
        ndarray of shape (n_pairs, n_features)
            The log odds of each relation, for the phrases and for each slot; whether
            the roles are crossed; the featurizer's cosine; denials and hedges; and the
            difference and the mean of the predicates' vectors. Labels change none.
        """
        return np.vstack(self._map_chunks(self._features, self._check_pairs(X)))

    def explain(self, X: Any, *, probabilities: bool = False) -> pl.DataFrame:
        """Show each pair's class, and the slot that decided it.

        Parameters
        ----------
        X : pairs of phrases, of shape (n_pairs, 6)
            The pairs.
        probabilities : bool, default=False
            Whether to add what :meth:`predict_proba` gives, as ``p_same`` and so on.

        Returns
        -------
        polars.DataFrame
            A row for each pair. Slots are those of the first phrase, as it is written.

            prediction, probability
                The likeliest class, and how likely it is.
            decided_by : {"subject", "verb", "object"}
                The slot that most has that relation; for ``same``, the least sure.
                With labels, the one whose features add most to the class's score.
            crossed : bool
                Whether the first phrase's subject is matched with the second's object.
            subject, verb, object : str
                Each slot's likeliest relation. A denial or a hedge counts for the verb.

        Examples
        --------
        >>> from sktensorcomp import PhrasePairClassifier
        >>> pair = ("North Korea", "tested", "a bomb", "South Korea", "tests", "bombs")
        >>> PhrasePairClassifier().fit().explain([pair]).drop("probability").row(0)
        ('unrelated', 'subject', False, 'unrelated', 'same', 'same')
        """
        check_polars_can_run()
        frame = pl.concat(self._map_chunks(self._explain, self._check_pairs(X)))
        return frame if probabilities else frame.drop(pl.selectors.starts_with("p_"))

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> np.ndarray:
        """Return the features' names, each of which opens with its slot or "phrase"."""
        check_fitted(self, "classes_")
        return np.array(_FEATURES, dtype=object)

    def _check_pairs(self, X: Any) -> Phrases:
        check_fitted(self, "classes_")
        return as_phrase_pairs(X, self)

    def _map_chunks(self, function: Callable[..., Any], phrases: Phrases) -> list[Any]:
        """Call it on each chunk's first and second phrases, and their comparison."""
        (first, second), results = np.split(self._rows(phrases), 2), []
        with one_warning():
            for rows in chunks(len(first), _PAIRS_PER_CHUNK):
                read = self._read(np.vstack([first[rows], second[rows]]), report=True)
                found = read.compare(*np.split(np.arange(2 * len(rows)), 2))
                results.append(function(read, found))
        return results

    def _probabilities(self, statements: Statements, found: Comparison) -> np.ndarray:
        if self.coef_ is None:
            return found.phrases
        return self._softmax(self._features(statements, found))

    def _softmax(self, features: np.ndarray) -> np.ndarray:
        return softmax(features @ self.coef_.T + self.intercept_, axis=1)

    def _explain(self, statements: Statements, found: Comparison) -> pl.DataFrame:
        features = None if self.coef_ is None else self._features(statements, found)
        probabilities = found.phrases if features is None else self._softmax(features)
        best = probabilities.argmax(axis=1)
        if features is None:
            support = found.slots[np.arange(len(best)), :, best]
            support[self.classes_[best] == "same"] *= -1
        else:
            terms = features * self.coef_[best]
            support = terms @ [[n.startswith(s) for s in SLOTS] for n in _FEATURES]
        columns = {
            "prediction": self.classes_[best].tolist(),
            "probability": probabilities.max(axis=1),
            "decided_by": np.array(SLOTS)[support.argmax(axis=1)],
            "crossed": found.crossed,
        }
        relations = np.array(RELATIONS)[found.slots.argmax(axis=2)]
        columns.update(zip(SLOTS, relations.T, strict=True))
        columns |= {f"p_{c}": probabilities[:, i] for i, c in enumerate(self.classes_)}
        return pl.DataFrame(columns)

    def _features(self, statements: Statements, found: Comparison) -> np.ndarray:
        predicates, verbs = statements.predicates, statements.verbs
        n, (_, entailed, entails, same, _) = len(found.crossed), found.phrases.T
        each = (
            found.phrases,
            found.slots.reshape(n, -1),
            same + entails,
            same + entailed,
        )
        odds = logit(np.column_stack(each).clip(_EPS, 1 - _EPS))
        composed = view_of(self.featurizer_).compose(statements.phrases, unit=True)
        own = (
            statements.is_denied,
            np.array(list(map(bool, predicates.modalities)))[verbs],
            np.log([len(words) for words in predicates.words])[verbs],
        )
        first, second = np.split(_AXES_WEIGHT * predicates.axes[verbs], 2)
        columns = [odds / 4, found.crossed, np.vecdot(*np.split(composed, 2))]
        columns += [column.reshape(2, n).T for column in own]
        columns += second - first, (first + second) / 2
        return np.column_stack(columns).astype(np.float32)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags
