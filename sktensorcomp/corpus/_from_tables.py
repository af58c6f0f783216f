"""From long tables of counts to a corpus."""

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
    PARTS,
    SLOTS,
    Phrases,
    Slots,
    Vocabulary,
    WordTable,
    compact,
    concatenate,
    encode_words,
    is_complete,
    name_key,
    normalize_word,
    role_contexts,
)
from ..io import COUNT, ColumnRule, Table, fields_of, read_triples
from ..reading import as_phrases, encode_written
from ._clause_counts import NO_PHRASES, ROLES, pairs_in, phrases_frame

_TABLES = {
    "contexts": ("word", "pos", "context"),
    "triples": SLOTS,
    "pairs": ("verb", "role", "noun"),
    "modifiers": ("modifier", "relation", "noun"),
}
_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_PART_OF_TAG = np.array([0, 0, 1, 2, 2], np.int32)  # positions in PARTS
_RELATIONS = ("amod", "compound")


def read_tables(
    contexts: Any, triples: Any, pairs: Any, modifiers: Any, **given: Any
) -> tuple[Any, ...]:
    """Return the word table and the counts of ``Corpus.from_tables``."""
    options = _options_by_table(**given)
    if triples is None:
        raise TypeError(
            "A corpus needs triples. With no context counts, call "
            "Corpus.from_tables(triples=...)."
        )
    if not isinstance(contexts, WordTable | None):
        contexts = _contexts(_blocks(contexts, "contexts", **options["contexts"]))
    nouns = Vocabulary() if contexts is None else contexts.nouns
    clauses = compact(_triples(triples, nouns, **options["triples"]))
    if contexts is None:
        contexts = role_contexts(clauses)
    if modifiers is not None:
        blocks = _blocks(modifiers, "modifiers", **options["modifiers"])
        contexts = contexts.with_modifiers(_modifiers(list(blocks), contexts))
    complete, own = is_complete(clauses), pairs_in(clauses)
    if pairs is None:
        return contexts, compact(clauses[complete]), compact(own)
    blocks = _blocks(pairs, "pairs", **options["pairs"])
    counted, intransitives = _pairs(list(blocks), nouns)
    if not complete.all():
        # As in from_tables(contexts, corpus.clauses, corpus.pairs), they may be there.
        both = compact(concatenate(counted, intransitives))
        if not phrases_frame(compact(own)).equals(phrases_frame(both)):
            counted = compact(concatenate(counted, pairs_in(clauses[~complete])))
    return contexts, compact(clauses[complete]), counted, intransitives


def _options_by_table(**given: Any) -> dict[str, dict[str, Any]]:
    """Unless tables are named, `columns` is for the triples and the rest for all."""
    options: dict[str, dict[str, Any]] = {table: {} for table in _TABLES}
    for name, value in given.items():
        if not (isinstance(value, Mapping) and set(value) <= set(_TABLES)):
            value = dict.fromkeys(["triples"] if name == "columns" else _TABLES, value)
        for table in value:
            options[table][name] = value[table]
    return options


def _blocks(
    source: Any, name: str, columns: Any = None, **options: Any
) -> Iterator[pl.DataFrame]:
    """Yield the rows of one table, or of a list of them."""
    option = f"columns={{{{{name!r}: {{}}}}}}"
    rule = ColumnRule([_TABLES[name]], COUNT, columns=columns, option=option)
    for each in source if _is_list_of_tables(source) else [source]:
        if not _is_empty(each):
            yield from Table(each, name, rule, **options).blocks()


def _is_list_of_tables(source: Any) -> bool:
    def is_table(item: Any) -> bool:
        if isinstance(item, list | tuple):
            return bool(item) and fields_of(item) is None and _is_row(item[0])
        is_frame = len(getattr(item, "shape", ())) == 2
        return is_frame or isinstance(item, str | PathLike | pl.LazyFrame)

    return (
        isinstance(source, list | tuple) and bool(source) and all(map(is_table, source))
    )


def _is_row(item: Any) -> bool:
    return isinstance(item, list | tuple) or fields_of(item) is not None


def _is_empty(source: Any) -> bool:
    return nw.dependencies.is_into_dataframe(source) and len(source) == 0


def _triples(source: Any, nouns: Vocabulary, **options: Any) -> Phrases:
    """Read a table of triples, or phrases in any other form."""
    if _is_list_of_tables(source):
        return reduce(
            concatenate, (_triples(each, nouns, **options) for each in source)
        )
    if _is_empty(source):
        return NO_PHRASES
    if (
        nw.dependencies.is_into_dataframe(source)
        or isinstance(source, str | PathLike | pl.LazyFrame)
        or (isinstance(source, list | tuple) and source and fields_of(source[0]))
    ):
        source = read_triples(source, "triples", counts=True, **options)
    elif options.get("columns") is not None or options.get("header"):
        raise ValueError(
            "columns= and header= are for files, frames and lists of dicts. Give these "
            "triples as rows of subject, verb, object and any count, with no header."
        )
    phrases = as_phrases(source, needs_counts=True)
    return _with_names(phrases, phrases.arguments, nouns)


def _pairs(blocks: list[pl.DataFrame], known: Vocabulary) -> tuple[Phrases, Phrases]:
    """Return the transitive and the intransitive rows."""
    if not blocks:
        return NO_PHRASES, NO_PHRASES
    frame = pl.concat(blocks, how="vertical_relaxed")
    roles = _positions_among(frame["role"], ROLES)
    is_object, is_intransitive = roles == 1, roles == 2
    nouns, written, (noun_ids,) = encode_written([frame["noun"]])
    verbs, (verb_ids,) = encode_words([frame["verb"]])
    ids = (
        np.where(is_object, ABSENT_ID, noun_ids),
        verb_ids,
        np.where(is_object, noun_ids, ABSENT_ID),
    )
    pairs = _with_names(_phrases(nouns, verbs, ids, frame), written, known)
    return compact(pairs[~is_intransitive]), compact(pairs[is_intransitive])


def _modifiers(blocks: list[pl.DataFrame], table: WordTable) -> Phrases:
    """Return phrases whose three slots are modifier, relation and noun."""
    if not blocks:
        return NO_PHRASES
    frame = pl.concat(blocks, how="vertical_relaxed")
    relations = _positions_among(frame["relation"], _RELATIONS)
    words, written, (modifiers, nouns) = encode_written(
        [frame["modifier"], frame["noun"]]
    )
    phrases = _phrases(
        words, Vocabulary(_RELATIONS), (modifiers, relations, nouns), frame
    )
    return compact(_with_names(phrases, written, table.nouns, table.adjectives))


def _with_names(
    phrases: Phrases, slots: Slots, known: Vocabulary, *others: Vocabulary
) -> Phrases:
    """Take a noun for a known name if it has a capital, or is no other word."""
    words = list(phrases.nouns)
    for position, string in enumerate(slots.written):
        if known.find(name := name_key(string)) >= 0 and (
            string != words[position]
            or all(each.find(string) < 0 for each in (known, *others))
        ):
            words[position] = name
    return replace(phrases, nouns=Vocabulary(words))


def _phrases(
    nouns: Vocabulary, verbs: Vocabulary, ids: Sequence[np.ndarray], frame: pl.DataFrame
) -> Phrases:
    codes = dict(zip(SLOTS, ids, strict=True))
    return Phrases(nouns, verbs, codes, frame["count"].to_numpy().astype(np.float64))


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
    """Make a word table whose rows and columns come by falling frequency."""
    words: dict[str, int] = {}
    contexts: dict[str, int] = {}
    matrix, is_whole = _add_up(blocks, words, contexts)
    ones = [np.ones(length, matrix.dtype) for length in matrix.shape]
    names, order = _by_frequency(contexts, ones[0] @ matrix)
    fields: dict[str, Any] = {"columns": names}
    totals = (matrix @ ones[1]).astype(np.float64)
    matrix = matrix.tocsc()  # spares sorting each row; each step frees a copy
    matrix = matrix[:, order]
    matrix = matrix.tocsr()
    if is_whole:
        matrix = matrix.astype(
            np.int32 if matrix.max() < 2**31 else np.int64, copy=False
        )
    else:
        matrix = matrix.astype(np.float32)
    for position, part in enumerate(PARTS):
        fields[f"{part}s"], order = _by_frequency(words, totals[position :: len(PARTS)])
        order = order * len(PARTS) + position
        fields[f"{part}_rows"], fields[f"{part}_frequencies"] = (
            matrix[order],
            totals[order],
        )
    del matrix  # the table copies the rows
    return WordTable(**fields)


def _add_up(
    blocks: Iterator[pl.DataFrame], words: dict[str, int], contexts: dict[str, int]
) -> tuple[sparse.csr_array, bool]:
    """Return a matrix with a row for each word and part, and whether it is whole."""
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
    is_whole = not any((each % 1).any() for each in cells[2])
    dtypes = np.int32, np.int32, np.int32 if is_whole and total < 2**31 else np.float64
    arrays = []
    for parts, dtype in zip(cells, dtypes, strict=True):
        arrays.append(np.concatenate(parts, dtype=dtype, casting="unsafe"))
        parts.clear()  # before the next copy is made
    shape = len(words) * len(PARTS), len(contexts)
    matrix = sparse.csr_array((arrays[2], (arrays[0], arrays[1])), shape=shape)
    matrix.eliminate_zeros()
    return matrix, is_whole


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
    return np.array([known.setdefault(word, len(known)) for word in words], np.int32)[
        ids
    ]


def _by_frequency(
    ids: dict[str, int], totals: np.ndarray
) -> tuple[Vocabulary, np.ndarray]:
    """Return the words that occur and their ids, by falling total, then by letter."""
    order = np.array([ids[word] for word in sorted(ids)], np.int32)
    order = order[np.argsort(-totals[order], kind="stable")[: np.count_nonzero(totals)]]
    return Vocabulary(ids).take(order), order
