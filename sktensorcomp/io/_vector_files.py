"""Word vectors from text files, mappings, gensim, spaCy and encoders."""

import os
import re
import reprlib
from collections.abc import Mapping
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import polars as pl

from ..core import ABSENT, Corpus, WordTable, normalize_word, word_set
from ..reading import encode
from ._delimited import existing_file, read_lines

_SAMPLE_ROWS = 100


def table_from_vectors(cls: type[WordTable], source: Any, only: Any) -> WordTable:
    """The work of ``WordTable.from_vectors``."""
    wanted = None if only is None else _words_of(only)
    spellings, rows, frequencies = read_vectors(source, wanted)
    first: dict[str, int] = {}
    for position, spelling in enumerate(spellings):
        first.setdefault(normalize_word(spelling), position)
    if wanted is not None:
        first = {word: position for word, position in first.items() if word in wanted}
        if not first:
            raise ValueError("None of these words has a vector. Check their spelling.")
    words, kept = list(first), list(first.values())
    if len(kept) < len(rows):
        rows = rows[kept]
        frequencies = None if frequencies is None else frequencies[kept]
    both = {"noun_frequencies": frequencies, "verb_frequencies": frequencies}
    return cls(words, rows, words, rows, **both)  # type: ignore[arg-type]


def _words_of(words: Any) -> set[str]:
    if isinstance(words, Corpus):
        parts = words.contexts, words.counts.clauses()
        words = [(part.nouns, part.verbs) for part in parts]
    return word_set(words, "words") - {ABSENT}


def read_vectors(
    source: Any, wanted: set[str] | None = None
) -> tuple[list[str], np.ndarray, np.ndarray | None]:
    """Return the words as written, their float32 rows, and frequencies if known."""
    if isinstance(source, str | os.PathLike):
        return *_read_text(existing_file(source, "the vectors")), None
    if hasattr(source, "index_to_key") and hasattr(source, "vectors"):
        words = list(source.index_to_key)
        return words, _stack(words, source.vectors), _frequencies(source)
    if isinstance(source, Mapping):
        words = list(source)
        return words, _stack(words, list(source.values())), None
    if hasattr(source, "encode"):
        if not wanted:
            raise ValueError("An encoder has no list of words. Pass some as words=.")
        words = sorted(wanted)
        return words, encode(source, [w.replace("_", " ") for w in words]), None
    if hasattr(getattr(source, "vocab", None), "strings"):
        vocab = source.vocab
        keys = sorted(vocab.vectors.key2row, key=vocab.vectors.key2row.get)
        words = [vocab.strings[key] for key in keys if key in vocab.strings]
        # Floret vectors are made of character n-grams, and list no word.
        words = [word for word in words if word.strip()] or sorted(wanted or ())
        return words, encode(source, words), None
    raise TypeError(
        "Vectors must be a mapping of words to vectors, KeyedVectors (a gensim "
        "model's .wv), the path of a text file, a spaCy pipeline or an object with "
        f"encode(list of str), not {type(source).__name__}."
    )


def _frequencies(keyed_vectors: Any) -> np.ndarray | None:
    counts = np.array(getattr(keyed_vectors, "expandos", {}).get("count", []), float)
    n_words = len(keyed_vectors.index_to_key)
    # gensim counts down from the number of words when a file gave it no counts.
    invented = np.array_equal(counts, np.arange(n_words, 0, -1))
    return counts if len(counts) == n_words and counts.any() and not invented else None


def _stack(words: list[str], rows: Any) -> np.ndarray:
    if not words or len(words) != len(rows):
        raise ValueError(
            f"Got {len(words)} words and {len(rows)} vectors; give one vector for "
            "each word, and at least one word."
        )
    vectors = np.empty((len(words), np.size(rows[0])), dtype=np.float32)
    for word, row, vector in zip(words, rows, vectors, strict=True):
        if not isinstance(word, str):
            raise TypeError(f"Words must be strings, got {reprlib.repr(word)}.")
        row = np.asarray(row)
        if row.dtype.kind not in "biuf" or row.shape != vector.shape or not row.size:
            raise ValueError(
                f"The vector of {word!r} has shape {row.shape} and type {row.dtype}; "
                f"every vector must be a flat row of {vector.size or 'some'} numbers."
            )
        with np.errstate(over="ignore"):
            vector[:] = row
    finite = np.isfinite(vectors).all(axis=1)
    if not finite.all():
        raise ValueError(
            f"The vector of {words[finite.argmin()]!r} is not finite in float32. "
            "Correct it or leave the word out."
        )
    return vectors


def _read_text(path: Path) -> tuple[list[str], np.ndarray]:
    """Read word2vec's text format, or GloVe's, which lacks the first line."""
    words: list[str] = []
    parts = []
    n_words, n_dims = None, None
    for block in read_lines(path):
        # Only spaces and tabs separate: other blanks occur in published words.
        text = pl.col("text").str.strip_chars(" \t")
        text = text.str.replace_all(r"\t[ \t]*| [ \t]+", " ")
        rows = block.with_columns(text).filter(pl.col("text") != "")
        if n_dims is None and len(rows):
            if header := re.fullmatch(r"(\d+) ([1-9]\d*)", rows["text"][0]):
                (n_words, n_dims), rows = map(int, header.groups()), rows[1:]
            else:
                n_dims = mode(map(_count_numbers, rows["text"].head(_SAMPLE_ROWS)))
        if n_dims == 0:
            raise ValueError(
                f"{path} holds no vectors: each line must be a word and then its "
                "numbers, such as 'cat 0.1 -0.2', separated by spaces or tabs."
            )
        if n_dims and len(rows):
            keys, vectors = _parse_rows(path, rows, n_dims)
            words += keys
            parts.append(vectors)
    if not words:
        raise ValueError(f"{path} holds no vectors.")
    if all(re.fullmatch(r"-?\d[\d.e-]*", word) for word in words) and any(
        "." in word for word in words
    ):
        raise ValueError(f"{path} holds only numbers. Start each line with its word.")
    if n_words not in (None, len(words)):
        raise ValueError(
            f"{path} announces {n_words:,} vectors but holds {len(words):,}. If it "
            "was cut on purpose, correct or delete its first line."
        )
    return words, np.concatenate(parts)


def _count_numbers(text: str) -> int:
    """Count the numbers that end a line; its first field is always a word."""
    numbers = pl.Series(text.split(" ")[:0:-1], dtype=pl.String)
    numbers = numbers.cast(pl.Float32, strict=False)
    return numbers.is_null().arg_true()[0] if numbers.has_nulls() else len(numbers)


def _parse_rows(
    path: Path, rows: pl.DataFrame, n_dims: int
) -> tuple[list[str], np.ndarray]:
    def refuse(wrong: pl.Series | np.ndarray) -> None:
        if not wrong.any():
            return
        line, text = rows.row(int(np.argmax(np.asarray(wrong))))
        found = _count_numbers(text)
        cause = f"expected a word and {n_dims} numbers, but it ends in {found}"
        if found == n_dims:
            cause = "the vector is not finite in float32"
        elif found > n_dims:
            cause += " (write a word like 'route 66' as 'route_66')"
        raise ValueError(
            f"{path}, line {line}: {cause}. Correct or delete {reprlib.repr(text)}."
        )

    fields = rows["text"].str.split(" ")
    key_length = fields.list.len().cast(pl.Int64) - n_dims
    refuse(key_length < 1)
    keys = fields.list.slice(0, pl.lit(key_length))
    # Such a number could end the word or start a vector that is too long.
    ends_in_number = keys.list.last().cast(pl.Float32, strict=False).is_finite()
    refuse((key_length > 1) & ends_in_number.fill_null(False))
    numbers = fields.list.tail(n_dims).explode().cast(pl.Float32, strict=False)
    vectors = numbers.to_numpy().reshape(-1, n_dims)
    refuse(~np.isfinite(vectors).all(axis=1))
    return keys.list.join(" ").to_list(), vectors
