"""From long tables of counts to a corpus."""

from os import PathLike
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl
from scipy import sparse

from ..core import (
    ABSENT_ID,
    SLOTS,
    Corpus,
    Phrases,
    WordTable,
    as_phrases,
    assemble_corpus,
    compact,
    concatenate,
    encode_words,
    is_complete,
    pairs_in,
    phrases_frame,
    phrases_from_ids,
    role_contexts,
)
from ._table_files import read_table

NO_PHRASES = phrases_from_ids((), (), np.empty((0, 3), np.int32), counts=np.empty(0))


def corpus_from_tables(contexts: Any, triples: Any, pairs: Any) -> Corpus:
    """The work of ``Corpus.from_tables``."""
    if triples is None:
        raise TypeError(
            "A corpus needs triples. With no context counts, call "
            "Corpus.from_tables(triples=...)."
        )
    clauses = compact(read_triples(triples))
    if contexts is None:
        contexts = role_contexts(clauses)
    elif not isinstance(contexts, WordTable):
        contexts = read_contexts(contexts)
    complete = is_complete(clauses)
    counted = compact(pairs_in(clauses) if pairs is None else read_pairs(pairs))
    if pairs is not None and not complete.all():
        # As in from_tables(contexts, corpus.clauses, corpus.pairs), they may be there.
        own = compact(pairs_in(clauses))
        if not phrases_frame(own).equals(phrases_frame(counted)):
            counted = compact(concatenate(counted, pairs_in(clauses[~complete])))
    return assemble_corpus(contexts, compact(clauses[complete]), counted)


def read_contexts(source: Any) -> WordTable:
    """A ``word, pos, context, count`` table, rows and columns by falling frequency."""
    frame = read_table(source, ("word", "pos", "context"), name="contexts")
    is_noun = _is_first(frame["pos"], "NOUN", "VERB")
    words, (word_ids,) = encode_words([frame["word"]])
    contexts, (context_ids,) = encode_words([frame["context"]])
    counts = frame["count"].to_numpy()
    column_order = _by_frequency(np.bincount(context_ids, counts))
    if len(column_order) == 0:
        raise ValueError("The contexts table has no count above zero.")

    parts: dict[str, Any] = {"columns": contexts.take(column_order)}
    for part, cells in (("noun", is_noun), ("verb", ~is_noun)):
        rows = sparse.csr_array(
            (counts[cells].astype(np.float64), (word_ids[cells], context_ids[cells])),
            shape=(len(words), len(contexts)),
        )
        frequencies = rows.sum(axis=1)
        order = _by_frequency(frequencies)
        rows = rows[order][:, column_order]
        rows.eliminate_zeros()
        parts[f"{part}s"] = words.take(order)
        parts[f"{part}_rows"] = rows.astype(_count_dtype(counts, rows.data))
        parts[f"{part}_frequencies"] = frequencies[order]
    return WordTable(**parts)


def read_triples(source: Any) -> Phrases:
    """A ``subject, verb, object, count`` table, or phrases in any other form."""
    if _is_empty(source):
        return NO_PHRASES
    if isinstance(source, str | PathLike) or nw.dependencies.is_into_dataframe(source):
        source = read_table(source, SLOTS, name="triples")
    return as_phrases(source)


def read_pairs(source: Any) -> Phrases:
    """A ``verb, role, noun, count`` table, as phrases with one argument absent."""
    if _is_empty(source):
        return NO_PHRASES
    frame = read_table(source, ("verb", "role", "noun"), name="pairs")
    is_subject = _is_first(frame["role"], "subject", "object")
    nouns, (noun_ids,) = encode_words([frame["noun"]])
    verbs, (verb_ids,) = encode_words([frame["verb"]])
    codes = {
        "subject": np.where(is_subject, noun_ids, ABSENT_ID),
        "verb": verb_ids,
        "object": np.where(is_subject, ABSENT_ID, noun_ids),
    }
    return Phrases(nouns, verbs, codes, frame["count"].to_numpy().astype(np.float64))


def _is_empty(source: Any) -> bool:
    return nw.dependencies.is_into_dataframe(source) and len(source) == 0


def _is_first(column: pl.Series, first: str, second: str) -> np.ndarray:
    values, (ids,) = encode_words([column])
    for value in values:
        if value not in (first.lower(), second.lower()):
            raise ValueError(
                f"Column {column.name!r} holds {value!r:.60}, but only {first} and "
                f"{second} are allowed. Rename or drop those rows."
            )
    return ids == values.ids([first.lower()])[0]


def _by_frequency(frequencies: np.ndarray) -> np.ndarray:
    """Ids of the words that occur; ties stay in alphabetical order."""
    return np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]


def _count_dtype(given: np.ndarray, totals: np.ndarray) -> type:
    """Integers where the counts are whole, which keeps them exact."""
    if given.dtype.kind == "f" and (given != np.floor(given)).any():
        return np.float32
    return np.int32 if totals.max(initial=0) < 2**31 else np.int64
