"""Files and pipes, opened once and unpacked, and their numbered lines."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from .._utils import StrPath, check_polars_can_run

MAX_LINE_LENGTH = 1_000_000
_BLOCK_LENGTH = 1 << 22
_START_LENGTH = 1 << 16
_NOT_TEXT = re.compile("[\udc80-\udcff]")  # bytes that did not decode
_ZEROS = re.compile("\0.\0.\0")  # of UTF-16 or binary data, which may decode
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class _Unreadable(Exception):
    """A sound archive, whose contents cannot be read from within it."""


class Stream(NamedTuple):
    """An open file. A pipe has no telling name, so its first bytes say what it is."""

    path: Path
    file: io.BufferedReader
    start: bytes
    raw: io.BufferedReader  # as it is on the disk, for showing progress


class Lines(NamedTuple):
    """Consecutive lines of a file."""

    numbers: range  # counted from 1
    data: bytes  # UTF-8, with a line feed after each

    def to_frame(self) -> pl.DataFrame:
        """The columns ``line`` and ``text``."""
        lines = pl.Series([self.data.decode()]).str.split("\n")[0][:-1]
        return lines.to_frame("text").with_row_index("line", self.numbers.start)


@contextmanager
def open_stream(source: StrPath, name: str) -> Iterator[Stream]:
    """Yield the contents of the file that should hold `name`, compressed or not."""
    path = Path(source).expanduser()
    if path.is_dir():
        raise ValueError(f"{path} is a folder; {name} must be one file.")
    if not path.exists():
        raise FileNotFoundError(f"Cannot read {name}: there is no file {path}.")
    with ExitStack() as layers:
        raw = path.open("rb")

        def peeked(file: Any) -> Stream:
            # A second buffer waits until it is full; one gives what a pipe has so far.
            buffered = layers.enter_context(io.BufferedReader(file, _START_LENGTH))
            return Stream(path, buffered, buffered.peek(), raw)

        stream = peeked(raw)
        if not any(re.match(mark, stream.start) for mark, _ in _UNPACKERS):
            yield stream
            return
        try:
            for mark, unpack in _UNPACKERS:
                if re.match(mark, stream.start):
                    stream = peeked(unpack(stream.file))
            yield stream
        except _Unreadable as error:
            raise ValueError(f"{path} {error}") from None
        except _DAMAGE as error:
            raise ValueError(
                f"{path} is cut short or damaged ({error}). Copy or compress it again."
            ) from None


def read_lines(stream: Stream, other_formats: str = "") -> Iterator[Lines]:
    """Yield UTF-8 text in blocks."""
    check_polars_can_run()
    first = 1
    with io.TextIOWrapper(stream.file, "utf-8-sig", "surrogateescape") as file:
        while text := file.read(_BLOCK_LENGTH) + file.readline(MAX_LINE_LENGTH + 1):
            text = text if text.endswith("\n") else text + "\n"
            try:
                data = text.encode()
                fault = _ZEROS.search(text, 0, 200) if first == 1 else None
            except UnicodeEncodeError:
                fault = _NOT_TEXT.search(text)
            if fault:
                line = first + text.count("\n", 0, fault.start())
                raise ValueError(
                    f"{stream.path}, line {line}: not UTF-8 text. Save the file again "
                    f"as UTF-8 (in a spreadsheet: 'CSV UTF-8'), or unpack it if it is "
                    f"an archive{other_formats}."
                )
            if (start := _find_long_line(text)) is not None:
                line = first + text.count("\n", 0, start)
                raise ValueError(
                    f"{stream.path}, line {line}: longer than {MAX_LINE_LENGTH:,} "
                    "characters. Put one row on each line."
                )
            stop = first + int(np.count_nonzero(np.frombuffer(data, "u1") == ord("\n")))
            yield Lines(range(first, stop), data)
            first = stop


def _find_long_line(text: str) -> int | None:
    """Where the first line over the limit starts. It leaps over the short ones."""
    start = 0
    while (end := text.rfind("\n", start, start + MAX_LINE_LENGTH + 1)) >= 0:
        start = end + 1
    return start if start < len(text) else None


def read_strings(source: StrPath, name: str) -> list[str]:
    """The lines of a text file that are not blank."""
    with open_stream(source, name) as stream:
        lines = (
            b"".join(block.data for block in read_lines(stream)).decode().split("\n")
        )
        return list(filter(None, map(str.strip, lines)))


def _unzip(file: Any) -> Any:
    """A zip's only file. A workbook is a zip too, and stays as it is."""
    data = file.read()
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        names = [n for n in archive.namelist() if not re.search(r"__MACOSX|/$", n)]
        if {"[Content_Types].xml", "content.xml"} & set(names):
            return io.BytesIO(data)
        if len(names) == 1:
            return archive.open(names[0])
    except (RuntimeError, ValueError, OverflowError) as error:  # a password, a method
        raise zipfile.BadZipFile(error) from None
    if "manifest.json" in names:
        raise _Unreadable(
            "is a saved corpus or model. Give it where one is expected, and as a file, "
            "not through a pipe."
        )
    listed = ", ".join(names)[:200]
    raise _Unreadable(f"holds {len(names):,} files ({listed}). Unpack the one to read.")


def _unzstd(file: Any) -> Any:
    """By way of polars, since Python has no module for it before 3.14."""
    check_polars_can_run()
    try:
        lines = pl.read_csv(
            file.read(),
            has_header=False,
            separator="\0",
            quote_char=None,
            schema={"text": pl.String},
        )
    except pl.exceptions.PolarsError as error:
        raise _Unreadable(
            f"is cut short or damaged, or is Zstandard but not text ({error!s:.60}). "
            "Unpack it first."
        ) from None
    return io.BytesIO(lines["text"].fill_null("").str.join("\n").item().encode())


_UNPACKERS: tuple[tuple[bytes, Callable[[Any], Any]], ...] = (
    (rb"\x1f\x8b", gzip.open),
    (rb"BZh\d(1AY&SY|\x17)", bz2.open),
    (rb"\xfd7zXZ", lzma.open),
    (rb"\x28\xb5\x2f\xfd", _unzstd),
    (rb"PK\x03\x04", _unzip),
)
