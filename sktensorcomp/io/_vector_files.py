"""Word vectors from word2vec's and GloVe's files, and from tables in that shape."""

import re
import reprlib
from pathlib import Path
from statistics import mode

import numpy as np
import polars as pl

from .._utils import StrPath
from ..core import is_count, is_no_count
from ._streams import MAX_LINE_LENGTH, Stream, open_stream, read_lines

_SAMPLE_ROWS = 100
_OTHER_FORMATS = (
    ". If it is fastText's or gensim's own file, a workbook or Parquet, load it with "
    "its library and pass the model or the frame"
)
_SIZES = r"(?!0 1$)(\d{1,12}) ([1-9]\d{0,5})"  # "0 1" names two columns
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_WORD_COLUMNS = re.compile(
    r"(?i)((unnamed: 0|word|lemma|token|term|key|vocab|index|id|name|entity)s? *)*"
)


def read_vector_file(source: StrPath) -> tuple[list[str], np.ndarray]:
    """Return the words as written, and their float32 rows."""
    n_words: int | None
    with open_stream(source, "the vectors") as stream:
        sizes = re.match(rf"{_SIZES} *\r?\n".encode(), stream.start)
        if sizes and _is_binary(stream.start[sizes.end() :], int(sizes[2])):
            stream.file.read(sizes.end())
            n_words, (words, rows) = int(sizes[1]), _read_binary(stream, int(sizes[2]))
        else:
            n_words, words, rows = _read_text(stream)
    if n_words not in (None, len(words)):
        raise ValueError(
            f"{stream.path} announces {n_words:,} vectors but holds {len(words):,}. If "
            "it was cut on purpose, correct its first line."
        )
    return words, rows


def _is_binary(start: bytes, n_dims: int) -> bool:
    """Whether the bytes after the first word are no text."""
    numbers = start.partition(b" ")[2]
    fields = re.split(b"[\r\n]", numbers, maxsplit=1)[0].decode("latin-1").split()
    if len(fields) == n_dims and all(re.fullmatch(_NUMBER, each) for each in fields):
        return False
    text = numbers[: 4 * n_dims].decode(errors="replace").removesuffix("\ufffd")
    return re.search("[\0-\x08\x0e-\x1f\x7f\ufffd]", text) is not None


def _read_binary(stream: Stream, n_dims: int) -> tuple[list[str], np.ndarray]:
    """Read entries of a word, a space and the floats, perhaps with line feeds."""
    words: list[str] = []
    numbers, data, size = bytearray(), b"", 4 * n_dims
    try:
        while len(data) < MAX_LINE_LENGTH + size and (more := stream.file.read(2**22)):
            data, start = data + more, 0
            while 0 <= (end := data.find(b" ", start)) < len(data) - size:
                words.append(data[start:end].removeprefix(b"\n").decode())
                start = end + 1 + size
                numbers += data[end + 1 : start]
            data = data[start:]
        cause = "is cut short, or not in float32" if data.strip() or not words else ""
    except UnicodeDecodeError:
        cause = "has a word that is not UTF-8"
    if cause:
        raise ValueError(
            f"{stream.path}, a binary word2vec file: entry {len(words) + 1:,} {cause}. "
            "Get the file again, or load it with gensim and pass the KeyedVectors."
        )
    return words, np.frombuffer(numbers, "<f4").reshape(len(words), n_dims)


def _read_text(stream: Stream) -> tuple[int | None, list[str], np.ndarray]:
    """Return also the number of words, if the first line gives it."""
    path, keys, parts = stream.path, [], []
    n_words, n_dims, separator, header = None, None, "", None
    for block in read_lines(stream, _OTHER_FORMATS):
        # Only spaces and tabs separate: other blanks occur in published words.
        text = pl.col("text").str.strip_chars_start(" \t").str.strip_chars_end(" \t,;|")
        text = text.str.replace_all(r"\t[ \t]*| [ \t]+", " ")
        rows = block.to_frame().with_columns(text).filter(pl.col("text") != "")
        if n_dims is None and len(rows):
            if sizes := re.fullmatch(_SIZES, rows["text"][0]):
                (n_words, n_dims), rows = map(int, sizes.groups()), rows[1:]
                separator = " "
            else:
                sample = rows["text"].head(_SAMPLE_ROWS)
                separator, n_dims = _find_layout(path, sample)
                if _has_header(path, sample, separator, n_dims):
                    header = sample[0]
        if header:  # which files joined end to end repeat
            rows = rows.filter(pl.col("text").str.strip_prefix("\ufeff") != header)
        if n_dims and len(rows):
            found = _parse_rows(path, rows, separator, n_dims)
            keys.append(found[0])
            parts.append(found[1])
    if not keys:
        raise ValueError(f"{path} holds no vectors.")
    vectors = np.concatenate(parts)
    start = vectors[:_SAMPLE_ROWS]
    if (
        min(start.shape) > 2
        and (np.diff(start[:, 0]) == 1).all()
        and (start[:, 1:] % 1).all()
    ):
        raise ValueError(f"{path} numbers its rows after the word. Remove that column.")
    return n_words, _words(path, pl.concat(keys), separator), vectors


def _find_layout(path: Path, sample: pl.Series) -> tuple[str, int]:
    """The separator that gives the most numbers on a usual line, and how many."""
    # The last line decides a tie, since the first may be a header.
    lines = sample.to_list()[::-1]
    found = {s: mode(_count_numbers(line, s) for line in lines) for s in " ,;|"}
    if not found[separator := max(found, key=found.__getitem__)]:
        raise ValueError(
            f"{path} holds no vectors: each line must be a word and then its numbers, "
            "such as 'cat 0.1 -0.2', separated by spaces, tabs or commas."
        )
    return separator, found[separator]


def _has_header(path: Path, sample: pl.Series, separator: str, n_dims: int) -> bool:
    """Whether the first line names columns, as in ``word d1 d2`` or ``word 0 1``."""
    fields = [field.strip(' "') for field in sample[0].split(separator)]
    key, names = " ".join(fields[:-n_dims]).strip(), fields[-n_dims:]
    if len(names) < n_dims:
        return False
    if _as_numbers(pl.Series(names), separator).is_null().all():
        if len(fields) > n_dims + 2:
            return False
        others = [n for n in fields[1:-n_dims] if not _WORD_COLUMNS.fullmatch(n)]
        others += [n for n in names if is_no_count(n) or is_count(n)]
        if others:
            raise ValueError(
                f"{path} has a column {others[0]!r:.60}, which is neither the word nor "
                "a dimension. Remove it."
            )
        return True
    if _WORD_COLUMNS.fullmatch(key):
        return any(names == [str(i + j) for j in range(n_dims)] for i in (0, 1))
    n_points = sample[1:].str.count_matches(".", literal=True)
    is_apart = n_dims > 2 and len(sample) > 1 and (n_points >= n_dims).all()
    return is_apart and names == list(map(str, range(n_dims)))


def _as_numbers(fields: pl.Series, separator: str) -> pl.Series:
    numbers = fields.cast(pl.Float32, strict=False)
    if not numbers.has_nulls():
        return numbers
    fields = fields.str.strip_chars(' "')
    fields = fields.str.replace(",", ".") if separator == ";" else fields
    return fields.cast(pl.Float32, strict=False)


def _count_numbers(text: str, separator: str) -> int:
    """Count the numbers that end a line; its first field is always a word."""
    fields = pl.Series(text.split(separator)[:0:-1], dtype=pl.String)
    numbers = _as_numbers(fields, separator)
    return numbers.is_null().arg_true()[0] if numbers.has_nulls() else len(numbers)


def _parse_rows(
    path: Path, rows: pl.DataFrame, separator: str, n_dims: int
) -> tuple[pl.Series, np.ndarray]:
    def refuse(wrong: pl.Series | np.ndarray) -> None:
        if not wrong.any():
            return
        line, text = rows.row(int(np.argmax(np.asarray(wrong))))
        found = _count_numbers(text, separator)
        cause = f"expected a word and {n_dims} numbers, but it ends in {found}"
        if found == n_dims:
            cause = "the vector is not finite in float32"
        elif found > n_dims:
            cause += " (write a word like 'route 66' as 'route_66')"
        raise ValueError(
            f"{path}, line {line}: {cause}. Correct or delete {reprlib.repr(text)}."
        )

    fields = rows["text"].str.split(separator)
    key_length = fields.list.len().cast(pl.Int64) - n_dims
    refuse(key_length < 1)
    keys = fields.list.slice(0, pl.lit(key_length))
    # Such a number could end the word or start a vector that is too long.
    ends_in_number = keys.list.last().cast(pl.Float32, strict=False).is_finite()
    refuse((key_length > 1) & ends_in_number.fill_null(False))
    numbers = _as_numbers(fields.list.tail(n_dims).explode(), separator)
    vectors = numbers.to_numpy().reshape(-1, n_dims)
    refuse(~np.isfinite(vectors).all(axis=1))
    words = keys.list.join(separator).str.strip_chars(" ")
    for line in rows["line"].filter(words == "").head(1):
        raise ValueError(f"{path}, line {line}: the word is missing. Fill it in.")
    return words, vectors


def _words(path: Path, keys: pl.Series, separator: str) -> list[str]:
    """Take off what a table's writer put around every word."""

    def all_match(pattern: str) -> bool:
        return keys.str.contains(pattern).all()

    if all_match(r"^-?\d[\d.e-]*$") and keys.str.contains(".", literal=True).any():
        raise ValueError(f"{path} holds only numbers. Start each line with its word.")
    index = rf'^"?\d+"?[{separator}] *'
    if all_match(index + "."):
        keys = keys.str.replace(index, "")
    if 2 * keys.str.contains(r"[ ,;:|=\[(]-?\d+[.,]\d+").sum() > len(keys) or (
        separator != " " and all_match(r" -?\d+$")
    ):
        raise ValueError(
            f"{path} has numbers in its words, such as {reprlib.repr(keys[0])}. Put "
            "the same separator after the word and between its numbers."
        )
    if separator != " " and all_match(f'^[^"]+[{separator}]'):
        raise ValueError(
            f"{path} has two columns before the numbers, as in "
            f"{reprlib.repr(keys[0])}. Keep only the word."
        )
    if all_match(r"\w.*[,;:|=]$"):
        keys = keys.str.head(-1).str.strip_chars_end(" ")
    # A quote may be part of a published word, so one alone shows nothing.
    quoted = keys.str.contains(r'^".+"$')
    if not (quoted.all() or separator != " "):
        quoted &= keys.str.contains(r'^".*( |"").*"$')
    inner = keys.str.slice(1).str.head(-1)
    if all_match(r"^'.+'$"):
        return inner.to_list()
    return inner.str.replace_all('""', '"').zip_with(quoted, keys).to_list()
