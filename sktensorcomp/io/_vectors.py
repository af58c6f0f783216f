"""A word table from a file of vectors, or from another library's object."""

import os
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from .._utils import import_extra
from ..core import ABSENT, Vocabulary, WordTable, is_text, normalize_word, word_set
from ._column_names import is_count, is_no_count
from ._vector_files import read_vector_file

# Where gensim, torchtext and fastText list their words.
_WORD_LISTS = ("index_to_key", "index2word", "itos", "words")


def table_from_vectors(
    cls: type[WordTable], source: Any, only: Any, encoding: str
) -> WordTable:
    """Do the work of ``WordTable.from_vectors``."""
    wanted = None if only is None else _words_of(only)
    spellings, rows, frequencies = _read_vectors(source, wanted, encoding)
    chosen: dict[str, int] = {}
    for position, spelling in enumerate(spellings):
        word = normalize_word(spelling) or spelling  # some files list U+00A0
        first = chosen.setdefault(word, position)
        if spelling == word != spellings[first]:
            chosen[word] = position
    if wanted is not None:
        chosen = {word: position for word, position in chosen.items() if word in wanted}
        if not chosen:
            raise ValueError("None of these words has a vector. Check their spelling.")
    words, kept = Vocabulary(chosen), list(chosen.values())
    if len(kept) < len(rows):
        rows = rows[kept]
        frequencies = None if frequencies is None else frequencies[kept]
    both = {"noun_frequencies": frequencies, "verb_frequencies": frequencies}
    return cls(words, rows, words, rows, **both)  # type: ignore[arg-type]


def _words_of(words: Any) -> set[str]:
    if hasattr(words, "contexts") and hasattr(words, "counts"):  # a Corpus
        parts = words.contexts, words.counts.clauses
        words = [(part.nouns, part.verbs) for part in parts]
    return word_set(words, "words") - {ABSENT}


def _read_vectors(
    source: Any, wanted: set[str] | None, encoding: str
) -> tuple[list[str], np.ndarray, np.ndarray | None]:
    """Return the words as written, their float32 rows, and frequencies if known."""
    if isinstance(source, str | os.PathLike):
        words, rows = read_vector_file(source, encoding)
        return words, _finite(words, rows), None
    if nw.dependencies.is_into_dataframe(source):
        return *_stack(*_from_frame(nw.from_native(source, eager_only=True))), None
    source = getattr(source, "wv", source)
    if hasattr(source, "index_to_key") and hasattr(source, "vectors"):
        # Rows that were allocated and never filled have no key.
        used = [i for i, key in enumerate(source.index_to_key) if key is not None]
        words = [source.index_to_key[i] for i in used]
        found = _stack(words, [source.vectors[i] for i in used])
        return *found, _frequencies(source, used)
    if hasattr(source, "encode"):
        if not wanted:
            raise ValueError("An encoder has no list of words. Pass some as words=.")
        words = sorted(wanted)
        return words, encode(source, [w.replace("_", " ") for w in words]), None
    vocab = getattr(source, "vocab", source)
    if hasattr(vectors := getattr(vocab, "vectors", vocab), "key2row"):
        return *_stack(*_from_spacy(vocab, vectors, wanted)), None
    return *_stack(*_from_container(source)), None


def _frequencies(keyed_vectors: Any, used: list[int]) -> np.ndarray | None:
    counts = np.array(getattr(keyed_vectors, "expandos", {}).get("count", []), float)
    if len(counts) != len(keyed_vectors.index_to_key):
        return None
    # gensim gives an added word zero, and counts down where a file had no counts.
    counts = counts[used]
    is_invented = (np.diff(np.sort(counts)) == 1).all()
    return counts if counts.all() and not is_invented else None


def _from_frame(frame: nw.DataFrame) -> tuple[Any, Any]:
    """Words in a column or in the index; numbers in columns, or in one of lists."""
    columns = {name: frame.get_column(name) for name in frame.columns}
    texts = [n for n, c in columns.items() if len(c) and isinstance(c.item(0), str)]
    lists = [columns.pop(name).to_list() for name in texts]
    index = nw.maybe_get_index(frame)
    if index is not None and any(isinstance(word, str) for word in index[:1]):
        lists += [] if list(index) in lists else [list(index)]
    others = [
        column
        for name, column in columns.items()
        if not (name == "" or is_no_count(name) or is_count(name))
    ]
    if len(lists) == len(others) == 1 and not others[0].dtype.is_numeric():
        return lists[0], others[0].to_list()
    if len(lists) == 1 and all(column.dtype.is_numeric() for column in others):
        return lists[0], np.array([column.to_numpy() for column in others]).T
    raise ValueError(
        "A frame of vectors needs a row for each word, the words in its index or in "
        "one column, and the numbers in the other columns or in one of lists. Drop any "
        "further columns; if the words name its columns, transpose it."
    )


def _from_spacy(vocab: Any, vectors: Any, wanted: set[str] | None) -> tuple[Any, Any]:
    check_has_vectors(vectors)
    if getattr(vectors, "mode", None) == "floret":  # n-grams, which list no word
        words = sorted(wanted or ())
        return words, [vectors[word] for word in words]
    strings = getattr(vocab, "strings", None) or {}
    row_of = {strings[k]: row for k, row in vectors.key2row.items() if k in strings}
    if len(row_of) < len(vectors.key2row):  # a table may keep only the words' hashes
        asked = {word: vectors.find(key=word) for word in sorted(wanted or ())}
        row_of |= {word: row for word, row in asked.items() if row >= 0}
    if not row_of and not wanted:
        raise ValueError("These vectors keep no list of words. Pass one as words=.")
    words = sorted(filter(str.strip, row_of), key=row_of.__getitem__)
    return words, [vectors.data[row_of[word]] for word in words]


def _from_container(source: Any) -> tuple[Any, Any]:
    if hasattr(source, "items"):
        source = source.items()
    elif name := next((name for name in _WORD_LISTS if hasattr(source, name)), None):
        source = [(word, source[word]) for word in getattr(source, name)]
    if isinstance(source, Iterable) and not hasattr(source, "shape"):
        items = list(source)
        if len(items) == 2 and _is_matrix(items[1]):
            return _with_matrix(*items)
        if all(isinstance(item, tuple | list) and len(item) == 2 for item in items):
            return [word for word, _ in items], [row for _, row in items]
    raise TypeError(
        "Vectors must be a mapping of words to vectors, (words, matrix), a frame, a "
        "path, a model of gensim, fastText or spaCy, or an object with encode(list of "
        f"str), not {type(source).__name__}."
    )


def _with_matrix(words: Any, matrix: Any) -> tuple[Any, Any]:
    """The words may be a list, or map to their rows as a vectorizer's do."""
    if sparse.issparse(matrix):
        matrix = matrix.toarray()
    elif nw.dependencies.is_into_dataframe(matrix):
        matrix = nw.from_native(matrix, eager_only=True).to_numpy()
    if not isinstance(words, Mapping):
        return list(words), matrix
    if not all(
        isinstance(r, Integral) and int(r) in range(len(matrix)) for r in words.values()
    ):
        raise ValueError(
            f"Each word must map to one of the matrix's {len(matrix):,} rows. Or give "
            "the words as a list, in the rows' order."
        )
    return list(words), [matrix[row] for row in words.values()]


def _is_matrix(rows: Any) -> bool:
    if isinstance(rows, list) and rows:
        return np.ndim(rows[0]) == 1
    return len(getattr(rows, "shape", ())) == 2


def _stack(words: Sequence[Any], rows: Any) -> tuple[list[str], np.ndarray]:
    if not words or len(words) != len(rows):
        raise ValueError(
            f"Got {len(words)} words and {len(rows)} vectors; give one vector for "
            "each word, and at least one word."
        )
    vectors = np.empty((len(words), _as_array(rows[0]).size), dtype=np.float32)
    for word, row, vector in zip(words, map(_as_array, rows), vectors, strict=True):
        if not isinstance(word, str):
            raise TypeError(
                f"Words must be strings, got {reprlib.repr(word)}. Convert the keys."
            )
        if not is_text(word):
            raise ValueError(
                f"The word {word!r:.60} has bytes that were not decoded. Read its "
                "source again in the right encoding."
            )
        if row.dtype.kind not in "biuf" or row.shape != vector.shape or not row.size:
            raise ValueError(
                f"The vector of {word!r} has shape {row.shape} and type {row.dtype}; "
                f"every vector must be a flat row of {vector.size or 'some'} numbers."
            )
        with np.errstate(over="ignore"):
            vector[:] = row
    words = list(map(str, words))
    return words, _finite(words, vectors)


def _as_array(row: Any) -> np.ndarray:
    # A torch tensor may track gradients, or be on another device.
    return np.asarray(row.tolist() if hasattr(row, "detach") else row)


def _finite(words: list[str], vectors: np.ndarray) -> np.ndarray:
    finite = np.isfinite(vectors).all(axis=1)
    if not finite.all():
        raise ValueError(
            f"The vector of {words[finite.argmin()]!r} is not finite in float32. "
            "Correct it or leave the word out."
        )
    return vectors


def encode(encoder: Any, words: Sequence[str]) -> np.ndarray:
    """A float32 row for each word; zeros where a spaCy pipeline has no vector."""
    if hasattr(encoder := load_encoder(encoder), "encode"):
        rows = np.array(encoder.encode(list(words)), dtype=np.float32)
    else:
        vocab = encoder.vocab
        check_has_vectors(vocab.vectors)
        spellings = (w if vocab.has_vector(w) else w.lower() for w in words)
        rows = np.array([vocab.get_vector(w) for w in spellings], dtype=np.float32)
    if rows.ndim != 2 or len(rows) != len(words) or not np.isfinite(rows).all():
        raise ValueError(
            f"encode gave an array of shape {rows.shape} for {len(words):,} words. It "
            "must give a row of finite numbers for each."
        )
    return rows


def load_encoder(encoder: Any) -> Any:
    """An object that ``encode`` takes, from that or a sentence-transformers name."""
    if isinstance(encoder, str):
        return _by_name(encoder)
    if not (hasattr(encoder, "encode") or hasattr(encoder, "vocab")):
        raise TypeError(
            "encoder must have encode(list of str), or be a spaCy pipeline or the name "
            f"of a sentence-transformers model; got {encoder!r:.60}."
        )
    return encoder


@cache
def _by_name(name: str) -> Any:
    return import_extra("sentence_transformers", "encoder").SentenceTransformer(name)


def check_has_vectors(vectors: Any) -> None:
    """Refuse spaCy's table of vectors if it is empty."""
    if not vectors.size:
        raise ValueError(
            "This spaCy pipeline has no word vectors. Use one that has, such as "
            "en_core_web_md."
        )
