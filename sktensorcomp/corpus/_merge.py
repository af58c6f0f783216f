"""Adding up the counts of several corpora."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from ..core import PARTS, Phrases, Vocabulary, WordTable, compact, concatenate

_ONE_TABLE = (
    "Give both the same table first, as in "
    "Corpus.from_tables(general.contexts, domain.clauses)."
)


def check_merge_weights(weights: Any, n_corpora: int) -> np.ndarray:
    """One weight for each corpus; ones for None."""
    factors = np.ones(n_corpora) if weights is None else np.asarray(weights)
    if factors.shape != (n_corpora,) or factors.dtype.kind not in "iuf":
        raise ValueError(
            f"Give one weight for each of the {n_corpora} corpora, in their order and "
            f"with the first included; got {weights!r:.60}."
        )
    if not (np.isfinite(factors).all() and factors.min() >= 0 and factors.any()):
        raise ValueError(
            "The weights must be finite and non-negative, and not all zero; got "
            f"{factors.tolist()}."
        )
    return factors.astype(float)


def merge_phrases(parts: Sequence[Phrases | None], weights: np.ndarray) -> Any:
    """The weighted sum of counted phrases; None if all are."""
    weighted = [
        replace(part, counts=part.counts * weight)
        for part, weight in zip(parts, weights, strict=True)
        if part is not None
    ]
    return compact(reduce(concatenate, weighted)) if weighted else None


def merge_tables(tables: Sequence[WordTable], weights: np.ndarray) -> WordTable:
    """The weighted sum of context counts, or the union of vectors in one space."""
    if len(kinds := {table.has_counts for table in tables}) > 1:
        raise ValueError(
            "One corpus has word vectors and another has context counts, which cannot "
            f"be added up. {_ONE_TABLE}"
        )
    columns, places = _united_columns(tables)
    fields: dict[str, Any] = {"columns": columns}
    for part in PARTS:
        used = [i for i, table in enumerate(tables) if getattr(table, f"{part}s")]
        if not used:
            continue
        own_words, own_rows, own_frequencies = (
            [getattr(tables[i], part + suffix) for i in used]
            for suffix in ("s", "_rows", "_frequencies")
        )
        words, frequencies = _united_words(own_words, own_frequencies, weights[used])
        ids = list(map(words.ids, own_words))
        if kinds == {True}:
            shape = len(words), len(columns or places[0])
            rows = _added(
                own_rows, ids, [places[i] for i in used], weights[used], shape
            )
        else:
            rows = _united_vectors(own_rows, ids, words)
        fields |= {f"{part}s": words, f"{part}_rows": rows}
        fields[f"{part}_frequencies"] = frequencies
    modifiers = merge_phrases([table.modifiers for table in tables], weights)
    return WordTable(**fields).with_modifiers(modifiers)


def _united_columns(tables: Sequence[WordTable]) -> tuple[Any, list[np.ndarray]]:
    """The names of all columns, if they have any, and where each table's own go."""
    names = [table.columns for table in tables if table.columns is not None]
    if len(names) == len(tables):
        columns = Vocabulary(dict.fromkeys(chain(*names)))
        return columns, list(map(columns.ids, names))
    if names or len({table.n_columns for table in tables}) > 1:
        raise ValueError(
            "The corpora's word tables have different columns, and no names by which "
            f"to match them. {_ONE_TABLE}"
        )
    return None, [np.arange(table.n_columns) for table in tables]


def _united_words(
    own_words: list[Vocabulary], own_frequencies: list[Any], weights: np.ndarray
) -> tuple[Vocabulary, np.ndarray | None]:
    """The commonest first, as in any table, if all of them have frequencies."""
    words = Vocabulary(dict.fromkeys(chain(*own_words)))
    if any(each is None for each in own_frequencies):
        return words, None
    frequencies = np.zeros(len(words))
    for some, values, weight in zip(own_words, own_frequencies, weights, strict=True):
        frequencies[words.ids(some)] += weight * values
    order = np.argsort(-frequencies, kind="stable")
    return words.take(order), frequencies[order]


def _added(
    own_rows: list[Any],
    row_ids: list[np.ndarray],
    column_ids: list[np.ndarray],
    weights: np.ndarray,
    shape: tuple[int, int],
) -> sparse.csr_array:
    total = sparse.csr_array(shape)
    for rows, i, j, weight in zip(own_rows, row_ids, column_ids, weights, strict=True):
        cells = sparse.coo_array(rows)
        places = i[cells.row], j[cells.col]
        total += sparse.csr_array((cells.data.astype(float) * weight, places), shape)
    if any(rows.dtype == np.float64 for rows in own_rows):
        return total
    if (total.data != np.floor(total.data)).any():
        return total.astype(np.float32)
    return total.astype(np.int32 if total.data.max(initial=0) < 2**31 else np.int64)


def _united_vectors(
    own_rows: list[np.ndarray], row_ids: list[np.ndarray], words: Vocabulary
) -> np.ndarray:
    vectors = np.zeros((len(words), own_rows[0].shape[1]), np.result_type(*own_rows))
    filled = np.zeros(len(words), dtype=bool)
    for rows, ids in zip(own_rows, row_ids, strict=True):
        # An encoder gives a word slightly other values in another batch.
        gaps = np.linalg.norm(vectors[ids] - rows, axis=1)
        for i in ids[filled[ids] & (gaps > 1e-3 * np.linalg.norm(rows, axis=1))][:1]:
            raise ValueError(
                f"The corpora have different vectors for {words[i]!r:.60}, so theirs "
                f"are not in one space. {_ONE_TABLE}"
            )
        new = ~filled[ids]
        vectors[ids[new]], filled[ids] = rows[new], True
    return vectors
