"""Features for whole texts, pooled from those of their triples."""

import warnings
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from .._utils import check_fits_in_memory, check_option, dense_floats
from ..base import TakesPhrases
from ..text import is_document, iterate, read_clauses, text_tasks, triples_frame
from ._nested_params import DefaultSteps
from ._vectorizer import SVOVectorizer

_POOLINGS: dict[str, np.ufunc] = {"mean": np.add, "sum": np.add, "max": np.maximum}
_VALUES_PER_CHUNK = 2**25


class TextVectorizer(TakesPhrases, TransformerMixin, DefaultSteps):
    """Turn each text into one row, by pooling the features of its triples.

    The triples are those of :func:`extract_triples` with ``proper_nouns=True``. A
    text that has none gives a row of zeros. A sentence over one of the limits on
    input is left out, with a warning.

    Parameters
    ----------
    featurizer : transformer, default=None
        Maps (subject, verb, object) phrases to features. None is
        ``SVOVectorizer()``, whose parameters can be set as ``featurizer__<name>``.
        A clone is fitted on the triples of the training texts, without labels.
    nlp : str or spacy.Language, default="en_core_web_sm"
        The spaCy pipeline, or its name, that parses strings. Documents that are
        already parsed do not need it.
    pooling : {"mean", "sum", "max"}, default="mean"
        How the features of a text's triples are combined.
    n_jobs : int, default=None
        Number of joblib workers that parse. None means 1 outside
        :func:`joblib.parallel_config`.

    Attributes
    ----------
    featurizer_ : transformer
        The fitted featurizer.

    See Also
    --------
    SVOVectorizer : Features for phrases that are already triples.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import TextVectorizer
    >>> model = make_pipeline(TextVectorizer(pooling="max"), LogisticRegression())
    >>> texts = ["The athlete ran a race.", "The user ran a command."]
    >>> model.fit(texts, ["sport", "computing"]).predict(texts)  # doctest: +SKIP
    array(['sport', 'computing'], dtype='<U9')
    """

    _step_names = ("featurizer",)

    def __init__(
        self,
        featurizer: Any = None,
        *,
        nlp: Any = "en_core_web_sm",
        pooling: str = "mean",
        n_jobs: int | None = None,
    ) -> None:
        self.featurizer = featurizer
        self.nlp = nlp
        self.pooling = pooling
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the featurizer on the triples of the texts.

        Parameters
        ----------
        X : iterable of str or spacy.tokens.Doc
            The texts, such as a list or a pandas or polars Series.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        return self._fit(self._extract(X)[0])

    def transform(self, X: Any) -> np.ndarray:
        """Pool the features of each text's triples.

        Parameters
        ----------
        X : iterable of str or spacy.tokens.Doc
            The texts.

        Returns
        -------
        ndarray of shape (n_texts, n_features)
        """
        check_is_fitted(self)
        return self._pool(*self._extract(X))

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit and transform, parsing the texts only once.

        Parameters
        ----------
        X : iterable of str or spacy.tokens.Doc
            The texts.
        y : None
            Ignored.

        Returns
        -------
        ndarray of shape (n_texts, n_features)
        """
        triples, owners, n_texts = self._extract(X)
        self._fit(triples)
        return self._pool(triples, owners, n_texts)

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> np.ndarray:
        """Return the featurizer's feature names; ``input_features`` is ignored."""
        check_is_fitted(self)
        return self.featurizer_.get_feature_names_out()

    def _defaults(self, name: str) -> list[Any]:
        return [SVOVectorizer()]

    def _extract(self, X: Any) -> tuple[pl.DataFrame, np.ndarray, int]:
        """The triples, the text that each is from, and the number of texts."""
        check_option(self.pooling, "pooling", _POOLINGS)
        if isinstance(X, str) or is_document(X):
            raise ValueError("Expected several texts but got one. Put it in a list.")
        texts = list(iterate(X))
        batches = read_clauses(
            text_tasks(texts, self.nlp),
            len(texts),
            proper_nouns=True,
            on_error="skip",
            n_jobs=self.n_jobs,
            verbose=False,
        )
        triples = triples_frame(batches)
        return triples.drop("position"), triples["position"].to_numpy(), len(texts)

    def _fit(self, triples: pl.DataFrame) -> Self:
        if triples.is_empty():
            raise ValueError(
                "None of the texts has a (subject, verb, object) triple, so every row "
                "would be zeros. Check that nlp is a pipeline for their language."
            )
        self.featurizer_ = clone(self._step("featurizer")).fit(triples)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            self._zeros = np.zeros_like(self._featurize(triples[:1])[0])
        return self

    def _featurize(self, triples: pl.DataFrame) -> np.ndarray:
        return dense_floats(self.featurizer_.transform(triples))

    def _pool(
        self, triples: pl.DataFrame, owners: np.ndarray, n_texts: int
    ) -> np.ndarray:
        shape, dtype = (n_texts, len(self._zeros)), self._zeros.dtype
        check_fits_in_memory(
            shape, dtype, "The features", "Pass fewer texts at a time."
        )
        pooled, combine = np.zeros(shape, dtype), _POOLINGS[self.pooling]
        if self.pooling == "max":
            pooled[owners] = -np.inf
        step = max(_VALUES_PER_CHUNK // shape[1], 1)
        for start in range(0, len(triples), step):
            features = self._featurize(triples[start : start + step])
            rows, firsts = np.unique(owners[start : start + step], return_index=True)
            pooled[rows] = combine(pooled[rows], combine.reduceat(features, firsts))
        if self.pooling == "mean":
            pooled /= np.bincount(owners, minlength=n_texts).clip(1)[:, None]
        return pooled
