"""Checking users' phrases and turning them into ``Phrases``."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from operator import itemgetter
from os import PathLike
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl
from scipy import sparse

from ._column_names import find_columns, is_count, is_in_order, is_no_count
from ._phrases import ARGUMENTS, SLOTS, Phrases
from ._vocabulary import ABSENT, ABSENT_ID, is_text
from ._written import encode_written

PAIR_COLUMNS = tuple(f"{slot}{side}" for side in (1, 2) for slot in SLOTS)


def holds_phrases(X: Any) -> bool:
    """Whether ``X`` is words rather than a numeric matrix."""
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
    if len(X) == 0:
        return True
    first = X[0] if isinstance(X[0], Iterable) else X
    return any(isinstance(value, str) for value in first)


def as_phrases(X: Any) -> Phrases:
    """Check phrases in any accepted form."""
    if isinstance(X, Phrases):
        return X
    columns, index = _split_columns(X, SLOTS)
    counts = _check_counts(columns[3]) if columns[3:] else np.ones(len(columns[0]))
    return _encode(columns[:3], SLOTS, counts, index)


def as_phrase_pairs(X: Any) -> Phrases:
    """Check an n x 6 table; return its n left phrases, then its n right ones."""
    columns, _ = _split_columns(X, PAIR_COLUMNS)
    return _encode(columns, PAIR_COLUMNS, np.ones(2 * len(columns[0])), None)


def _split_columns(X: Any, names: Sequence[str]) -> tuple[list[Any], Any]:
    """The named columns, then any counts, one by one; and a pandas index."""
    countable = names == SLOTS
    expected = ", ".join(names) + ", and optionally count" * countable
    index = None
    if nw.dependencies.is_into_dataframe(X):
        frame = nw.from_native(X, eager_only=True)
        index = nw.maybe_get_index(frame)
        columns = [
            _frame_column(frame.get_column(label))
            for label in _pick_labels(frame, names, expected)
        ]
    elif isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "OUT":
        columns = X.T.tolist()
    elif (isinstance(X, np.ndarray) and X.dtype.kind in "biuf") or sparse.issparse(X):
        raise ValueError(
            f"Expected phrases ({expected}), got a numeric matrix of shape {X.shape}. "
            "The order of steps is WordLookup, word steps, verb step, SVOComposer; "
            "only the last gives numbers."
        )
    elif isinstance(X, str | bytes | PathLike | Mapping) or not isinstance(X, Iterable):
        raise TypeError(
            f"Expected a list of tuples, a string array or a frame ({expected}), got "
            f"{type(X).__name__}. Corpus.from_tables reads files; a corpus's phrases "
            "are corpus.triples."
        )
    else:
        columns = _transpose(list(X), expected)
        index = X.index if nw.dependencies.is_pandas_series(X) else None

    if not columns or len(columns[0]) == 0:
        raise ValueError("The input is empty. Give at least one phrase.")
    if not len(names) <= len(columns) <= len(names) + countable:
        raise ValueError(
            f"Expected {len(names)} columns ({expected}), got {len(columns)}."
        )
    return columns, index


def _pick_labels(frame: nw.DataFrame, names: Sequence[str], expected: str) -> list[Any]:
    labels = frame.columns
    folded = [str(label).strip().lower() for label in labels]
    found, own = find_columns(labels, names), set(folded) & set(names)
    if len(found) < len(names) and not own and is_in_order(found, names):
        has_other = names == SLOTS and len(labels) == 4 and is_no_count(labels[3])
        if names == SLOTS and len(labels) > 3 and not has_other:
            _check_is_fourth_a_count(frame)
        return labels[:3] if has_other else labels
    wanted = [*names, "count"] if names == SLOTS else names
    if len(found) < len(names) or any(folded.count(name) > 1 for name in wanted):
        raise ValueError(
            f"Expected the columns {expected}, each once; got {labels}. Rename them. "
            "Columns are read by position only when no name speaks against it."
        )
    picked = [labels[found[name]] for name in names]
    if names != SLOTS:
        return picked
    if "count" in folded:
        return [*picked, labels[folded.index("count")]]
    # Unlike a table of counts, an estimator's X may have any further columns. So this
    # takes only a sure count, and never refuses or warns of a doubtful one.
    counts = list(filter(is_count, labels))
    if not own and set(picked) == set(labels[:-1]) and not is_no_count(labels[-1]):
        last = frame.get_column(labels[-1])
        is_flag = not last.dtype.is_numeric() or ((last == 0) | (last == 1)).all()
        counts = counts if is_flag else labels[-1:]
    if len(counts) == 1:
        with suppress(ValueError):  # then it is some other column, despite its name
            _check_counts(_frame_column(frame.get_column(counts[0])))
            return picked + counts
    return picked


def _check_is_fourth_a_count(frame: nw.DataFrame) -> None:
    """With no names to go by, anything else leaves open which columns are the slots."""
    with suppress(TypeError, ValueError):
        np.array(_frame_column(frame[:, 3]), dtype=np.float64)
        if len(frame.columns) == 4:
            return
    raise ValueError(
        f"Cannot tell which of the columns {frame.columns!r:.200} are the subject, the "
        "verb and the object. Give them those names, or select the three in that order."
    )


def _frame_column(column: nw.Series) -> Any:
    native = column.to_native()
    if column.dtype.is_numeric():
        return column.to_numpy()
    if isinstance(native, pl.Series) and native.dtype == pl.String:
        return native
    return column.to_list()


def _transpose(rows: list[Any], expected: str) -> list[Any]:
    if not set(map(type, rows)) <= {tuple, list} or len(set(map(len, rows))) > 1:
        _check_rows(rows, expected)
    return [list(map(itemgetter(i), rows)) for i in range(len(rows[0]) if rows else 0)]


def _check_rows(rows: list[Any], expected: str) -> None:
    for number, row in enumerate(rows):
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


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and value.strip() != "" and is_text(value)


def _check_words(column: Any, name: str) -> None:
    try:
        distinct = (
            column.unique().to_list() if isinstance(column, pl.Series) else set(column)
        )
    except TypeError:  # an unhashable value, which the search below names
        distinct = {None}
    with suppress(TypeError):  # of what is no string
        if all(map(str.strip, distinct)) and is_text("".join(distinct)):
            return
    row, value = next(cell for cell in enumerate(column) if not _is_word(cell[1]))
    if isinstance(value, str) and not is_text(value):
        raise ValueError(
            f"Row {row}, column {name!r} holds {value!r:.60}, with bytes that were not "
            "decoded. Read its source again in the right encoding."
        )
    raise ValueError(
        f"Row {row}, column {name!r} holds {value!r:.60}, not a word. Fill it in or "
        "drop the row; for a missing subject or object use sktensorcomp.ABSENT."
    )


def _check_counts(column: Any) -> np.ndarray:
    try:
        counts = np.array(column, dtype=np.float64).reshape(len(column))
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"The fourth column, 'count', must hold numbers ({error}). Correct it or "
            "leave it out."
        ) from None
    invalid = np.flatnonzero(~np.isfinite(counts) | (counts < 0))
    if len(invalid):
        raise ValueError(
            f"Row {invalid[0]}, column 'count' holds {counts[invalid[0]]}. Counts "
            "must be finite and non-negative: correct it or drop the row."
        )
    return counts


def _encode(
    columns: list[Any], names: Sequence[str], counts: np.ndarray, index: Any
) -> Phrases:
    for column, name in zip(columns, names, strict=True):
        _check_words(column, name)
    nouns, noun_ids = encode_written(columns[0::3] + columns[2::3])
    verbs, verb_ids = encode_written(columns[1::3])
    for column, name in zip(verb_ids, names[1::3], strict=True):
        if column.min() == ABSENT_ID:
            raise ValueError(
                f"Row {column.argmin()}, column {name!r} holds {ABSENT!r}, which "
                "stands only for a subject or an object. Give a verb."
            )
    codes = dict(zip(ARGUMENTS, np.split(np.concatenate(noun_ids), 2), strict=True))
    codes["verb"] = np.concatenate(verb_ids)
    return Phrases(nouns, verbs, codes, counts, index)
