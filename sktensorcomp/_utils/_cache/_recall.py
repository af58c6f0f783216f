"""Reading a result from the cache, or computing and storing it."""

import os
import pickle
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from .._warnings import warn_again, with_warnings
from ._claims import claimed
from ._entries import read_entry, size_of, to_parts, write_entry
from ._folder import ENTRY, cache_bound, cache_folder, disk_cache, trim
from ._keys import IMPORTED_CODE, code_digest, entry_name

# Quicker work is not worth a file, nor is work that is quicker than reading its result.
MIN_SECONDS = 0.05
_BYTES_READ_A_SECOND = 1e9

T = TypeVar("T")


def on_disk(
    key: tuple[Any, ...] | None, compute: Callable[[], T], shared: Sequence[Any] = ()
) -> T:
    """The result under ``key``, unless None. No fault of the cache is an error.

    The key must cover all that ``compute`` reads. The ``shared`` objects are among
    that, so the entry refers to them and holds no copy.
    """
    if not (key and IMPORTED_CODE and cache_bound() and (folder := cache_folder())):
        return compute()
    path = folder / f"{entry_name(key)}{ENTRY}"
    if (found := _read(path, shared)) is None:
        with claimed(path) as is_ours:
            if (found := _read(path, shared)) is None:
                start = time.perf_counter()
                with disk_cache(False):  # its parts need no entries of their own
                    found = with_warnings(compute)
                if is_ours:
                    _store(path, found, shared, time.perf_counter() - start)
    return warn_again(*found)


def _read(path: Path, shared: Sequence[Any]) -> Any:
    try:
        found = read_entry(path, shared)
    except Exception:  # whatever is wrong with an entry, computing it again is right
        return None
    with suppress(OSError):
        os.utime(path)  # which marks it as recently used
    return found


def _store(path: Path, value: Any, shared: Sequence[Any], seconds: float) -> None:
    if seconds < MIN_SECONDS or code_digest() != IMPORTED_CODE:
        return
    with suppress(
        OSError, MemoryError, pickle.PicklingError, AttributeError, TypeError
    ):
        parts, folder = to_parts(value, shared), path.parent
        size, bound = size_of(parts), cache_bound()
        if size > min(bound, seconds * _BYTES_READ_A_SECOND):
            return
        trim(folder, bound - size)
        if 2 * size <= shutil.disk_usage(folder).free:  # never take the last of a disk
            write_entry(path, parts)
            trim(folder, bound)  # others may have written meanwhile
