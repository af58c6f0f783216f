"""Read long tables of counts into the parts of a corpus."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from os import PathLike
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl
from scipy import sparse

from ..core import (
    ABSENT,
    ABSENT_ID,
    NO_PHRASES,
    PARTS,
    ROLES,
    SLOTS,
    Part,
    Phrases,
    Vocabulary,
    WordTable,
    compact,
    concatenate,
    encode_words,
    is_complete,
    name_key,
    normalize_word,
    pairs_in,
    role_contexts,
    table_of,
)
from ..io import COUNT, ColumnRule, Table, fields_of, read_triples
from ..reading import as_phrases
from ._combine import downcast

_TABLES = {
    "contexts": ("word", "pos", "context"),
    "triples": SLOTS,
    "pairs": ("verb", "role", "noun"),
    "modifiers": ("modifier", "relation", "noun"),
}
_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_PART_OF_TAG = np.array([0, 0, 1, 2, 2], np.int32)  # positions in PARTS


def read_tables(
    contexts: Any, triples: Any, pairs: Any, modifiers: Any, **given: Any
) -> tuple[Any, ...]:
    """Return the word table and the counts of ``Corpus.from_tables``."""
    options: dict[str, dict[str, Any]] = {table: {} for table in _TABLES}
    for name, value in given.items():
        if not (isinstance(value, Mapping) and set(value) <= set(_TABLES)):
            value = dict.fromkeys(["triples"] if name == "columns" else _TABLES, value)
        for table in value:
            options[table][name] = value[table]
    if triples is None:
        raise TypeError(
            "A corpus needs triples. With no context counts, call "
            "Corpus.from_tables(triples=...)."
        )
    if not isinstance(contexts, WordTable | None):
        contexts = _contexts(_blocks(contexts, "contexts", **options["contexts"]))
    nouns = Vocabulary() if contexts is None else contexts.nouns
    parts = (_triples(each, nouns, **options["triples"]) for each in _tables(triples))
    clauses = compact(reduce(concatenate, parts, NO_PHRASES))
    contexts = role_contexts(clauses) if contexts is None else contexts
    if modifiers is not None:  # as phrases whose slots are modifier, relation and noun
        rows = _frame(modifiers, "modifiers", **options["modifiers"])
        _positions_among(rows["relation"], ("amod", "compound"))
        rows.columns = [*SLOTS, "count"]
        counted = _with_names(rows, contexts.nouns, contexts.adjectives)
        contexts = contexts.with_modifiers(compact(counted))
    complete, own = is_complete(clauses), compact(pairs_in(clauses))
    if pairs is None:
        return contexts, compact(clauses[complete]), own
    counted, intransitives = _pairs(_frame(pairs, "pairs", **options["pairs"]), nouns)
    # As in from_tables(contexts, corpus.clauses, corpus.pairs), they may have the rest.
    if own.fingerprint != compact(concatenate(counted, intransitives)).fingerprint:
        counted = compact(concatenate(counted, pairs_in(clauses[~complete])))
    return contexts, compact(clauses[complete]), counted, intransitives


def _tables(source: Any) -> list[Any]:
    """List the tables in a source, which is one or a list. Skip empty frames."""

    def is_table(item: Any) -> bool:
        if isinstance(item, list | tuple) and item and fields_of(item) is None:
            return isinstance(item[0], list | tuple) or fields_of(item[0]) is not None
        return _has_names(item) or len(getattr(item, "shape", ())) == 2

    is_list = isinstance(source, list | tuple) and source and all(map(is_table, source))
    tables = source if is_list else [source]
    return [t for t in tables if not nw.dependencies.is_into_dataframe(t) or len(t)]


def _has_names(table: Any) -> bool:
    is_frame = nw.dependencies.is_into_dataframe(table)
    return is_frame or isinstance(table, str | PathLike | pl.LazyFrame)


def _blocks(
    source: Any, name: str, columns: Any = None, **options: Any
) -> Iterator[pl.DataFrame]:
    option = f"columns={{{{{name!r}: {{}}}}}}"
    rule = ColumnRule([_TABLES[name]], COUNT, columns=columns, option=option)
    for table in _tables(source):
        yield from Table(table, name, rule, **options).blocks()


def _frame(source: Any, name: str, **options: Any) -> pl.DataFrame:
    if blocks := list(_blocks(source, name, **options)):
        return pl.concat(blocks, how="vertical_relaxed")
    return pl.DataFrame(schema=dict.fromkeys([*_TABLES[name], "count"], pl.String))


def _triples(source: Any, nouns: Vocabulary, **options: Any) -> Phrases:
    """Read a table of triples, or phrases in any other form."""
    is_rows = isinstance(source, list | tuple) and source
    if _has_names(source) or (is_rows and fields_of(source[0])):
        source = read_triples(source, "triples", counts=True, **options)
    elif options.get("columns") is not None or options.get("header"):
        raise ValueError(
            "columns= and header= are for files, frames and lists of dicts. Give these "
            "triples as rows of subject, verb, object and any count, with no header."
        )
    return _with_names(source, nouns)


def _pairs(rows: pl.DataFrame, nouns: Vocabulary) -> list[Phrases]:
    """Return the transitive and the intransitive rows."""
    roles = pl.Series(_positions_among(rows["role"], ROLES))
    absent = pl.lit(str(ABSENT))
    is_object, is_intransitive = (roles == ROLES.index(role) for role in ROLES[1:])
    rows = rows.select(
        pl.when(is_object).then(absent).otherwise("noun").alias("subject"),
        "verb",
        pl.when(is_object).then("noun").otherwise(absent).alias("object"),
        "count",
    )
    both = rows.filter(~is_intransitive), rows.filter(is_intransitive)
    return [compact(_with_names(some, nouns)) for some in both]


def _with_names(rows: Any, known: Vocabulary, *others: Vocabulary) -> Phrases:
    """Read phrases. A noun is a known name if it has a capital or no other entry."""
    if isinstance(rows, pl.DataFrame) and rows.is_empty():
        return NO_PHRASES
    phrases = as_phrases(rows, needs_counts=True)
    words = list(phrases.nouns)
    for position, string in enumerate(phrases.arguments.written):
        if known.find(name := name_key(string)) >= 0 and (
            string != words[position]
            or all(each.find(string) < 0 for each in (known, *others))
        ):
            words[position] = name
    return replace(phrases, nouns=Vocabulary(words))


def _positions_among(column: pl.Series, allowed: Sequence[str]) -> np.ndarray:
    values, (ids,) = encode_words([column])
    positions = Vocabulary(map(str.lower, allowed)).ids([*values, ABSENT])[ids]
    if (positions < 0).any():
        raise ValueError(
            f"Column {column.name!r} holds {column[int(positions.argmin())]!r:.60}, "
            f"but only {', '.join(allowed[:-1])} and {allowed[-1]} are allowed. "
            "Rename or drop those rows."
        )
    return positions


def _contexts(blocks: Iterator[pl.DataFrame]) -> WordTable:
    """Make a word table whose rows and columns are in descending frequency."""
    words, contexts = dict[str, int](), dict[str, int]()
    matrix = _add_up(blocks, words, contexts)
    ones = [np.ones(length, matrix.dtype) for length in matrix.shape]
    names, order = _by_frequency(contexts, ones[0] @ matrix)
    totals, parts = (matrix @ ones[1]).astype(np.float64), []
    matrix = matrix.tocsc()  # spares sorting each row; each step frees a copy
    matrix = matrix[:, order]
    matrix = matrix.tocsr()
    matrix = downcast(matrix)
    for position in range(len(PARTS)):
        own, order = _by_frequency(words, totals[position :: len(PARTS)])
        order = order * len(PARTS) + position
        parts.append(Part(own, matrix[order], totals[order]))
    del matrix  # the table copies the rows
    return table_of(parts, names)


def _add_up(
    blocks: Iterator[pl.DataFrame], words: dict[str, int], contexts: dict[str, int]
) -> sparse.csr_array:
    """Return a matrix with a row for each word and part of speech."""
    cells: tuple[list[np.ndarray], ...] = [], [], []  # only ids outlive a block
    word_key = cache(normalize_word)  # every block has much the same words
    for block in blocks:
        tags, counts = _positions_among(block["pos"], _TAGS), block["count"]
        ids = _ids(block["word"], words, word_key)
        if (is_name := tags == _TAGS.index("PROPN")).any():
            ids[is_name] = _ids(block["word"].filter(is_name), words, name_key)
        cells[0].append(ids * len(PARTS) + _PART_OF_TAG[tags])
        cells[1].append(_ids(block["context"], contexts, word_key))
        counts = counts.shrink_dtype() if counts.dtype.is_integer() else counts
        cells[2].append(counts.to_numpy())
    if not (total := sum(each.sum(dtype=np.float64) for each in cells[2])):
        raise ValueError("The contexts table has no rows with a count above zero.")
    is_small = total < 2**31 and not any((each % 1).any() for each in cells[2])
    dtypes, arrays = (np.int32, np.int32, np.int32 if is_small else np.float64), []
    for parts, dtype in zip(cells, dtypes, strict=True):
        arrays.append(np.concatenate(parts, dtype=dtype, casting="unsafe"))
        parts.clear()  # before the next copy is made
    shape = len(words) * len(PARTS), len(contexts)
    matrix = sparse.csr_array((arrays[2], (arrays[0], arrays[1])), shape=shape)
    matrix.eliminate_zeros()
    return matrix


def _ids(
    column: pl.Series, known: dict[str, int], key: Callable[[str], str]
) -> np.ndarray:
    """Number a column's words, adding the new ones to those that are `known`."""
    words, (ids,) = encode_words([column], key)
    if ids.min() == ABSENT_ID:
        raise ValueError(
            f"Column {column.name!r} of the contexts holds {ABSENT!r}, which stands "
            "only for a missing subject or object. Drop those rows."
        )
    return np.array([known.setdefault(w, len(known)) for w in words], np.int32)[ids]


def _by_frequency(
    ids: dict[str, int], totals: np.ndarray
) -> tuple[Vocabulary, np.ndarray]:
    """Return the words that occur and their ids, by descending total, then spelling."""
    order = np.array([ids[word] for word in sorted(ids)], np.int32)
    order = order[np.argsort(-totals[order], kind="stable")[: np.count_nonzero(totals)]]
    return Vocabulary(ids).take(order), order
