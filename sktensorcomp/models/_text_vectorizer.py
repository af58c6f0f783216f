"""Features for whole texts, pooled from those of their phrases."""

import warnings
from contextlib import suppress
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from .._utils import DefaultSteps, check_fits_in_memory, check_option, dense_floats
from ..core import ABSENT, SLOTS
from ..reading import TakesPhrases, one_warning
from ..text import (
    is_document,
    iterate,
    phrases_of_texts,
    read_clauses,
    text_tasks,
    triple_goal,
    triples_frame,
)
from ._vectorizer import SVOVectorizer

_POOLINGS: dict[str, np.ufunc] = {"mean": np.add, "sum": np.add, "max": np.maximum}
_VALUES_PER_CHUNK = 2**25
_OPENING_CHARACTERS = 1000
_TRY_PHRASES = (
    " None of the texts has one, so every row is zeros. Check that nlp is a pipeline "
    "for their language, or set units='phrases'."
)


class TextVectorizer(TakesPhrases, TransformerMixin, DefaultSteps):
    """Turn each text into one row, by pooling the features of its phrases.

    A sentence over one of the limits on input is left out, with a warning.

    Parameters
    ----------
    featurizer : transformer, default=None
        Maps (subject, verb, object) phrases to features. None is
        :meth:`SVOVectorizer.pretrained`, whose parameters can be set as
        ``featurizer__<name>``. A clone is fitted on the training texts' phrases,
        without labels. To keep one that is already fitted, wrap it in
        ``FrozenEstimator``, or call ``transform`` without ``fit``.
    units : {"phrases", "triples"}, default="phrases"
        "phrases" are those of :func:`extract_phrases`, and any sentence that has none,
        so only a text with no word gives zeros. "triples" are the single words of
        :func:`extract_triples`, which most sentences lack.
    nlp : str or spacy.Language, default="en_core_web_sm"
        The spaCy pipeline, or its name, that parses strings. Documents that are
        already parsed do not need it.
    pooling : {"mean", "sum", "max"}, default="mean"
        How the features of a text's phrases are combined.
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
    extract_phrases : The phrases themselves.

    Examples
    --------
    This needs the ``spacy`` extra and its pipeline ``en_core_web_sm``.

    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import TextVectorizer
    >>> model = make_pipeline(TextVectorizer(), LogisticRegression())
    >>> texts = ["The athlete ran a race.", "The user ran a command."]
    >>> model = model.fit(texts, ["sport", "computing"])  # doctest: +SKIP
    >>> model.predict(["A swimmer won the final."]).tolist()  # doctest: +SKIP
    ['sport']
    """

    _step_names = ("featurizer",)

    def __init__(
        self,
        featurizer: Any = None,
        *,
        units: str = "phrases",
        nlp: Any = "en_core_web_sm",
        pooling: str = "mean",
        n_jobs: int | None = None,
    ) -> None:
        self.featurizer = featurizer
        self.units = units
        self.nlp = nlp
        self.pooling = pooling
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the featurizer on the phrases of the texts.

        Parameters
        ----------
        X : iterable of str or spacy.tokens.Doc
            The texts, such as a list, a Series or a frame of one column.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        return self._fit(self._extract(X, is_training=True)[0])

    def transform(self, X: Any) -> np.ndarray:
        """Pool the features of each text's phrases.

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
        triples, owners, n_texts = self._extract(X, is_training=True)
        self._fit(triples)
        return self._pool(triples, owners, n_texts)

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> np.ndarray:
        """Return the featurizer's feature names; ``input_features`` is ignored."""
        check_is_fitted(self)
        return self._fitted_featurizer().get_feature_names_out()

    def __sklearn_is_fitted__(self) -> bool:
        if hasattr(self, "featurizer_") or self.featurizer is None:
            return hasattr(self, "featurizer_")
        try:
            check_is_fitted(self.featurizer)
        except NotFittedError:
            return False
        return True

    def _fitted_featurizer(self) -> Any:
        return getattr(self, "featurizer_", self.featurizer)

    def _step(self, name: str) -> Any:
        return SVOVectorizer() if self.featurizer is None else self.featurizer

    def _extract(
        self, X: Any, is_training: bool = False
    ) -> tuple[pl.DataFrame, np.ndarray, int]:
        """Return the triples, the text that each is from, and the number of texts."""
        check_option(self.pooling, "pooling", _POOLINGS)
        check_option(self.units, "units", ("phrases", "triples"))
        texts = _texts_in(X)
        if self.units == "phrases":
            phrases = phrases_of_texts(texts, self.nlp, self.n_jobs)
            phrases = _with_every_text(phrases, texts)
            return phrases.select(SLOTS), phrases["text"].to_numpy(), len(texts)
        batches = read_clauses(
            text_tasks(texts, self.nlp),
            len(texts),
            proper_nouns=True,
            goal=triple_goal(True, is_training, _TRY_PHRASES),
            on_error="skip",
            n_jobs=self.n_jobs,
            verbose=False,
        )
        triples = triples_frame(batches)
        return triples.drop("position"), triples["position"].to_numpy(), len(texts)

    def _fit(self, triples: pl.DataFrame) -> Self:
        if triples.is_empty():
            raise ValueError(
                "None of the texts has a word that could be read, so every row would "
                "be zeros. Check that X is the column of texts."
            )
        self.featurizer_ = clone(self._step("featurizer")).fit(triples, None)
        self._zeros = self._zero_row(triples)
        return self

    def _zero_row(self, triples: pl.DataFrame) -> np.ndarray:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            if len(triples):
                return np.zeros_like(self._featurize(triples[:1])[0])
            with suppress(ValueError):  # it may refuse words that it does not know
                return self._zero_row(pl.DataFrame({slot: slot for slot in SLOTS}))
        return np.zeros(len(self.get_feature_names_out()), np.float32)

    def _featurize(self, triples: pl.DataFrame) -> np.ndarray:
        return dense_floats(self._fitted_featurizer().transform(triples))

    def _pool(
        self, triples: pl.DataFrame, owners: np.ndarray, n_texts: int
    ) -> np.ndarray:
        zeros = self._zeros if hasattr(self, "_zeros") else self._zero_row(triples)
        shape, dtype = (n_texts, len(zeros)), zeros.dtype
        check_fits_in_memory(shape, dtype, "The features", "Pass fewer texts at once.")
        pooled, combine = np.zeros(shape, dtype), _POOLINGS[self.pooling]
        if self.pooling == "max":
            pooled[owners] = -np.inf
        step = max(_VALUES_PER_CHUNK // shape[1], 1)
        with one_warning():
            for i in range(0, len(triples), step):
                features = self._featurize(triples[i : i + step])
                rows, firsts = np.unique(owners[i : i + step], return_index=True)
                pooled[rows] = combine(pooled[rows], combine.reduceat(features, firsts))
        if self.pooling == "mean":
            pooled /= np.bincount(owners, minlength=n_texts).clip(1)[:, None]
        return pooled


def _texts_in(X: Any) -> list[Any]:
    """List the texts of a list, a series, or any table of one column."""
    if isinstance(X, str) or is_document(X):
        raise ValueError("Expected several texts but got one. Put it in a list.")
    if getattr(X, "shape", ())[1:] == (1,):
        if nw.dependencies.is_into_dataframe(X):
            return nw.from_native(X, eager_only=True)[:, 0].to_list()
        X = np.asarray(X)[:, 0]
    rows = list(iterate(X))
    is_table = all(isinstance(row, list | tuple) and len(row) == 1 for row in rows)
    return [text for (text,) in rows] if is_table else rows


def _with_every_text(phrases: pl.DataFrame, texts: list[Any]) -> pl.DataFrame:
    """Add the opening words of each text whose sentences were all left out."""
    rows = []
    for position in set(range(len(texts))).difference(phrases["text"]):
        text = str(texts[position]).encode(errors="replace").decode()
        start = next((i for i, each in enumerate(text) if each.isalnum()), None)
        if start is not None:
            opening = text[start : start + _OPENING_CHARACTERS]
            rows.append((position, 0, opening, "be", str(ABSENT)))
    others = pl.DataFrame(rows, phrases.schema, orient="row")
    return pl.concat([phrases, others]).sort("text", maintain_order=True)
