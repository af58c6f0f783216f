"""Limit counts to the most frequent words, and merge the counts of corpora."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar

from ..core import (
    NO_PHRASES,
    UNKNOWN_ID,
    Part,
    Phrases,
    Vocabulary,
    WordTable,
    compact,
    concatenate,
    encoded,
    name_key,
    parts_of,
    table_of,
)

_SAME_TABLE_ADVICE = (
    "Give both the same table first, as in "
    "Corpus.from_tables(general.contexts, domain.clauses)."
)


def most_frequent(
    name: str, n: int | None, keep: set[str], part: Part, others: Part
) -> Vocabulary:
    """Return the top `n` words of a table's part, plus those to keep.

    The frequencies of `others` break ties, and rank the words that the part lacks.
    """
    words, frequencies = _word_union([part, others])
    if n is None:
        return words
    check_scalar(n, name, Integral, min_val=1)
    top = words.take(np.lexsort(-frequencies[::-1])[:n])
    return Vocabulary(sorted({*top, *keep, *map(name_key, keep)}))


def _word_union(parts: Sequence[Part]) -> tuple[Vocabulary, np.ndarray]:
    """Return all the words, and a row of frequencies for each part; zero if unknown."""
    words = Vocabulary(dict.fromkeys(chain(*(part.words for part in parts))))
    frequencies = np.zeros((len(parts), len(words)))
    for row, part in zip(frequencies, parts, strict=True):
        row[words.ids(part.words)] = 0 if part.frequencies is None else part.frequencies
    return words, frequencies


def limit_phrases(phrases: Phrases, nouns: Vocabulary, verbs: Vocabulary) -> Phrases:
    """Keep the phrases that are made of these words alone."""
    codes = encoded(phrases, nouns, verbs).codes.values()
    return compact(phrases[np.all([ids != UNKNOWN_ID for ids in codes], axis=0)])


def limit_table(
    table: WordTable, nouns: Vocabulary, verbs: Vocabulary, n_contexts: int | None
) -> WordTable:
    """Keep these words' rows in the most frequent columns, with their frequencies."""
    parts, names = parts_of(table), table.columns
    for i, wanted in enumerate((nouns, verbs)):
        words, rows, frequencies = parts[i]
        kept = np.flatnonzero(wanted.ids(words) != UNKNOWN_ID)
        frequencies = None if frequencies is None else frequencies[kept]
        parts[i] = Part(words.take(kept), rows[kept], frequencies)
    if n_contexts is not None:
        check_scalar(n_contexts, "contexts", Integral, min_val=1)
        if not table.has_counts:
            raise ValueError(
                "This corpus has word vectors, not context counts. Leave contexts=None."
            )
        totals = sum(part.rows.sum(axis=0, dtype=float) for part in parts_of(table)[:2])
        columns = np.sort(np.argsort(-totals, kind="stable")[:n_contexts])
        parts = [part._replace(rows=part.rows[:, columns]) for part in parts]
        names = names and tuple(names[column] for column in columns)
    if (modifiers := table.modifiers) is not None:
        modifiers = compact(modifiers[modifiers.ids("object", nouns) != UNKNOWN_ID])
    return table_of(parts, names).with_modifiers(modifiers)


def merge_phrases(parts: Sequence[Phrases], weights: np.ndarray) -> Phrases:
    """Return the weighted sum of counted phrases."""
    pairs = zip(parts, weights, strict=True)
    weighted = (replace(part, counts=part.counts * weight) for part, weight in pairs)
    return compact(reduce(concatenate, weighted))


def merge_tables(tables: Sequence[WordTable], weights: np.ndarray) -> WordTable:
    """Return the weighted sum of context counts, or the union of vectors."""
    if len({table.has_counts for table in tables}) > 1:
        raise ValueError(
            "One corpus has word vectors and another has context counts, which cannot "
            f"be added up. {_SAME_TABLE_ADVICE}"
        )
    names = [table.columns for table in tables if table.columns is not None]
    columns = Vocabulary(dict.fromkeys(chain(*names)))
    if len(names) == len(tables):
        places = list(map(columns.ids, names))
    elif not names and len({table.n_columns for table in tables}) == 1:
        places = [np.arange(table.n_columns) for table in tables]
    else:
        raise ValueError(
            "The corpora's word tables have different columns, and no names by which "
            f"to match them. {_SAME_TABLE_ADVICE}"
        )
    merged = []
    for parts in zip(*map(parts_of, tables), strict=True):
        words, frequencies = _word_union(parts)
        totals = None
        if words and all(part.frequencies is not None for part in parts if part.words):
            totals = (weights[:, None] * frequencies).sum(axis=0)
            order = np.argsort(-totals, kind="stable")  # as in any table
            words, totals = words.take(order), totals[order]
        if tables[0].has_counts:
            rows = _sum_rows(parts, words, places, len(columns or places[0]), weights)
        else:
            rows = _vector_union(parts, words)
        merged.append(Part(words, rows if words else None, totals))
    modifiers = merge_phrases([t.modifiers or NO_PHRASES for t in tables], weights)
    return table_of(merged, columns or None).with_modifiers(modifiers)


def _sum_rows(
    parts: Sequence[Part], words: Vocabulary, places: Any, width: int, weights: Any
) -> sparse.csr_array:
    total = sparse.csr_array(shape := (len(words), width))
    for part, columns, weight in zip(parts, places, weights, strict=True):
        cells = sparse.coo_array(part.rows)
        where = words.ids(part.words)[cells.row], columns[cells.col]
        total += sparse.csr_array((cells.data.astype(float) * weight, where), shape)
    is_double = any(part.rows.dtype == np.float64 for part in parts if part.words)
    return total if is_double else downcast(total)


def downcast(counts: sparse.csr_array) -> sparse.csr_array:
    """Convert whole counts to the integers that hold them, and others to float32."""
    if counts.dtype.kind == "f" and (counts.data != np.floor(counts.data)).any():
        return counts.astype(np.float32)
    is_small = counts.data.max(initial=0) < 2**31
    return counts.astype(np.int32 if is_small else np.int64, copy=False)


def _vector_union(parts: Sequence[Part], words: Vocabulary) -> np.ndarray:
    dtype = np.result_type(*(part.rows for part in parts))
    vectors = np.zeros((len(words), parts[0].rows.shape[1]), dtype)
    for part in reversed(parts):  # so that the first table's vectors win
        vectors[words.ids(part.words)] = part.rows
    for own, rows, _ in parts:
        # An encoder gives a word slightly other values in another batch.
        gaps = np.linalg.norm(vectors[words.ids(own)] - rows, axis=1)
        if (differ := gaps > 1e-3 * np.linalg.norm(rows, axis=1)).any():
            raise ValueError(
                f"The corpora have different vectors for {own[differ.argmax()]!r:.60}, "
                f"so theirs are not in one space. {_SAME_TABLE_ADVICE}"
            )
    return vectors
