"""Open, decompress and decode files and pipes."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from xopen import xopen

from .._utils import StrPath

MAX_LINE_LENGTH = 1_000_000
_BLOCK_LENGTH = 1 << 21
_START_LENGTH = 1 << 16


class Stream(NamedTuple):
    """An open file, with the first bytes by which its format is detected."""

    path: Path
    file: io.BufferedReader
    start: bytes
    raw: io.BufferedReader  # as it is on the disk, for showing progress
    is_plain_file: bool  # neither compressed nor a pipe, so its path can be read again


class _CheckedReader(io.RawIOBase):
    """Convert read errors to ValueError, and hide the file's name from xopen."""

    def __init__(self, path: Path, file: Any) -> None:
        self.path, self.file = path, file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with reporting_damage(self.path):
            return self.file.readinto(buffer)


@contextmanager
def reporting_damage(path: Path, *others: type[BaseException]) -> Iterator[None]:
    """Convert the many errors that libraries raise on bad bytes to a ValueError."""
    kinds: tuple[type[BaseException], ...] = Exception, *others
    try:
        yield
    except (MemoryError, ImportError, Warning):
        raise
    except kinds as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(
            f"{path} is cut short or damaged ({cause:.200}). Copy or save it again."
        ) from None


@contextmanager
def open_stream(source: StrPath, name: str) -> Iterator[Stream]:
    """Yield the contents of the file that should hold `name`, compressed or not."""
    path = Path(source).expanduser()
    if path.is_dir():
        raise ValueError(f"{path} is a folder; {name} must be one file.")
    if not path.exists():
        raise FileNotFoundError(f"Cannot read {name}: there is no file {path}.")
    with ExitStack() as layers:

        def buffered(file: Any) -> io.BufferedReader:
            # Its peek waits for a full buffer, and not only for what a pipe has so far.
            checked = _CheckedReader(path, layers.enter_context(file))
            return io.BufferedReader(checked, _START_LENGTH)

        file = plain = buffered(raw := path.open("rb"))
        if (unpacked := xopen(file, "rb", threads=0)) is not file:
            file = buffered(unpacked)
        if file.peek().startswith(b"PK\3\4"):
            file = buffered(_unzip(path, file.read()))
        yield Stream(path, file, file.peek(), raw, file is plain and path.is_file())


def _unzip(path: Path, data: bytes) -> Any:
    """Open a zip's only file. A workbook is a zip too, and stays as it is."""
    with reporting_damage(path):
        archive = zipfile.ZipFile(io.BytesIO(data))
        names = [n for n in archive.namelist() if not re.search(r"__MACOSX|/$", n)]
        if {"[Content_Types].xml", "content.xml"} & set(names):
            return io.BytesIO(data)
        if len(names) == 1:
            return archive.open(names[0])
    if "manifest.json" in names:
        raise ValueError(
            f"{path} is a saved corpus or model. Give it where one is expected, and as "
            "a file, not through a pipe."
        )
    raise ValueError(
        f"{path} holds {len(names):,} files ({', '.join(names):.200}). Unpack the one "
        "to read."
    )


def read_text(stream: Stream, encoding: str, advice: str = "") -> Iterator[str]:
    """Yield blocks of text. Each ends with a line, unless that is over the limit."""
    line = 1
    try:
        with io.TextIOWrapper(stream.file, encoding, "surrogateescape") as file:
            while text := file.read(_BLOCK_LENGTH) + file.readline(MAX_LINE_LENGTH + 1):
                # Bytes that did not decode fail here, and so do the zeros of UTF-16.
                text.replace("\0", "\udc80").encode()
                yield text.removeprefix("\ufeff")
                line += text.count("\n")
    except UnicodeError as error:
        if isinstance(error, UnicodeEncodeError):
            line += error.object.count("\n", 0, error.start)
        raise ValueError(
            f"{stream.path}, line {line}: not {encoding} text. Name its encoding, as "
            "in encoding='cp1252' or encoding='utf-16' (with no byte-order mark, "
            f"encoding='utf-16-le'), or save it as UTF-8{advice}."
        ) from None
    except LookupError:
        raise ValueError(
            f"There is no text encoding {encoding!r:.60}. Give one such as 'cp1252'."
        ) from None


def split_lines(path: Path, texts: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield the number of each block's first line, and its lines."""
    first = 1
    for text in texts:
        lines = text.removesuffix("\n").split("\n")
        if len(longest := max(lines, key=len)) > MAX_LINE_LENGTH:
            raise ValueError(
                f"{path}, line {first + lines.index(longest)}: longer than "
                f"{MAX_LINE_LENGTH:,} characters. Put one row on each line."
            )
        yield first, lines
        first += len(lines)


def read_strings(source: StrPath, name: str, encoding: str) -> list[str]:
    """Read the lines of a text file that are not blank."""
    with open_stream(source, name) as stream:
        lines = "".join(read_text(stream, encoding)).split("\n")
    return list(filter(None, map(str.strip, lines)))
