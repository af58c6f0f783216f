"""From long tables of counts to a corpus."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from os import PathLike
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import polars as pl

from ..core import (
    ABSENT,
    ABSENT_ID,
    NO_PHRASES,
    ROLES,
    SLOTS,
    Corpus,
    Phrases,
    Vocabulary,
    WordTable,
    as_phrases,
    assemble_corpus,
    compact,
    concatenate,
    encode_words,
    encode_written,
    is_complete,
    name_key,
    pairs_in,
    phrases_frame,
    role_contexts,
    with_modifiers,
    with_names,
)
from ._context_table import TAGS, Cells, context_table
from ._tables import read_table, stack, values_of

_TABLES = ("contexts", "triples", "pairs", "modifiers")
_RELATIONS = ("amod", "compound")


def corpus_from_tables(
    contexts: Any, triples: Any, pairs: Any, modifiers: Any, columns: Any, header: Any
) -> Corpus:
    """The work of ``Corpus.from_tables``."""
    options = _options_by_table(columns, header)
    if triples is None:
        raise TypeError(
            "A corpus needs triples. With no context counts, call "
            "Corpus.from_tables(triples=...)."
        )
    if not isinstance(contexts, WordTable | None):
        contexts = read_contexts(contexts, **options["contexts"])
    nouns = Vocabulary() if contexts is None else contexts.nouns
    clauses = compact(read_triples(triples, nouns, **options["triples"]))
    if contexts is None:
        contexts = role_contexts(clauses)
    if modifiers is not None:
        modifiers = read_modifiers(modifiers, contexts, **options["modifiers"])
        contexts = with_modifiers(contexts, modifiers)
    complete, own = is_complete(clauses), pairs_in(clauses)
    if pairs is None:
        return assemble_corpus(contexts, compact(clauses[complete]), compact(own))
    counted, intransitives = read_pairs(pairs, nouns, **options["pairs"])
    if not complete.all():
        # As in from_tables(contexts, corpus.clauses, corpus.pairs), they may be there.
        given = compact(concatenate(counted, intransitives))
        if not phrases_frame(compact(own)).equals(phrases_frame(given)):
            counted = compact(concatenate(counted, pairs_in(clauses[~complete])))
    return assemble_corpus(contexts, compact(clauses[complete]), counted, intransitives)


def _options_by_table(columns: Any, header: Any) -> dict[str, dict[str, Any]]:
    """Unless tables are named, `columns` is for the triples and `header` for all."""
    if not (isinstance(columns, Mapping) and set(columns) <= set(_TABLES)):
        columns = {"triples": columns}
    if not (isinstance(header, Mapping) and set(header) <= set(_TABLES)):
        header = dict.fromkeys(_TABLES, header)
    return {t: {"columns": columns.get(t), "header": header.get(t)} for t in _TABLES}


def read_contexts(source: Any, **options: Any) -> WordTable:
    """A ``word, pos, context, count`` table."""
    return context_table(_read_cells(source, options))


def _read_cells(source: Any, options: dict[str, Any]) -> Cells:
    frame = _read_all(source, ("word", "pos", "context"), "contexts", options)
    tags = _positions_among(frame["pos"], TAGS)
    words, (word_ids,) = _encode([frame["word"]])
    contexts, (context_ids,) = _encode([frame["context"]])
    for name, ids in (("word", word_ids), ("context", context_ids)):
        if ids.min() == ABSENT_ID:
            raise ValueError(
                f"Column {name!r} of the contexts holds {ABSENT!r}, which stands only "
                "for a missing subject or object. Drop those rows."
            )
    if (is_name := tags == TAGS.index("PROPN")).any():
        spellings = [*words, *map(name_key, words)]
        words = Vocabulary(sorted(set(spellings)))
        word_ids = words.ids(spellings).reshape(2, -1)[is_name.view("i1"), word_ids]
    return Cells(words, contexts, word_ids, tags, context_ids, frame["count"])


def read_triples(source: Any, nouns: Vocabulary, **options: Any) -> Phrases:
    """A ``subject, verb, object, count`` table, or phrases in any other form."""
    if isinstance(source, list | tuple) and source and all(map(_is_table, source)):
        parts = (read_triples(each, nouns, **options) for each in source)
        return reduce(concatenate, parts)
    if _is_empty(source):
        return NO_PHRASES
    is_frame = nw.dependencies.is_into_dataframe(source)
    if is_frame or isinstance(source, str | PathLike | pl.LazyFrame):
        source = read_table(source, SLOTS, name="triples", **options)
    elif options.get("columns") is not None or options.get("header"):
        raise ValueError(
            "columns= and header= are for files and frames. Give these triples as "
            "rows of subject, verb, object and any count, with no header."
        )
    return with_names(as_phrases(source), nouns)


def read_pairs(
    source: Any, known: Vocabulary, **options: Any
) -> tuple[Phrases, Phrases]:
    """A ``verb, role, noun, count`` table: its transitive and intransitive rows."""
    if _is_empty(source):
        return NO_PHRASES, NO_PHRASES
    frame = _read_all(source, ("verb", "role", "noun"), "pairs", options)
    roles = _positions_among(frame["role"], ROLES)
    is_object, is_intransitive = roles == 1, roles == 2
    nouns, (noun_ids,) = _encode([frame["noun"]], encode_written)
    verbs, (verb_ids,) = _encode([frame["verb"]])
    codes = {
        "subject": np.where(is_object, ABSENT_ID, noun_ids),
        "verb": verb_ids,
        "object": np.where(is_object, noun_ids, ABSENT_ID),
    }
    pairs = with_names(_phrases(nouns, verbs, codes, frame), known)
    return compact(pairs[~is_intransitive]), compact(pairs[is_intransitive])


def read_modifiers(source: Any, table: WordTable, **options: Any) -> Phrases:
    """A ``modifier, relation, noun, count`` table, with those as the three slots."""
    if _is_empty(source):
        return NO_PHRASES
    frame = _read_all(source, ("modifier", "relation", "noun"), "modifiers", options)
    relations = _positions_among(frame["relation"], _RELATIONS)
    columns = [frame["modifier"], frame["noun"]]
    words, (modifiers, nouns) = _encode(columns, encode_written)
    codes = dict(zip(SLOTS, (modifiers, relations, nouns), strict=True))
    phrases = _phrases(words, Vocabulary(_RELATIONS), codes, frame)
    return compact(with_names(phrases, table.nouns, table.adjectives))


def _read_all(
    source: Any, names: Sequence[str], name: str, options: dict[str, Any]
) -> pl.DataFrame:
    """One table, or a list of them end to end, with its words as Enums."""
    sources = source if isinstance(source, list | tuple) else [source]
    if not sources:
        raise ValueError(f"{name} is an empty list. Give a table, or a list of them.")
    sources = [each for each in sources if not _is_empty(each)] or sources
    frames = [
        read_table(each, names, name=name, key=name, lean=True, **options)
        for each in sources
    ]
    return stack(frames)


def _is_table(source: Any) -> bool:
    """Whether an item of a list is a table, and not one phrase."""
    if isinstance(source, list | tuple):
        return bool(source) and isinstance(source[0], list | tuple)
    return isinstance(source, str | PathLike) or len(getattr(source, "shape", ())) == 2


def _is_empty(source: Any) -> bool:
    return nw.dependencies.is_into_dataframe(source) and len(source) == 0


def _phrases(
    nouns: Vocabulary, verbs: Vocabulary, ids: dict[str, Any], frame: pl.DataFrame
) -> Phrases:
    codes = {slot: each.astype(np.int32) for slot, each in ids.items()}
    return Phrases(nouns, verbs, codes, frame["count"].to_numpy().astype(np.float64))


def _encode(
    columns: list[pl.Series], encode: Callable[..., Any] = encode_words
) -> tuple[Vocabulary, list[np.ndarray]]:
    """What `encode` would make of the strings of some Enums, with narrow ids."""
    used = [column.unique() for column in columns]
    words, used_ids = encode([values.cast(pl.String) for values in used])
    found, dtype = [], np.min_scalar_type(-len(words) - 1)
    for column, values, ids in zip(columns, used, used_ids, strict=True):
        id_of_code = np.zeros(len(values_of(column)), dtype)
        id_of_code[values.to_physical().to_numpy()] = ids
        found.append(id_of_code[column.to_physical().to_numpy()])
    return words, found


def _positions_among(column: pl.Series, allowed: Sequence[str]) -> np.ndarray:
    values, (ids,) = _encode([column])
    positions = Vocabulary(map(str.lower, allowed)).ids(values)
    if (positions < 0).any():
        raise ValueError(
            f"Column {column.name!r} holds {values[positions.argmin()]!r:.60}, but "
            f"only {', '.join(allowed[:-1])} and {allowed[-1]} are allowed. Rename or "
            "drop those rows."
        )
    return positions.astype(np.int8)[ids]
