"""Similarity between pairs of phrases."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import Tags, column_or_1d, get_tags
from sklearn.utils.validation import check_is_fitted

from .._utils import (
    batches,
    check_judgements,
    check_option,
    check_weights,
    dense_floats,
    spearman,
    unit_rows,
)
from ..base import BaseComposition, BaseWordStep
from ..core import ARGUMENTS, Phrases
from ..reading import TakesPhrases, WordLookup, as_phrase_pairs
from ._vectorizer import SVOVectorizer
from ._view import (
    adapts,
    fitted_steps,
    known_words,
    plausibility_of,
    starts_with_words,
    unwrapped,
    view_of,
)


class PhraseSimilarity(TakesPhrases, RegressorMixin, BaseEstimator):
    """Predict how similar two phrases are, and score that against people's ratings.

    ``X`` is pairs of phrases, n x 6; a frame's columns are ``subject1``, ``verb1``,
    ``object1``, ``subject2``, ``verb2``, ``object2``. Pairs are compared in batches,
    so memory stays bounded however many there are.

    Parameters
    ----------
    featurizer : transformer
        Turns phrases into features, such as ``SVOVectorizer()``. It is cloned and
        fitted; wrap a pipeline that is already fitted in ``FrozenEstimator``.
    contextualize_landmark : bool, default=True
        If False, the second phrase is its bare verb, with both arguments ``ABSENT``:
        the non-contextualized task of Van de Cruys et al. 2013.
    metric : {"cosine", "inner"}, default="cosine"
        They differ only if the featurizer does not normalise, as with
        ``SVOComposer(normalize=False)``.

    Attributes
    ----------
    featurizer_ : transformer
        The fitted clone.
    n_features_in_, feature_names_in_ : int and ndarray of str
        The number of columns in ``fit``, and their names if they had any.

    See Also
    --------
    sktensorcomp.evaluation.evaluate_similarity : The score, with intervals.
    explain_similarity : The factor pairs behind one similarity.

    References
    ----------
    The non-contextualized task: Tim Van de Cruys, Thierry Poibeau and Anna Korhonen,
    2013. *A Tensor-based Factorization Model of Semantic Compositionality.* NAACL-HLT.

    Examples
    --------
    >>> from sktensorcomp import PhraseSimilarity, SVOVectorizer
    >>> pairs = [
    ...     ("child", "draw", "picture", "child", "paint", "picture"),
    ...     ("child", "draw", "picture", "child", "attract", "picture"),
    ...     ("show", "draw", "crowd", "show", "attract", "crowd"),
    ... ]
    >>> model = PhraseSimilarity(SVOVectorizer()).fit(pairs)
    >>> model.predict(pairs[:2]).round(1)
    array([0.9, 0.5])
    >>> round(model.score(pairs, [7, 1, 6]), 2)
    1.0
    """

    def __init__(
        self,
        featurizer: Any,
        *,
        contextualize_landmark: bool = True,
        metric: str = "cosine",
    ) -> None:
        self.featurizer = featurizer
        self.contextualize_landmark = contextualize_landmark
        self.metric = metric

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Fit the featurizer. It never sees the ratings.

        Parameters
        ----------
        X : pairs of phrases, of shape (n_pairs, 6)
            Used only by a featurizer that learns from its input, with a warning.
        y : array-like of shape (n_pairs,), default=None
            Ignored.

        Returns
        -------
        self
        """
        check_option(self.metric, "metric", ("cosine", "inner"))
        check_option(
            self.contextualize_landmark, "contextualize_landmark", (True, False)
        )
        if not hasattr(self.featurizer, "transform"):
            raise TypeError(
                "featurizer must be a transformer of phrases, such as SVOVectorizer(); "
                f"got {self.featurizer!r}."
            )
        phrases = as_phrase_pairs(X)
        if _learns_from_input(self.featurizer):
            warnings.warn(
                "This featurizer learns from its input, so it is being trained on the "
                "pairs themselves. Use an SVOVectorizer without adapt, or fit the "
                "featurizer first and wrap it in FrozenEstimator.",
                UserWarning,
                stacklevel=2,
            )
        self.featurizer_ = clone(self.featurizer)
        self.featurizer_.fit(_strings(phrases, self.featurizer_), None)
        self._note_columns(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return each pair's similarity.

        Parameters
        ----------
        X : pairs of phrases, of shape (n_pairs, 6)
            The pairs.

        Returns
        -------
        ndarray of shape (n_pairs,)
        """
        phrases = self._check_pairs(X)
        n = len(phrases) // 2
        featurize, width = self._featurizer_of_rows(phrases)
        # Ratings repeat their pair once for each judge.
        pairs = np.vstack([codes.reshape(2, n) for codes in phrases.codes.values()]).T
        _, first, inverse = np.unique(
            pairs, axis=0, return_index=True, return_inverse=True
        )
        similarities = np.empty(len(first))
        for batch in batches(len(first), 2 * width):
            features = featurize(np.concatenate([first[batch], first[batch] + n]))
            similarities[batch] = np.vecdot(*np.split(features, 2))
        return similarities[inverse.ravel()]

    def score(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return Spearman's rho between the similarities and the ratings.

        Parameters
        ----------
        X : pairs of phrases, of shape (n_pairs, 6)
            The pairs. None is dropped, even if its words are unknown.
        y : array-like of shape (n_pairs,)
            The ratings.
        sample_weight : array-like of shape (n_pairs,), default=None
            How many times each row counts.

        Returns
        -------
        float
            Zero if the model finds every pair equally similar.
        """
        similarities = self.predict(X)
        ratings = check_judgements(column_or_1d(y), len(similarities))
        if np.ptp(similarities) == 0:  # NaN would spoil a search's mean over folds
            return 0.0
        if sample_weight is not None:
            sample_weight = check_weights(sample_weight, len(ratings))
        return spearman(similarities, ratings, sample_weight)

    def score_samples(self, X: Any) -> np.ndarray:
        """Return the featurizer's plausibility of each single phrase.

        Parameters
        ----------
        X : phrases, of shape (n_phrases, 3)
            As for :meth:`SVOVectorizer.score_samples`.

        Returns
        -------
        ndarray of shape (n_phrases,)
        """
        check_is_fitted(self)
        return plausibility_of(self.featurizer_, X)

    def known(self, X: Any) -> np.ndarray:
        """Return which words need no back-off.

        Parameters
        ----------
        X : pairs of phrases, of shape (n_pairs, 6)
            The pairs.

        Returns
        -------
        ndarray of shape (n_pairs, 6) and type bool
            All true for a featurizer that has no word table.
        """
        known = known_words(self._check_pairs(X), self.featurizer_)
        return np.hstack(np.split(known, 2))

    def _check_pairs(self, X: Any) -> Phrases:
        check_is_fitted(self)
        phrases = as_phrase_pairs(X, self)
        if self.contextualize_landmark:
            return phrases
        return phrases.without(ARGUMENTS, slice(len(phrases) // 2, None))

    def _featurizer_of_rows(
        self, phrases: Phrases
    ) -> tuple[Callable[[np.ndarray], np.ndarray], int]:
        """Return a function from row numbers to dense features, and their width."""
        unit = self.metric == "cosine"
        model = self.featurizer_
        view = view_of(model) if starts_with_words(model) else None
        if view and view.composition is not None and not view.later_steps:
            phrases = view.report(view.read(phrases))  # so unknown words warn only once
        else:
            view = None

        def featurize(rows: np.ndarray) -> np.ndarray:
            if view:
                return view.compose(phrases[rows], unit=unit)
            features = model.transform(_strings(phrases[rows], model))
            features = dense_floats(features).astype(np.float64, copy=False)
            return unit_rows(features) if unit else features

        return featurize, featurize(np.array([0])).shape[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags


def as_similarity(model: Any) -> PhraseSimilarity:
    """Return the fitted PhraseSimilarity in or around a fitted model."""
    model = unwrapped(model)
    if isinstance(model, PhraseSimilarity):
        return model
    if not hasattr(model, "transform") or hasattr(model, "classes_"):
        raise TypeError(
            "Expected a fitted PhraseSimilarity, a fitted featurizer, or a search "
            f"over one, fitted with refit=True; got {type(model).__name__}."
        )
    similarity = PhraseSimilarity(model)
    similarity.featurizer_ = model  # as it is: fitting would clone it
    return similarity


def _strings(phrases: Phrases, featurizer: Any) -> np.ndarray:
    """Give our own featurizers the strings as written, and others in lower case."""
    return phrases.written_rows() if _reads_strings(featurizer) else phrases.rows()


def _reads_strings(featurizer: Any) -> bool:
    steps = fitted_steps(featurizer)
    if steps and isinstance(steps[0], FeatureUnion):
        return all(_reads_strings(branch) for _, branch in steps[0].transformer_list)
    return any(isinstance(step, TakesPhrases | BaseWordStep) for step in steps[:1])


def _learns_from_input(model: Any, has_table: bool = False) -> bool:
    if isinstance(model, FeatureUnion):
        return any(_learns_from_input(m, has_table) for _, m in model.transformer_list)
    if isinstance(model, Pipeline):
        has_table = has_table or isinstance(model.steps[0][1], WordLookup)
        return any(_learns_from_input(step, has_table) for _, step in model.steps)
    if isinstance(model, BaseWordStep):
        return not has_table
    if adapts(model):
        return True
    fixed = (FrozenEstimator, SVOVectorizer, WordLookup, BaseComposition, str)
    if model is None or isinstance(model, fixed):
        return False
    return not hasattr(model, "__sklearn_tags__") or get_tags(model).requires_fit
