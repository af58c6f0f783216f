"""Read word vectors from files, other libraries' objects, and encoders."""

import math
import os
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, dropwhile, islice
from pathlib import Path
from statistics import mode
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from .._utils import import_extra
from ._columns import is_named_like, is_number
from ._streams import MAX_LINE_LENGTH, Stream, open_stream, read_text, split_lines

# Where gensim, torchtext and fastText list their words.
_WORD_LISTS = ("index_to_key", "index2word", "itos", "words")
_OTHER_FORMATS = (
    ". If it is fastText's or gensim's own file, a workbook or Parquet, load it with "
    "its library and pass the model or the frame"
)
_SIZES = r"(?!0 1$)(\d{1,12}) ([1-9]\d{0,5})"  # "0 1" names two columns
_WORD_COLUMN = re.compile("(?i)((word|lemma|token|term|key|index|id|name|entity)s?)?")
_NO_DIMENSION = ("count", "id", "metadata")
_SAMPLE_LINES = 100


def read_vectors(
    source: Any, wanted: set[str] | None, key: Callable[[str], str], encoding: str
) -> tuple[list[str], np.ndarray, np.ndarray | None]:
    """Return the words as `key` spells them, their float32 rows, and any frequencies.

    Of the spellings of one word, that which is its own key is kept, or else the first.
    """
    source = getattr(source, "wv", source)
    spellings, rows = _words_and_rows(source, sorted(wanted or ()), encoding)
    if not spellings or len(spellings) != len(rows):
        raise ValueError(
            f"Got {len(spellings)} words and {len(rows)} vectors; give one vector for "
            "each word, and at least one word."
        )
    kept: dict[str, int] = {}
    for position, spelling in enumerate(spellings):
        if not isinstance(spelling, str):
            raise TypeError(
                f"Words must be strings, got {spelling!r:.60}. Convert the keys."
            )
        word = key(spelling) or spelling  # some files list U+00A0
        if wanted is None or word in wanted:
            first = kept.setdefault(word, position)
            kept[word] = position if spelling == word != spellings[first] else first
    if not kept:
        raise ValueError("None of these words has a vector. Check their spelling.")
    positions, counts = list(kept.values()), _real_counts(source, len(spellings))
    matrix = _stack(list(kept), rows, positions)
    return list(kept), matrix, None if counts is None else counts[positions]


def _stack(words: list[str], rows: Any, positions: list[int]) -> np.ndarray:
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        rows = rows if len(positions) == len(rows) else rows[positions]
    else:  # a torch tensor may track gradients, or be on another device
        rows = map(rows.__getitem__, positions)
        rows = [np.asarray(r.tolist() if hasattr(r, "detach") else r) for r in rows]
    width = rows[0].size
    for word, row in zip(words, rows, strict=True):
        if not word.isascii() and re.search("[\ud800-\udfff]", word):
            raise ValueError(
                f"The word {word!r:.60} has bytes that were not decoded. Read its "
                "source again in the right encoding."
            )
        if row.dtype.kind not in "biuf" or row.shape != (width,) or not width:
            raise ValueError(
                f"The vector of {word!r} has shape {row.shape} and type {row.dtype}; "
                f"every vector must be a flat row of {width or 'some'} numbers."
            )
    with np.errstate(over="ignore"):
        matrix = np.asarray(rows, np.float32)
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise ValueError(
            f"The vector of {words[finite.argmin()]!r} is not finite in float32. "
            "Correct it or leave the word out."
        )
    return matrix


def _real_counts(source: Any, n_words: int) -> np.ndarray | None:
    """Return gensim's counts, unless it invented them for a file or an added word."""
    counts = np.array(getattr(source, "expandos", {}).get("count", []), float)
    is_invented = (np.diff(np.sort(counts)) == 1).all() or not counts.all()
    return None if is_invented or len(counts) != n_words else counts


def _words_and_rows(source: Any, wanted: list[str], encoding: str) -> tuple[Any, Any]:
    if isinstance(source, str | os.PathLike):
        with open_stream(source, "the vectors") as stream:
            return _read_file(stream, encoding)
    if nw.dependencies.is_into_dataframe(source):
        return _from_frame(nw.from_native(source, eager_only=True))
    if hasattr(source, "index_to_key") and hasattr(source, "vectors"):
        # Rows that gensim allocated and never filled have no key.
        row_of = {w: i for i, w in enumerate(source.index_to_key) if w is not None}
        return _from_matrix(row_of, source.vectors)
    if hasattr(source, "encode"):
        if not wanted:
            raise ValueError("An encoder has no list of words. Pass some as words=.")
        return wanted, encode(source, [word.replace("_", " ") for word in wanted])
    vocab = getattr(source, "vocab", source)
    if hasattr(vectors := getattr(vocab, "vectors", vocab), "key2row"):
        return _from_spacy(getattr(vocab, "strings", None) or {}, vectors, wanted)
    if hasattr(source, "items"):
        source = source.items()
    elif name := next((name for name in _WORD_LISTS if hasattr(source, name)), None):
        source = [(word, source[word]) for word in getattr(source, name)]
    if isinstance(source, Iterable) and not hasattr(source, "shape"):
        items = list(source)
        if len(items) == 2 and _is_matrix(items[1]):
            return _from_matrix(*items)
        if all(isinstance(item, tuple | list) and len(item) == 2 for item in items):
            return [word for word, _ in items], [row for _, row in items]
    raise TypeError(
        "Vectors must be a mapping of words to vectors, (words, matrix), a frame, a "
        "path, a model of gensim, fastText or spaCy, or an object with encode(list of "
        f"str), not {type(source).__name__}."
    )


def _is_matrix(rows: Any) -> bool:
    if isinstance(rows, list) and rows:
        return np.ndim(rows[0]) == 1
    return len(getattr(rows, "shape", ())) == 2


def _from_matrix(words: Any, matrix: Any) -> tuple[Any, Any]:
    """Take a list of words, or words that map to their rows as a vectorizer's do."""
    if sparse.issparse(matrix):
        matrix = matrix.toarray()
    elif nw.dependencies.is_into_dataframe(matrix):
        matrix = nw.from_native(matrix, eager_only=True).to_numpy()
    if not isinstance(words, Mapping):
        return list(words), matrix
    if not np.isin(list(words.values()), np.arange(len(matrix))).all():
        raise ValueError(
            f"Each word must map to one of the matrix's {len(matrix):,} rows. Or give "
            "the words as a list, in the rows' order."
        )
    return list(words), [matrix[int(row)] for row in words.values()]


def _from_frame(frame: nw.DataFrame) -> tuple[Any, Any]:
    """Take words from a column or the index, and numbers from the other columns."""
    columns = {name: frame.get_column(name) for name in frame.columns}
    texts = [n for n, c in columns.items() if len(c) and isinstance(c.item(0), str)]
    words = [columns.pop(name).to_list() for name in texts]
    index = nw.maybe_get_index(frame)
    if index is not None and any(isinstance(word, str) for word in index[:1]):
        words += [] if list(index) in words else [list(index)]
    rest = [
        c
        for n, c in columns.items()
        if n != "" and not is_named_like(n, *_NO_DIMENSION)
    ]
    if len(words) == 1 and all(column.dtype.is_numeric() for column in rest):
        return words[0], np.array([column.to_numpy() for column in rest]).T
    if len(words) == len(rest) == 1:
        return words[0], rest[0].to_list()
    raise ValueError(
        "A frame of vectors needs a row for each word, the words in its index or in "
        "one column, and the numbers in the other columns or in one of lists. Drop any "
        "further columns; if the words name its columns, transpose it."
    )


def _from_spacy(strings: Any, vectors: Any, wanted: list[str]) -> tuple[Any, Any]:
    _check_has_vectors(vectors)
    if getattr(vectors, "mode", None) == "floret":  # n-grams, which list no word
        return wanted, [vectors[word] for word in wanted]
    row_of = {strings[k]: row for k, row in vectors.key2row.items() if k in strings}
    if len(row_of) < len(vectors.key2row):  # a table may keep only the words' hashes
        row_of |= {w: row for w in wanted if (row := vectors.find(key=w)) >= 0}
    if not row_of and not wanted:
        raise ValueError("These vectors keep no list of words. Pass one as words=.")
    words = sorted(filter(str.strip, row_of), key=row_of.__getitem__)
    return words, [vectors.data[row_of[word]] for word in words]


def _check_has_vectors(vectors: Any) -> None:
    if not vectors.size:
        raise ValueError(
            "This spaCy pipeline has no word vectors. Use one that has, such as "
            "en_core_web_md."
        )


def encode(encoder: Any, words: Sequence[str]) -> np.ndarray:
    """Return a float32 row for each word; zeros where spaCy has no vector."""
    encoder = loaded_encoder(encoder)
    if hasattr(encoder, "encode"):
        rows = np.array(encoder.encode(list(words)), dtype=np.float32)
    elif (vocab := getattr(encoder, "vocab", None)) is not None:
        _check_has_vectors(vocab.vectors)
        spellings = (w if vocab.has_vector(w) else w.lower() for w in words)
        rows = np.array([vocab.get_vector(w) for w in spellings], dtype=np.float32)
    else:
        raise TypeError(
            "encoder must have encode(list of str), or be a spaCy pipeline or the name "
            f"of a sentence-transformers model; got {encoder!r:.60}."
        )
    if rows.ndim != 2 or len(rows) != len(words) or not np.isfinite(rows).all():
        raise ValueError(
            f"encode gave an array of shape {rows.shape} for {len(words):,} words. It "
            "must give a row of finite numbers for each."
        )
    return rows


def loaded_encoder(encoder: Any) -> Any:
    """Return an encoder, or the sentence-transformers model that a string names."""
    return _load_encoder(encoder) if isinstance(encoder, str) else encoder


@cache
def _load_encoder(name: str) -> Any:
    return import_extra("sentence_transformers", "encoder").SentenceTransformer(name)


def _read_file(stream: Stream, encoding: str) -> tuple[Any, Any]:
    """Read word2vec's or GloVe's format, or a table in that shape."""
    path = stream.path
    sizes: Any = re.match(rf"{_SIZES} *\r?\n".encode(), stream.start)
    if sizes and _is_binary(stream.start[sizes.end() :], int(sizes[2])):
        stream.file.read(sizes.end())
        words, rows = _read_binary(stream, int(sizes[2]), encoding)
    else:
        lines = _filled_lines(path, read_text(stream, encoding, _OTHER_FORMATS))
        head = list(islice(lines, _SAMPLE_LINES))
        if sizes := head and re.fullmatch(_SIZES, head[0][1]):
            words, rows = _read_rows(path, chain(head[1:], lines), " ", int(sizes[2]))
        else:
            words, rows = _read_table(path, head, lines)
    if sizes and int(sizes[1]) != len(words):
        raise ValueError(
            f"{path} announces {int(sizes[1]):,} vectors but holds {len(words):,}. If "
            "it was cut on purpose, correct its first line."
        )
    return words, rows


def _is_binary(start: bytes, n_dims: int) -> bool:
    """Tell whether the bytes after the first word are binary."""
    numbers = start.partition(b" ")[2]
    fields = re.split(b"[\r\n]", numbers, maxsplit=1)[0].decode("latin-1").split()
    if len(fields) == n_dims and all(map(is_number, fields)):
        return False
    text = numbers[: 4 * n_dims].decode(errors="replace").removesuffix("\ufffd")
    return re.search("[\0-\x08\x0e-\x1f\x7f\ufffd]", text) is not None


def _read_binary(stream: Stream, n_dims: int, encoding: str) -> tuple[Any, Any]:
    """Read entries of a word, a space and the floats, perhaps with line feeds."""
    words, numbers, data, size = list[str](), bytearray(), b"", 4 * n_dims
    try:
        while len(data) < MAX_LINE_LENGTH + size and (more := stream.file.read(2**22)):
            data, start = data + more, 0
            while 0 <= (end := data.find(b" ", start)) < len(data) - size:
                words.append(data[start:end].removeprefix(b"\n").decode(encoding))
                start = end + 1 + size
                numbers += data[end + 1 : start]
            data = data[start:]
        cause = "is cut short, or not in float32" if data.strip() or not words else ""
    except (UnicodeError, LookupError):
        cause = f"has a word that is not {encoding}, the value of encoding="
    if cause:
        raise ValueError(
            f"{stream.path}, a binary word2vec file: entry {len(words) + 1:,} {cause}. "
            "Get the file again, or load it with gensim and pass the KeyedVectors."
        )
    return words, np.frombuffer(numbers, "<f4").reshape(-1, n_dims)


def _filled_lines(path: Path, texts: Iterator[str]) -> Iterator[tuple[int, str]]:
    for first, lines in split_lines(path, texts):
        for number, line in enumerate(lines, first):
            # Only spaces and tabs separate: other blanks occur in published words.
            line = line.replace("\t", " ").lstrip(" ").rstrip(" ,;|")
            if line:
                yield number, re.sub("  +", " ", line) if "  " in line else line


def _read_table(
    path: Path, head: list[tuple[int, str]], lines: Iterator[tuple[int, str]]
) -> tuple[Any, Any]:
    """Find the separator that gives most lines the most numbers, and skip a header."""
    sample = [line for _, line in reversed(head)] or [""]  # the last decides a tie
    widths = {s: mode(len(_numbers(line, s)) for line in sample) for s in " ,;|"}
    separator, n_dims = max(widths.items(), key=lambda item: item[1])
    if not n_dims:
        raise ValueError(
            f"{path} holds no vectors: each line must be a word and then its numbers, "
            "such as 'cat 0.1 -0.2', separated by spaces, tabs or commas."
        )

    def is_title(line: str) -> bool:
        return line.count(separator) < n_dims and not _numbers(line, separator)

    below = list(dropwhile(lambda each: is_title(each[1]), head))
    if _is_header(path, header := below[0][1], separator, n_dims, "." in sample[0]):
        # Files that were joined end to end repeat it.
        lines = (x for x in chain(below, lines) if x[1].lstrip("\ufeff") != header)
        head = []
    return _read_rows(path, chain(head, lines), separator, n_dims)


def _is_header(
    path: Path, line: str, separator: str, n_dims: int, has_fractions: bool
) -> bool:
    """Tell whether a line names columns, as ``word d1 d2`` or ``word 0 1``."""
    fields = [field.strip(' "') for field in line.split(separator)]
    keys, names = fields[:-n_dims], fields[-n_dims:]
    if len(names) < n_dims or len(keys) > 2:
        return False
    if any(_numbers(separator + name, separator) for name in names):
        is_named = all(map(_WORD_COLUMN.fullmatch, keys))
        starts = (0, 1) if is_named else (0,) * (n_dims > 2 and has_fractions)
        return any(names == [str(s + i) for i in range(n_dims)] for s in starts)
    others = [key for key in keys[1:] if not _WORD_COLUMN.fullmatch(key)]
    if others := others + [n for n in names if is_named_like(n, *_NO_DIMENSION)]:
        raise ValueError(
            f"{path} has a column {others[0]!r:.60}, which is neither the word nor a "
            "dimension. Remove it."
        )
    return True


def _numbers(line: str, separator: str) -> list[float]:
    """Parse the numbers that end a line. Its first field is always a word."""
    line = line.replace("\u2212", "-").replace('"', "")
    fields = (line.replace(",", ".") if separator == ";" else line).split(separator)
    numbers: list[float] = []
    with suppress(ValueError):  # which leaves those before the fault
        numbers.extend(map(float, fields[:0:-1]))
    return numbers[::-1]


@np.errstate(over="ignore")
def _read_rows(
    path: Path, lines: Iterable[tuple[int, str]], separator: str, n_dims: int
) -> tuple[Any, Any]:
    keys, data = [], bytearray()
    for number, line in lines:
        numbers, cause = _numbers(line, separator), ""
        key = line.rsplit(separator, n_dims)[0].strip(" ")
        row = np.array(numbers[-n_dims:], np.float32)
        # A further number could end the word, or start a vector that is too long.
        is_quoted = key.endswith('"') and key.count('"') == 2
        is_long = not is_quoted and any(map(math.isfinite, numbers[:-n_dims][-1:]))
        if is_long or len(row) < n_dims:
            cause = f"expected a word and {n_dims} numbers, found {len(numbers)}"
            cause += " (write a word like 'route 66' as 'route_66')" if is_long else ""
        elif not np.isfinite(row).all():
            cause = "the vector is not finite in float32"
        if cause or not key:
            raise ValueError(
                f"{path}, line {number}: {cause or 'the word is missing'}. Correct or "
                f"delete {reprlib.repr(line)}."
            )
        keys.append(key)
        data += row.data
    if not keys:
        raise ValueError(f"{path} holds no vectors.")
    rows = np.frombuffer(data, np.float32).reshape(-1, n_dims)
    counts_up = min(rows.shape) > 2 and (np.diff(rows[:, 0]) == 1).all()
    if counts_up and (rows[:, 1:] % 1).all():
        raise ValueError(f"{path} numbers its rows after the word. Remove that column.")
    return _bare_words(path, keys, separator), rows


def _bare_words(path: Path, keys: list[str], separator: str) -> list[str]:
    """Strip the row numbers and the quotes that a table's writer added."""
    index = re.compile(rf'^"?\d+"?[{separator}] *(?=.)')
    if all(map(index.match, keys)):
        keys = [index.sub("", key) for key in keys]
    # One such word may be a published one. Most of them show other columns or marks.
    odd = r"(^|[ ,;:|=\[(])-?\d*[.,]\d+|^-\d+$|^'.+'$|.[,;:|=]$"
    odd += rf'|^[^"]+[{separator}]| -?\d+$' * (separator != " ")
    if 2 * sum(1 for key in keys if re.search(odd, key)) > len(keys):
        raise ValueError(
            f"{path}: expected a word before each vector, but found the like of "
            f"{reprlib.repr(keys[0])}. Write rows like 'cat 0.1 -0.2', with one "
            "separator and no other columns, or pass a frame."
        )
    quoted = re.compile('"(.+)"')
    if separator == " " and not all(map(quoted.fullmatch, keys)):
        quoted = re.compile('"(?=.*(?: |""))(.+)"')  # others are published words
    return [m[1].replace('""', '"') if (m := quoted.fullmatch(k)) else k for k in keys]
