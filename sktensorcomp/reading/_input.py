"""Checking the phrases that estimators are given, and making them ``Phrases``."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from operator import itemgetter
from os import PathLike
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, TransformerTags
from sklearn.utils.validation import check_is_fitted

from .._migrations.pickles import Migrating
from ..core import (
    ABSENT,
    ABSENT_ID,
    ARGUMENTS,
    SLOTS,
    Phrases,
    Slots,
    Vocabulary,
    WordTable,
    distinct_values,
    encode_words,
    is_text,
    visible,
)
from ..io import (
    COUNT,
    ColumnRule,
    Columns,
    column_key,
    fields_of,
    find_columns,
    is_unnamed,
    named_columns,
    text_of,
    without_row_ids,
)
from ._lexicon import lemma

PAIR_COLUMNS = tuple(f"{slot}{side}" for side in (1, 2) for slot in SLOTS)
_SAMPLE_ROWS = 100
_NO_ROWS = (str, bytes, PathLike, Mapping)


class TakesPhrases(Migrating):
    """A mixin for estimators whose ``X`` is words."""

    def _note_columns(self, X: Any) -> None:
        """Set the input's attributes. Later input may come in any other form."""
        note_names(self, X)
        vars(self).pop("n_features_in_", None)
        if len(getattr(X, "shape", ())) == 2:
            self.n_features_in_ = X.shape[1]
        elif hasattr(X, "__len__"):
            first = next(iter(X))
            self.n_features_in_ = len(fields_of(first) or first)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        if hasattr(self, "transform"):
            tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags


class GivesPhrases(TakesPhrases, BaseEstimator):
    """A step whose output is always ``Phrases``.

    It has no ``TransformerMixin``, which would wrap that output in a frame.
    """

    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Phrases:
        """Fit, then transform ``X``."""
        phrases = as_phrases(X, needs_counts=True)
        self.fit(phrases, y, **params)
        self._note_columns(X)
        return self.transform(phrases)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Accept a pipeline's setting, which never applies to ``Phrases``."""
        return self

    def get_feature_names_out(
        self, input_features: ArrayLike | None = None
    ) -> np.ndarray:
        """Return ``subject``, ``verb`` and ``object``."""
        check_is_fitted(self)
        return np.array(SLOTS, dtype=object)


def note_names(estimator: Any, X: Any) -> None:
    """Set ``feature_names_in_``, with which ``as_phrases`` matches later columns."""
    vars(estimator).pop("feature_names_in_", None)
    names = list(named_columns(X[:1] if isinstance(X, list | tuple) else X) or ())
    if names and all(isinstance(name, str) for name in names):
        estimator.feature_names_in_ = np.array(names, dtype=object)


def check_fitted(estimator: Any, attribute: str) -> None:
    """Call ``check_is_fitted`` only if need be: it is slow beside one phrase."""
    if attribute not in vars(estimator):
        check_is_fitted(estimator, attribute)


def holds_phrases(X: Any) -> bool:
    """Tell whether ``X`` is words rather than a numeric matrix."""
    if isinstance(X, Phrases):
        return True
    if nw.dependencies.is_into_dataframe(X):
        X = nw.from_native(X, eager_only=True).head(1).rows()
    elif nw.dependencies.is_into_series(X):
        X = list(X.head(1))
    elif isinstance(X, np.ndarray) and X.dtype.kind in "OUT":
        X = X[:1].tolist()
    if not isinstance(X, list | tuple):
        return False
    if len(X) == 0 or fields_of(X[0]) is not None:
        return True
    first = X[0] if isinstance(X[0], Iterable) else X
    return any(isinstance(text_of(value), str) for value in first)


def as_phrases(X: Any, fitted: Any = None, *, needs_counts: bool = False) -> Phrases:
    """Check phrases in any accepted form.

    Columns whose names say nothing are matched with those that the estimator `fitted`
    saw in ``fit``. Unless the caller `needs_counts`, a doubtful count is left out.
    """
    if isinstance(X, Phrases):
        return X
    columns, index = _split_columns(X, SLOTS, fitted, needs_counts)
    counts = columns[3] if columns[3:] else np.ones(len(columns[0]))
    return _encode(columns[:3], SLOTS, counts, index)


def as_phrase_pairs(X: Any, fitted: Any = None) -> Phrases:
    """Check an n x 6 table; return its n left phrases, then its n right ones."""
    columns, _ = _split_columns(X, PAIR_COLUMNS, fitted, False)
    return _encode(columns, PAIR_COLUMNS, np.ones(2 * len(columns[0])), None)


def check_verb_column(X: Any, table: WordTable, language: str | None) -> None:
    """Refuse an array that has nouns in its second column, and verbs in another."""
    counts: Any = table.noun_frequencies, table.verb_frequencies
    is_array = isinstance(X, np.ndarray) and X.ndim == 2
    if not (is_array and language) or any(each is None for each in counts):
        return

    def frequency(word: str, part: int) -> float:
        found = (table.nouns, table.verbs)[part].find(lemma(word, language))
        return counts[part][found] if found >= 0 else 0

    def verb_share(column: np.ndarray) -> float:
        firsts = [str(text).lower().split()[0] for text in column]
        return np.mean([frequency(word, 1) > frequency(word, 0) for word in firsts])

    subjects, verbs, objects = X[:_SAMPLE_ROWS, : len(SLOTS)].T
    # Labels such as CapableOf are no verbs either, but they recur.
    if verb_share(verbs) > 0.2 or len(set(verbs)) < 2:
        return
    for position, column in ((0, subjects), (2, objects)):
        if verb_share(column) > 0.8 and len(set(column)) <= len(set(verbs)):
            raise ValueError(
                f"Column {position} of X has the verbs, such as {column[0]!r:.60}, but "
                "an array is read as subject, verb, object. Put them in that order, or "
                "keep the columns' names with set_output(transform='pandas')."
            )


def _split_columns(
    X: Any, names: Sequence[str], fitted: Any, needs_counts: bool
) -> tuple[list[Any], Any]:
    """Return the columns of words, then any checked counts; and a pandas index."""
    countable = names == SLOTS
    expected = ", ".join(names) + ", and optionally count" * countable
    if nw.dependencies.is_dask_dataframe(X):
        raise TypeError(
            "Only SVOVectorizer takes a Dask DataFrame. For this estimator, call "
            "compute() first, or use it inside map_partitions."
        )
    is_frame = nw.dependencies.is_into_dataframe(X)
    index = X.index if nw.dependencies.is_pandas_series(X) else None
    if is_frame:
        index = nw.maybe_get_index(nw.from_native(X, eager_only=True))
    if (isinstance(X, np.ndarray) and X.dtype.kind in "biuf") or sparse.issparse(X):
        raise ValueError(
            f"Expected phrases ({expected}), got a numeric matrix of shape {X.shape}. "
            "The order of steps is WordLookup, word steps, verb step, SVOComposer; "
            "only the last gives numbers."
        )
    if isinstance(X, np.ndarray) and X.ndim == 2:
        _check_order_as_in_fit(X.shape[1], names, fitted)
        labels, columns = None, X.T.tolist()
    elif is_frame or (isinstance(X, Iterable) and not isinstance(X, _NO_ROWS)):
        X = X if is_frame else list(X)
        is_plain = not is_frame and X and type(X[0]) in (tuple, list)
        labels = None if is_plain else named_columns(X)
        columns = _transpose(X, expected) if labels is None else list(labels.values())
    else:
        raise TypeError(
            f"Expected a list of tuples or dicts, a string array or a frame "
            f"({expected}), got {type(X).__name__}. Corpus.from_tables reads files; a "
            "corpus's phrases are corpus.triples."
        )
    if not columns or len(columns[0]) == 0:
        raise ValueError("The input is empty. Give at least one phrase.")
    # Our own names in their order spare a call on one phrase most of its checks.
    if labels is not None and tuple(labels) != names:
        return _choose(list(labels), columns, names, fitted, needs_counts), index
    if not len(names) <= len(columns) <= len(names) + countable:
        raise ValueError(
            f"Expected {len(names)} columns ({expected}), got {len(columns)}."
        )
    counts = [_check_counts(column, "count") for column in columns[len(names) :]]
    return columns[: len(names)] + counts, index


def _choose(
    labels: list, columns: list, names: Sequence[str], fitted: Any, needs_counts: bool
) -> list[Any]:
    value = COUNT if names == SLOTS else None
    rule = ColumnRule([names], value, needs_counts, _as_in_fit(labels, names, fitted))
    _, found = rule.choose("X", labels, columns)
    chosen = [columns[found[name]] for name in names]
    if (position := found.get("count")) is not None:
        label = labels[position]
        try:
            chosen.append(_check_counts(columns[position], label))
        except ValueError:
            # Features need no counts, and a "total" may well be something else.
            if needs_counts or column_key(label) == "count" or is_unnamed(label):
                raise
    return chosen


def _as_in_fit(labels: list[Any], names: Sequence[str], fitted: Any) -> Columns:
    """Return the columns that ``fit`` read, unless the new names are known ones."""
    seen = list(getattr(fitted, "feature_names_in_", ()))
    if seen in ([], labels) or len(find_columns(labels, names)) == len(names):
        return None
    if len(found := find_columns(seen, names)) < len(names):
        free = without_row_ids(seen, list(range(len(seen))), len(names))
        found = dict(zip(names, free, strict=False))
    if set(read := [seen[position] for position in found.values()]) <= set(labels):
        return dict(zip(found, read, strict=True))
    if all(map(is_unnamed, labels)):
        return None
    raise ValueError(
        "The feature names should match those that were passed during fit. X has the "
        f"columns {labels!r:.400}, but fit read {read!r:.400}. Give them those names, "
        f"or {', '.join(names)}."
    )


def _check_order_as_in_fit(width: int, names: Sequence[str], fitted: Any) -> None:
    """Refuse an array that may be the frame of ``fit``, if that had another order."""
    seen = list(getattr(fitted, "feature_names_in_", ()))
    found = find_columns(seen, names) if len(seen) == width else {}
    if any(names.index(name) != position for name, position in found.items()):
        raise ValueError(
            f"X is an array, and fit saw the columns {seen!r:.400}, so its order is in "
            f"doubt. Give a frame, or a list of tuples of {', '.join(names)}."
        )


def _transpose(rows: list[Any], expected: str) -> list[Any]:
    is_regular = set(map(type, rows)) <= {tuple, list} and len(set(map(len, rows))) < 2
    for number, row in enumerate(() if is_regular else rows):
        if not isinstance(row, tuple | list | np.ndarray):
            raise ValueError(
                f"Row {number} is {row!r:.60}, not a tuple ({expected}). Put a single "
                "phrase in a list, and give sentences to TextVectorizer."
            )
        if len(row) != len(rows[0]):
            raise ValueError(
                f"Row {number} has {len(row)} values, but row 0 has {len(rows[0])}. "
                f"Give every row the same columns: {expected}."
            )
    return [list(map(itemgetter(i), rows)) for i in range(len(rows[0]) if rows else 0)]


def _check_words(column: Any, name: str) -> Any:
    """Return a list of words, or a polars series of them."""
    if isinstance(column, nw.Series):
        is_fast = column.implementation.is_polars() and column.dtype == nw.String
        column = column.to_native() if is_fast else column.to_list()
    with suppress(TypeError):  # of a value that is no string
        distinct = distinct_values(column)
        if all(map(str.strip, distinct)) and is_text("".join(distinct)):
            return column
    column = list(map(text_of, column))
    for row, value in enumerate(column):
        if not (isinstance(value, str) and value.strip()):
            raise ValueError(
                f"Row {row}, column {name!r} holds {value!r:.60}, not a word. Fill it "
                "in, or use sktensorcomp.ABSENT for a missing subject or object."
            )
        if not is_text(value):
            raise ValueError(
                f"Row {row}, column {name!r} holds {value!r:.60}, with bytes that were "
                "not decoded. Read its source again in the right encoding."
            )
    return column


def _check_counts(column: Any, label: Any) -> np.ndarray:
    if isinstance(column, nw.Series):
        column = column.to_numpy() if column.dtype.is_numeric() else column.to_list()
    try:
        counts = np.array(column, dtype=np.float64).reshape(len(column))
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"The column of counts, {label!r}, must hold numbers ({error}). Correct it "
            "or leave it out."
        ) from None
    invalid = np.flatnonzero(~np.isfinite(counts) | (counts < 0))
    if len(invalid):
        raise ValueError(
            f"Row {invalid[0]}, column {label!r} holds {counts[invalid[0]]}. Counts "
            "must be finite and non-negative: correct it or drop the row."
        )
    return counts


def _encode(
    columns: list[Any], names: Sequence[str], counts: np.ndarray, index: Any
) -> Phrases:
    columns = list(map(_check_words, columns, names))
    arguments, noun_ids = encode_words(columns[0::3] + columns[2::3], _spelling)
    predicates, verb_ids = encode_words(columns[1::3], _spelling)
    for column, name in zip(verb_ids, names[1::3], strict=True):
        if column.min() == ABSENT_ID:
            raise ValueError(
                f"Row {column.argmin()}, column {name!r} holds {ABSENT!r}, which "
                "stands only for a subject or an object. Give a verb."
            )
    codes = dict(zip(ARGUMENTS, np.split(np.concatenate(noun_ids), 2), strict=True))
    codes["verb"] = np.concatenate(verb_ids)
    nouns, verbs = (Vocabulary(map(_folded, each)) for each in (arguments, predicates))
    slots: Any = {"arguments": Slots(arguments), "predicates": Slots(predicates)}
    return Phrases(nouns, verbs, codes, counts, index, **slots)


def _folded(spelling: str) -> str:
    word = spelling.lower()
    return spelling if word == spelling else unicodedata.normalize("NFC", word)


def _spelling(string: str) -> str:
    if string.isascii() and "<" not in string:  # as most are
        return string.strip()
    string = unicodedata.normalize("NFC", visible(string))
    return ABSENT if string.lower() == ABSENT else string
