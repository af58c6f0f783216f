"""Any scikit-learn transformer as a word step."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    process_routing,
)

from .._utils import (
    check_fits_in_memory,
    check_weights,
    nested_estimators,
    output_arrays,
)
from ..base import BaseWordStep
from ..core import NO_PHRASES, Phrases, WordTable, encoded, noun_totals
from ._distiller import WordDistiller


class OnWords(BaseWordStep):
    """Apply a matrix transformer to the words of phrases.

    Given phrases, the transformer is fitted on the table's nouns and applied to its
    verbs too; sparse rows are made dense if its tags ask for that. Given a matrix,
    it simply transforms the matrix.

    Arguments of ``fit``, such as ``sample_weight``, go to the transformer. With
    metadata routing, it gets only those that its ``set_fit_request`` names, so a
    classifier's weights do not change the words. Weights for phrases become weights for
    nouns: each gets the mean over its phrases, or else over all. Weights that match the
    table's nouns in number, and not the phrases, are the nouns' own.

    A pipeline may end in a :class:`WordDistiller`, which then gets the transformed
    words. A matrix has no words, and passes only the steps before it.

    Parameters
    ----------
    transformer : estimator
        Any transformer, or a pipeline of them.

    Attributes
    ----------
    transformer_ : estimator
        The fitted clone.
    table_ : WordTable
        The transformed words, if fitted on phrases.
    n_features_in_ : int
        The number of columns in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they had any.

    See Also
    --------
    sktensorcomp.base.BaseWordStep : The base of a word step of your own.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import Normalizer
    >>> from sktensorcomp import OnWords, WordLookup, WordTable
    >>> table = WordTable.from_vectors({"cat": [3, 4], "chase": [0, 2], "rat": [5, 0]})
    >>> model = make_pipeline(WordLookup(table), OnWords(Normalizer()))
    >>> model.fit_transform([("cat", "chase", "rat")]).vectors("subject")
    array([[0.6, 0.8]], dtype=float32)
    """

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer

    def fit_rows(self, X: Any, y: Any = None, **params: Any) -> None:
        self.fit_transform_rows(X, y, **params)

    def fit_transform_rows(self, X: Any, y: Any = None, **params: Any) -> Any:
        if not hasattr(self.transformer, "transform"):
            raise TypeError(
                "Words need a transformer with fit and transform, such as "
                f"TruncatedSVD(100); got {self.transformer!r}."
            )
        transformer = self._clone()
        output_arrays(transformer)
        rows = self._prepare(X)
        if _routing():
            params = process_routing(self, "fit", **params).transformer[self._fitter()]
        with config_context(transform_output="default"):
            if hasattr(transformer, "fit_transform"):
                result = transformer.fit_transform(rows, y, **params)
            else:
                result = transformer.fit(rows, y, **params).transform(rows)
        self.transformer_ = transformer
        return result

    def transform_rows(self, X: Any) -> Any:
        with config_context(transform_output="default"):
            return self.transformer_.transform(self._prepare(X))

    def get_metadata_routing(self) -> MetadataRouter:
        """Return the routing of ``fit``'s arguments to the transformer."""
        mapping = MethodMapping()
        for caller in ("fit", "fit_transform"):
            mapping.add(caller=caller, callee=self._fitter())
        return MetadataRouter(owner=type(self).__name__).add(
            transformer=self._clone(), method_mapping=mapping
        )

    def _fit_table(self, table: WordTable, language: Any, **params: Any) -> None:
        super()._fit_table(table, language, **params)
        if (distiller := self._parts()[1]) is not None:
            words = replace(NO_PHRASES, table=self.table_, language=language)
            self.table_ = clone(distiller).fit(words).table_

    def _parts(self) -> tuple[Any, WordDistiller | None]:
        """Split the transformer of matrices from a distiller that ends it."""
        first, last = self.transformer, None
        if isinstance(first, WordDistiller):
            first, last = FunctionTransformer(), first
        elif isinstance(first, Pipeline) and isinstance(first[-1], WordDistiller):
            first, last = (
                first[:-1] if len(first) > 1 else FunctionTransformer(),
                first[-1],
            )
        if any(isinstance(part, WordDistiller) for part in nested_estimators(first)):
            raise ValueError("A WordDistiller needs words. Make it the last word step.")
        return first, last

    def _clone(self) -> Any:
        """Clone the transformer, and decline metadata that the user did not request.

        It is meant for other steps, but scikit-learn 1.10 requests weights by itself.
        """
        transformer = clone(self._parts()[0])
        for part in nested_estimators(transformer) if _routing() else ():
            if not hasattr(part, "set_fit_request"):
                continue
            # The part's own requests, also if it is a router, as StandardScaler is.
            requests = BaseEstimator.get_metadata_routing(part).fit.requests
            if unset := [name for name, asked in requests.items() if asked is None]:
                part.set_fit_request(**dict.fromkeys(unset, False))
        return transformer

    def _fitter(self) -> str:
        return "fit_transform" if hasattr(self.transformer, "fit_transform") else "fit"

    def _noun_params(
        self, phrases: Phrases, table: WordTable, params: dict[str, Any]
    ) -> dict[str, Any]:
        return {
            name: _noun_weights(phrases, table, value)
            if name.endswith("sample_weight")
            else value
            for name, value in params.items()
            if value is not None
        }

    def _prepare(self, X: Any) -> Any:
        if not sparse.issparse(X) or _takes_sparse(self._parts()[0]):
            return X
        check_fits_in_memory(
            X.shape,
            X.dtype,
            f"A dense copy of the words for {type(self.transformer).__name__}",
            "Reduce the columns first, with KLNMF or OnWords(TruncatedSVD(100)).",
        )
        return X.toarray()

    def _feature_names(self, input_features: ArrayLike | None) -> np.ndarray:
        return self.transformer_.get_feature_names_out(input_features)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.transformer, "__sklearn_tags__"):
            inner = get_tags(self._parts()[0])
            tags.input_tags.allow_nan = inner.input_tags.allow_nan
            tags.input_tags.positive_only = inner.input_tags.positive_only
            tags.transformer_tags = inner.transformer_tags or tags.transformer_tags
        tags.input_tags.sparse = True
        return tags


def _routing() -> bool:
    return get_config()["enable_metadata_routing"]


def _noun_weights(phrases: Phrases, table: WordTable, weights: Any) -> np.ndarray:
    if np.size(weights) == len(table.nouns) != len(phrases):
        return weights
    phrases = encoded(phrases, table.nouns, phrases.verbs)
    weighted = phrases.counts * check_weights(weights, len(phrases))
    sums, totals = noun_totals(replace(phrases, counts=weighted)), noun_totals(phrases)
    overall = np.full(len(sums), weighted.sum() / phrases.counts.sum())
    return np.divide(sums, totals, out=overall, where=totals > 0)


def _takes_sparse(transformer: Any) -> bool:
    while hasattr(transformer, "steps"):  # only a pipeline's first step sees the input
        transformer = transformer.steps[0][1]
    if not hasattr(transformer, "__sklearn_tags__"):
        return True
    return get_tags(transformer).input_tags.sparse
