"""Word vectors from word2vec's and GloVe's files, and from tables in that shape."""

import re
import reprlib
from pathlib import Path
from statistics import mode

import numpy as np
import polars as pl

from .._utils import StrPath
from ._column_names import is_count, is_no_count
from ._column_rule import is_number
from ._streams import MAX_LINE_LENGTH, Stream, numbered_lines, open_stream, read_text

_SAMPLE_ROWS = 100
_OTHER_FORMATS = (
    ". If it is fastText's or gensim's own file, a workbook or Parquet, load it with "
    "its library and pass the model or the frame"
)
_SIZES = r"(?!0 1$)(\d{1,12}) ([1-9]\d{0,5})"  # "0 1" names two columns
_WORD_COLUMN = re.compile("(?i)((word|lemma|token|term|key|index|id|name|entity)s?)?")


def read_vector_file(source: StrPath, encoding: str) -> tuple[list[str], np.ndarray]:
    """Return the words as written, and their float32 rows."""
    n_words: int | None
    with open_stream(source, "the vectors") as stream:
        sizes = re.match(rf"{_SIZES} *\r?\n".encode(), stream.start)
        if sizes and _is_binary(stream.start[sizes.end() :], int(sizes[2])):
            stream.file.read(sizes.end())
            n_words = int(sizes[1])
            words, rows = _read_binary(stream, int(sizes[2]), encoding)
        else:
            n_words, words, rows = _read_text(stream, encoding)
    if n_words not in (None, len(words)):
        raise ValueError(
            f"{stream.path} announces {n_words:,} vectors but holds {len(words):,}. If "
            "it was cut on purpose, correct its first line."
        )
    return words, rows


def _is_binary(start: bytes, n_dims: int) -> bool:
    """Tell whether the bytes after the first word are no text."""
    numbers = start.partition(b" ")[2]
    fields = re.split(b"[\r\n]", numbers, maxsplit=1)[0].decode("latin-1").split()
    if len(fields) == n_dims and all(map(is_number, fields)):
        return False
    text = numbers[: 4 * n_dims].decode(errors="replace").removesuffix("\ufffd")
    return re.search("[\0-\x08\x0e-\x1f\x7f\ufffd]", text) is not None


def _read_binary(
    stream: Stream, n_dims: int, encoding: str
) -> tuple[list[str], np.ndarray]:
    """Read entries of a word, a space and the floats, perhaps with line feeds."""
    words: list[str] = []
    numbers, data, size = bytearray(), b"", 4 * n_dims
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
    return words, np.frombuffer(numbers, "<f4").reshape(len(words), n_dims)


def _read_text(
    stream: Stream, encoding: str
) -> tuple[int | None, list[str], np.ndarray]:
    """Return also the number of words, if the first line gives it."""
    path, keys, parts = stream.path, [], []
    n_words, n_dims, separator, header = None, None, " ", None
    for block in numbered_lines(path, read_text(stream, encoding, _OTHER_FORMATS)):
        # Only spaces and tabs separate: other blanks occur in published words.
        text = pl.col("text").str.strip_chars_start(" \t").str.strip_chars_end(" \t,;|")
        text = text.str.replace_all(r"\t[ \t]*| [ \t]+", " ")
        rows = block.with_columns(text).filter(pl.col("text") != "")
        if n_dims is None and len(rows):
            if sizes := re.fullmatch(_SIZES, rows["text"][0]):
                (n_words, n_dims), rows = map(int, sizes.groups()), rows[1:]
            else:
                sample = rows["text"].head(_SAMPLE_ROWS)
                separator, n_dims = _find_layout(path, sample)
                start = _below_titles(sample, separator, n_dims)
                if _is_header(path, sample[start:], separator, n_dims):
                    header, rows = sample[start], rows[start:]
        if header:  # which files joined end to end repeat
            rows = rows.filter(pl.col("text").str.strip_prefix("\ufeff") != header)
        if n_dims and len(rows):
            found = _parse_rows(path, rows, separator, n_dims)
            keys.append(found[0])
            parts.append(found[1])
    if not keys:
        raise ValueError(f"{path} holds no vectors.")
    vectors = np.concatenate(parts)
    if (
        min(vectors.shape) > 2
        and (np.diff(vectors[:, 0]) == 1).all()
        and (vectors[:, 1:] % 1).all()
    ):
        raise ValueError(f"{path} numbers its rows after the word. Remove that column.")
    return n_words, _words(path, pl.concat(keys), separator), vectors


def _find_layout(path: Path, sample: pl.Series) -> tuple[str, int]:
    """Find the separator that gives the most numbers on a usual line, and how many."""
    # The last line decides a tie, since the first may be a header.
    lines = sample.to_list()[::-1]
    found = {s: mode(_count_numbers(line, s) for line in lines) for s in " ,;|"}
    if not found[separator := max(found, key=found.__getitem__)]:
        raise ValueError(
            f"{path} holds no vectors: each line must be a word and then its numbers, "
            "such as 'cat 0.1 -0.2', separated by spaces, tabs or commas."
        )
    return separator, found[separator]


def _below_titles(sample: pl.Series, separator: str, n_dims: int) -> int:
    """Find the first line that is long enough for a header, or ends in a number."""
    return next(
        position
        for position, line in enumerate(sample)
        if line.count(separator) >= n_dims or _count_numbers(line, separator)
    )


def _is_header(path: Path, sample: pl.Series, separator: str, n_dims: int) -> bool:
    """Tell whether the first line names columns, as ``word d1 d2`` or ``word 0 1``."""
    fields = [field.strip(' "') for field in sample[0].split(separator)]
    keys, names = fields[:-n_dims], fields[-n_dims:]
    if len(names) < n_dims or len(keys) > 2:
        return False
    if _as_numbers(pl.Series(names), separator).is_not_null().any():
        is_named = all(map(_WORD_COLUMN.fullmatch, keys))
        starts = (0, 1) if is_named else (0,) * (n_dims > 2 and "." in sample[-1])
        return any(names == [str(s + i) for i in range(n_dims)] for s in starts)
    others = [key for key in keys[1:] if not _WORD_COLUMN.fullmatch(key)]
    if others := others + [n for n in names if is_count(n) or is_no_count(n)]:
        raise ValueError(
            f"{path} has a column {others[0]!r:.60}, which is neither the word nor a "
            "dimension. Remove it."
        )
    return True


def _as_numbers(fields: pl.Series, separator: str) -> pl.Series:
    numbers = fields.cast(pl.Float32, strict=False)
    if not numbers.has_nulls():
        return numbers
    fields = fields.str.strip_chars(' "').str.replace("\u2212", "-")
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
    """Take off the rows' numbers and the quotes that a table's writer added."""
    index = rf'^"?\d+"?[{separator}] *'
    if keys.str.contains(index + ".").all():
        keys = keys.str.replace(index, "")
    # One such word may be a published one. Most of them show other columns or marks.
    odd = r"(^|[ ,;:|=\[(])-?\d*[.,]\d+|^-\d+$|^'.+'$|.[,;:|=]$"
    odd += rf'|^[^"]+[{separator}]| -?\d+$' * (separator != " ")
    if 2 * keys.str.contains(odd).sum() > len(keys):
        raise ValueError(
            f"{path}: expected a word before each vector, but found the like of "
            f"{reprlib.repr(keys[0])}. Write rows like 'cat 0.1 -0.2', with one "
            "separator and no other columns, or pass a frame."
        )
    quoted = keys.str.contains(r'^".+"$')
    if separator == " " and not quoted.all():
        quoted &= keys.str.contains(r'^".*( |"").*"$')
    inner = keys.str.slice(1).str.head(-1).str.replace_all('""', '"')
    return inner.zip_with(quoted, keys).to_list()
