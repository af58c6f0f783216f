"""Find corpus files, and stream them in blocks that can be parsed apart."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from ..io import open_stream
from ._conllu import count_lines, encode
from ._faults import MAX_BYTES

_COMPRESSED = (".gz", ".bz2", ".xz")
TEXT_SUFFIX = ".txt"
# A folder stands for the first kind that it has, since treebanks keep further
# annotation, their licence and their raw sentences beside the parsed ones.
_KINDS = (".conllu", ".conll"), (".conllup", ".cupt"), (TEXT_SUFFIX,)
SUFFIXES = tuple(chain(*_KINDS))
_MAX_PATH = 4096
_UNFINISHED = re.compile(rb"(\r|[\xc0-\xff][\x80-\xbf]*)\Z")  # or perhaps so


def format_suffix(path: str | Path) -> str:
    """The suffix in lower case, looking past that of a compression."""
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in _COMPRESSED else suffix


def find_files(
    name: str | os.PathLike[str], advice: str = "pass a spaCy pipeline as nlp"
) -> list[Path]:
    """The files that a path, a folder or a glob pattern stands for, sorted."""
    path = os.fspath(name)
    if not (found := matches(path, recursive=True)):
        is_conllu = "\t" in path and "\n" in path
        raise FileNotFoundError(
            f"No file or folder matches {path[:200]!r}. "
            + (
                "If it is CoNLL-U, write it to a file and pass the path."
                if is_conllu
                else f"Check the path; or, if it is text to parse, {advice}."
            )
        )
    files: set[Path] = set()  # "**" matches a folder and also the files in it
    for match in map(Path, found):
        files.update(_files_in(match) if match.is_dir() else [match])
    if not files:
        raise FileNotFoundError(f"There is no .conllu, .conll or .txt file in {path}.")
    return sorted(files)


def matches(name: str, as_pattern: bool = True, recursive: bool = False) -> list[str]:
    """The paths that a string names; none if no system would take it for one."""
    try:
        if os.path.exists(path := os.path.expanduser(name)):
            return [path]
        as_pattern = as_pattern and len(path) <= _MAX_PATH
        return glob.glob(path, recursive=recursive) if as_pattern else []
    except (ValueError, RecursionError):  # a zero, a surrogate or endless slashes
        return []


def _files_in(folder: Path) -> list[Path]:
    # Unlike pathlib's, this glob leaves out hidden files.
    names = glob.glob("**", root_dir=folder, recursive=True)
    files = [folder / name for name in names if (folder / name).is_file()]
    kinds = ([file for file in files if format_suffix(file) in k] for k in _KINDS)
    return next(filter(None, kinds), [])


def read_blocks(
    path: Path, size: int, boundaries: tuple[bytes, ...]
) -> Iterator[tuple[bytes, int, int]]:
    """Yield (block, its first line's number, bytes read from disk for it).

    A block holds about `size` bytes and ends after the line feed that opens
    one of `boundaries`, the earlier ones preferred. A stretch with no boundary is
    cut short once it is well over the limit, for the parser to refuse.
    """
    pending, line, is_overlong = b"", 1, False
    for chunk, n_bytes in _read_chunks(path, size):
        pending += chunk
        block, first_line = b"", line
        if is_overlong:
            ends = [at + 1 for b in boundaries if (at := pending.find(b)) >= 0]
            # The last bytes may be the start of a boundary.
            end, is_overlong = min(ends, default=len(pending) - 2), not ends
            line += pending.count(b"\n", 0, end)
            pending, first_line = pending[end:], line
        if not is_overlong:
            end = next((at + 1 for b in boundaries if (at := pending.rfind(b)) >= 0), 0)
            if not end and len(pending) > 2 * MAX_BYTES:
                end, is_overlong = len(pending) - 2, True
            block, pending = pending[:end], pending[end:]
            line += count_lines(block)
        yield block, first_line, n_bytes
    if pending and not is_overlong:
        yield pending, line, 0


def _read_chunks(path: Path, size: int) -> Iterator[tuple[bytes, int]]:
    with open_stream(path, "the corpus") as stream:
        done = 0
        for chunk in _whole_characters(iter(partial(stream.file.read, size), b"")):
            position = stream.raw.tell() if stream.raw.seekable() else 0
            yield _clean(chunk), position - done
            done = position


def _whole_characters(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut so that no character or CR LF is split."""
    held = b""
    for chunk in chunks:
        chunk, held = held + chunk, b""
        if unfinished := _UNFINISHED.search(chunk, max(len(chunk) - 3, 0)):
            chunk, held = chunk[: unfinished.start()], unfinished[0]
        yield chunk
    if held:
        yield held


def _clean(chunk: bytes) -> bytes:
    """As from `encode`, with line feeds as line ends and no byte-order marks."""
    if b"\r" in chunk:
        chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    with suppress(UnicodeDecodeError):
        if "\ufeff" not in _beyond_ascii(chunk).decode():
            return chunk
    # Undecodable bytes are kept, so that the parser can name their line. Joined
    # files have byte-order marks in the middle too.
    return encode(chunk.decode(errors="surrogateescape").replace("\ufeff", ""))


def _beyond_ascii(chunk: bytes) -> bytes:
    """Leave out most of the ASCII, but keep apart what it parted."""
    eights = np.frombuffer(chunk, np.uint64, len(chunk) // 8)
    is_kept = (eights & 0x8080808080808080) != 0
    is_kept[1:] |= is_kept[:-1]
    return eights[is_kept].tobytes() + chunk[eights.nbytes :]
