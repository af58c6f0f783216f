"""The base class of the steps that turn the words' rows into other rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .._migrations.pickles import Migrating
from .._utils import (
    cached_fit,
    dense_floats,
    overrides,
)
from ..core import (
    PARTS,
    SLOTS,
    Phrases,
    WordTable,
    role_contexts,
)
from ..reading import (
    as_phrases,
    holds_phrases,
    note_names,
    read_phrases,
)


class Wrapped(Migrating, TransformerMixin, BaseEstimator):
    """Public methods that ``set_output`` wraps, around private ones that it does not.

    A subclass declared with ``auto_wrap_output_keys=None`` can decide call by call
    whether to go through the wrapper. Its own subclasses offer ``set_output`` again.
    """

    def transform(self, X: Any) -> Any:
        return self._transform(X)

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        return self._fit_transform(X, y, **params)


class BaseWordStep(Wrapped, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Base of the steps that turn the words' rows into other rows.

    A subclass writes :meth:`transform_rows` and, if it learns, :meth:`fit_rows`. It
    then takes a matrix or phrases. Given phrases, it fits on the table's nouns and
    carries its other words along. Seeded fits are cached by their parameters, so a fit
    may depend on no other state.

    Attributes
    ----------
    table_ : WordTable
        The transformed words, if fitted on phrases.

    Examples
    --------
    >>> from sktensorcomp.base import BaseWordStep
    >>> class SquareRoot(BaseWordStep):
    ...     def transform_rows(self, X):
    ...         return X**0.5
    >>> SquareRoot().fit([("cat", "chase", "mouse", 9)]).table_.noun_rows.data
    array([3., 3., 3., 3.], dtype=float32)
    """

    def fit_rows(self, X: Any, y: Any = None) -> None:
        """Learn from a dense or CSR matrix with a row for each word."""

    def transform_rows(self, X: Any) -> Any:
        """Return the new rows of a matrix, which must be left as it is."""
        raise NotImplementedError(f"{type(self).__name__} must define transform_rows.")

    def fit_transform_rows(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Do both, for a step that can save work that way."""
        self.fit_rows(X, y, **params)
        return self.transform_rows(X)

    def fit(self, X: Any, y: ArrayLike | None = None, **params: Any) -> Self:
        """Fit on a matrix, or on the nouns of the phrases' word table.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_words, n_contexts), or phrases
            Phrases with no table yet describe their words by each other.
        y : array-like, default=None
            Ignored for phrases.
        **params : dict
            Further arguments of the step's solver.

        Returns
        -------
        self
        """
        if holds_phrases(X):
            self._fit_phrases(as_phrases(X, needs_counts=True), params)
            note_names(self, X)
        else:
            self.__dict__.pop("table_", None)
            self.fit_rows(X, y, **params)
            validate_data(self, X, skip_check_array=True)
        return self

    def fit_transform(self, X: Any, y: ArrayLike | None = None, **params: Any) -> Any:
        """Do :meth:`fit`, then :meth:`transform`."""
        if holds_phrases(X):
            phrases = as_phrases(X, needs_counts=True)
            self.fit(phrases, **params)
            note_names(self, X)
            return self.transform(phrases)
        self.__dict__.pop("table_", None)
        return super().fit_transform(X, y, **params)

    def transform(self, X: Any) -> Any:
        """Transform a matrix, or hand phrases the table that ``fit`` computed.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_words, n_contexts), or phrases
            The input.

        Returns
        -------
        {ndarray, sparse matrix} or Phrases
            A matrix for a matrix, ``Phrases`` for phrases.
        """
        if not holds_phrases(X):
            check_is_fitted(self)
            return super().transform(X)
        if not hasattr(self, "table_"):
            check_is_fitted(self)
            raise ValueError(
                f"This {type(self).__name__} was fitted on a matrix, so it knows no "
                "words. Fit it on phrases, or use OnWords(FrozenEstimator(step))."
            )
        phrases = self._check_phrases(X)
        if phrases.table is None:  # there is no WordLookup to say in which language
            return read_phrases(phrases, self.table_, None, "en", self.handle_unknown_)
        return replace(phrases, table=self.table_)

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> np.ndarray:
        """Return the output's column names: for phrases, the three roles.

        Parameters
        ----------
        input_features : array-like of str, default=None
            A matrix's column names, checked against those seen in ``fit``.

        Returns
        -------
        ndarray of str
        """
        check_is_fitted(self)
        if hasattr(self, "table_"):
            return np.array(SLOTS, dtype=object)
        return self._feature_names(input_features)

    def _feature_names(self, input_features: ArrayLike | None) -> np.ndarray:
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        width = getattr(self, "n_components_", None)
        if overrides(self, "transform_rows"):
            width = self.transform_rows(np.ones((1, len(names)))).shape[1]
            width = None if width == len(names) else width
        prefix = type(self).__name__.lower()
        return feature_names({prefix: (width,)}) if width else names

    def _transform(self, X: Any) -> Any:
        return self.transform_rows(X)

    def _fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        rows = self.fit_transform_rows(X, y, **params)
        validate_data(self, X, skip_check_array=True)
        return rows

    def _check_phrases(self, X: Any) -> Phrases:
        phrases = as_phrases(X, self).before_any_graph(self)
        if phrases.verb_model is not None:
            raise ValueError(
                f"{type(self).__name__} comes after a verb step, whose matrices fit "
                "the old word vectors. Put every word step before the verb step."
            )
        return phrases

    def _noun_params(
        self, phrases: Phrases, table: WordTable, params: dict[str, Any]
    ) -> dict[str, Any]:
        """Convert the arguments of a fit on phrases to those for the table's nouns."""
        return params

    def _fit_phrases(self, phrases: Phrases, params: dict[str, Any]) -> None:
        table = self._check_phrases(phrases).table or role_contexts(phrases)
        if params := self._noun_params(phrases, table, params):
            self._fit_table(table, phrases.language, **params)
        else:
            cached_fit(
                self,
                lambda: (table.fingerprint, phrases.language),
                lambda step: step._fit_table(table, phrases.language),
            )
        self.handle_unknown_ = "subword"  # where it reads in place of a WordLookup

    def _fit_table(self, table: WordTable, language: Any, **params: Any) -> None:
        nouns = table.noun_rows.astype(table.dtype, copy=False)
        fields: dict[str, Any] = table.fields | {"columns": None}
        fields["noun_rows"] = self.fit_transform_rows(nouns, **params)
        for part in PARTS[1:]:
            if (given := fields[name := f"{part}_rows"]) is table.noun_rows:
                fields[name] = fields["noun_rows"]
            else:
                given = given.astype(table.dtype, copy=False)
                fields[name] = self.transform_rows(given) if given.shape[0] else None
        # A copy, since joblib waits for a worker that keeps a mapped file open.
        modifiers = table.modifiers and table.modifiers[np.arange(len(table.modifiers))]
        self.table_ = WordTable(**fields).with_modifiers(modifiers)
        if table.pieces:
            rows = dense_floats(self.transform_rows(table.piece_rows))
            self.table_ = self.table_.with_subwords(table.pieces, rows)
        self.n_features_in_ = table.n_columns


def feature_names(shapes: Mapping[str, tuple[int, ...]]) -> np.ndarray:
    """Join each block's name with each position in it."""
    names = [
        name + "_".join(map(str, position))
        for name, shape in shapes.items()
        for position in np.ndindex(shape)
    ]
    return np.array(names, dtype=object)
