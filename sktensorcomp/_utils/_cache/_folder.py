"""Where the cache is, how large it may grow, and which files in it are ours."""

import math
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import platformdirs

from ._claims import claim_of, is_held
from ._entries import size_of, write_entry

_DEFAULT_MEGABYTES = 4000
ENTRY = ".sktensorcomp"
# An entry, its claim or tallies, or a write in progress. Nothing else is touched.
_OURS = re.compile(
    rf"[0-9a-f]{{64}}\{ENTRY}(\.(claim|loans|begun|[0-9a-f]{{32}}\.partial))?"
)

_allowed = ContextVar("allowed", default=True)


@contextmanager
def disk_cache(allowed: bool) -> Iterator[None]:
    """Unless ``allowed``, keep this thread's work out of the cache."""
    token = _allowed.set(allowed and _allowed.get())
    try:
        yield
    finally:
        _allowed.reset(token)


def cache_folder() -> Path | None:
    """The folder, which may not exist yet; None for a user with no home."""
    try:
        if chosen := os.environ.get("SKTENSORCOMP_CACHE_DIR"):
            return Path(chosen).expanduser().absolute()
        folder = platformdirs.user_cache_path("sktensorcomp", appauthor=False)
    except (KeyError, OSError, RuntimeError):
        return None
    return folder if folder.is_absolute() else None  # an unexpanded "~"


def cache_bound() -> int:
    """The most bytes that the cache may hold; zero if it is off."""
    if not _allowed.get():
        return 0
    text = os.environ.get("SKTENSORCOMP_CACHE_MB") or _DEFAULT_MEGABYTES
    with suppress(ValueError):
        if 0 <= (size := float(text) * 1e6) < math.inf:
            return int(size)
    raise ValueError(
        f"The environment variable SKTENSORCOMP_CACHE_MB is {text!r}. Set it to a "
        "number of megabytes, or to 0 to turn the cache off."
    )


def cache_usage() -> tuple[int, int]:
    """The number of entries, and the bytes of all our files."""
    files = _files(cache_folder())
    return sum(path.suffix == ENTRY for path in files), sum(files.values())


def clear_cache() -> int:
    """Delete the fits that are cached on disk.

    The folder is ``SKTENSORCOMP_CACHE_DIR``, or else ``sktensorcomp`` in the user's
    cache folder. Any other files in it stay. Fitted models, and the fits that a corpus
    remembers in memory, keep working.

    Returns
    -------
    int
        The number of bytes freed.

    Examples
    --------
    >>> import os, tempfile
    >>> from unittest.mock import patch
    >>> from sktensorcomp import clear_cache
    >>> with tempfile.TemporaryDirectory() as empty:  # to spare your own cache
    ...     with patch.dict(os.environ, SKTENSORCOMP_CACHE_DIR=empty):
    ...         clear_cache()
    0
    """
    files = _files(cache_folder())
    for path in files:
        path.unlink(missing_ok=True)
    return sum(files.values())


def store(path: Path, parts: list[Any], bound: int) -> None:
    """Write an entry if room can be made for it."""
    folder, size = path.parent, size_of(parts)
    if size <= bound:
        _trim(folder, bound - size)
        if 2 * size <= shutil.disk_usage(folder).free:  # never take the last of a disk
            write_entry(path, parts)
            _trim(folder, bound)  # others may have written meanwhile


def store_in_spare_room(path: Path, parts: list[Any], bound: int) -> None:
    """Write an entry that displaces no other, and is the first to go."""
    if sum(_files(path.parent).values()) + size_of(parts) <= bound:
        store(path, parts, bound)
        with suppress(OSError):
            os.utime(path, (0, 0))


def _trim(folder: Path, size: int) -> None:
    """Delete what dead writers left, then the least recently used beyond ``size``."""
    files = _files(folder)
    total = sum(files.values())
    for path in sorted(files, key=lambda path: path.suffix == ENTRY):
        if total > size if path.suffix == ENTRY else not is_held(claim_of(path)):
            with suppress(OSError):  # another user's, or open on Windows
                path.unlink(missing_ok=True)
                total -= files[path]


def _files(folder: Path | None) -> dict[Path, int]:
    """Our files and their sizes, the least recently used first."""
    found = []
    with suppress(OSError):
        for path in folder.iterdir() if folder else ():
            with suppress(OSError):  # another process has just deleted it
                if _OURS.fullmatch(path.name) and path.is_file():
                    status = path.lstat()
                    found.append((status.st_mtime_ns, path, status.st_size))
    return {path: size for _, path, size in sorted(found)}
