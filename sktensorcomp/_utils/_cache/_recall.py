"""Reading a result from the cache, or computing and storing it."""

import os
import pickle
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from .._warnings import warn_again, with_warnings
from ._claims import claimed
from ._entries import read_entry, size_of, to_parts
from ._folder import ENTRY, cache_bound, cache_folder, disk_cache, store
from ._keys import IMPORTED_CODE, code_digest, entry_name
from ._parts import help_with, working_on

# Quicker work is not worth a file, nor is work that is quicker than reading its result.
MIN_SECONDS = 0.05
_BYTES_READ_A_SECOND = 1e9

T = TypeVar("T")


def on_disk(
    key: tuple[Any, ...] | None,
    compute: Callable[[], T],
    shared: Sequence[Any] = (),
    *,
    may_help: bool = False,
) -> T:
    """The result under ``key``, unless None. No fault of the cache is an error.

    The key must cover all that ``compute`` reads. The ``shared`` objects are among
    that, so the entry refers to them and holds no copy. With ``may_help``, a process
    that has to wait runs ``compute`` too, up to ``in_parts`` or ``leave_to_holder``.
    """
    if not (key and IMPORTED_CODE and cache_bound() and (folder := cache_folder())):
        return compute()
    path = folder / f"{entry_name(key)}{ENTRY}"

    def fit() -> tuple[T, list[Warning]]:
        with disk_cache(False):  # its steps need no entries of their own
            return with_warnings(compute)

    if (found := _read(path, shared)) is None:
        help_holder = partial(help_with, path, fit) if may_help else None
        with claimed(path, help_holder) as is_ours:
            if (found := _read(path, shared)) is None:
                start = time.perf_counter()
                with working_on(path) if is_ours else nullcontext():
                    found = fit()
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
        parts = to_parts(value, shared)
        if size_of(parts) <= seconds * _BYTES_READ_A_SECOND:
            store(path, parts, cache_bound())
