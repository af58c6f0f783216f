"""The cache of seeded fits: a small LRU in front of a ``joblib.Memory``.

No fault of the cache is an error. The fit is then simply done again.
"""

import inspect
import math
import os
import pickle
import platform
import shutil
import sys
import threading
import time
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cachetools
import joblib
import numpy as np
import platformdirs
from joblib.parallel import get_active_backend
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_memory

from ._estimators import cloned_parts
from ._parallel import thread_count
from ._warnings import with_warnings

T = TypeVar("T")

_DEFAULT_MEGABYTES = 4000
_LRU_BYTES, _LRU_ENTRIES = 2**30, 16
_MIN_SECONDS = 0.05  # a quicker fit is not worth a file
_LOCK_SECONDS = 300  # in case the process that holds a lock is suspended
# Only code whose version is in the key may take part in a fit that goes to disk.
_TRUSTED = ("numpy", "scipy", "sklearn", "sktensorcomp")
_VERSIONED = ("numpy", "scipy", "scikit-learn", "numba", "tensorly", "simplemma")
_RUN_SETTINGS = ("n_jobs", "verbose")  # which change no result of our own steps
_SOURCE = [
    (path.name, zlib.crc32(path.read_bytes()))  # now, before an upgrade replaces it
    for path in sorted(Path(__file__).parents[1].rglob("*"))
    if path.suffix in (".py", ".toml")
]

_store: ContextVar[Any] = ContextVar("store", default=None)
_is_bypassed = ContextVar("is_bypassed", default=False)


class _Entry(NamedTuple):
    value: Any
    warnings: list[Warning]
    size: int


def fingerprint(*parts: Any) -> str:
    """Hash the contents of arrays, sparse matrices and tuples of words."""

    def contents(part: Any) -> Any:
        if sparse.issparse(part):
            return part.data, part.indices, part.indptr
        # One string pickles a hundred times faster than a tuple of its words.
        return part if isinstance(part, np.ndarray) else repr(part)

    return joblib.hash(list(map(contents, parts)), coerce_mmap=True)


@contextmanager
def use_store(memory: Any) -> Iterator[None]:
    """Keep fits where ``memory`` says: None is the shared folder, False is nowhere."""
    token = _store.set(memory if memory in (None, False) else check_memory(memory))
    try:
        yield
    finally:
        _store.reset(token)


@contextmanager
def uncached() -> Iterator[None]:
    """Compute everything in the block afresh."""
    token = _is_bypassed.set(True)
    try:
        yield
    finally:
        _is_bypassed.reset(token)


def cached_fit(step: Any, data: Callable[[], Any], fit: Callable[[Any], Any]) -> None:
    """Give a step what ``fit`` learns on a clone of it. ``data()`` names the input."""

    def learn() -> dict[str, Any]:
        before = dict(vars(fresh := clone(step)))
        fit(fresh)
        return {k: v for k, v in vars(fresh).items() if before.get(k, fresh) is not v}

    user_code: list[Any] = []
    try:
        if _is_bypassed.get():
            raise LookupError("and the data need not be hashed")
        key = _describe(step, user_code), data()
    except LookupError:
        fit(step)
        return
    state = cached(key, learn, tuple(user_code))
    for name, value in state.items():  # steps may not share what a user can change
        is_shared = name[0] == "_" and isinstance(value, np.ndarray | tuple)
        vars(step)[name] = value if is_shared else deepcopy(value)
    for name, given in step.get_params(deep=False).items():
        parts = cloned_parts(given), cloned_parts(vars(step).get(f"{name}_"))
        for source, fitted in zip(*parts, strict=False):
            vars(fitted).update(_run_settings(source))


def cached(key: Any, compute: Callable[[], T], user_code: tuple[Any, ...] = ()) -> T:
    """Return ``compute()`` and give its warnings, computing it once for each key."""
    if _is_bypassed.get():
        return compute()
    entry = _look_up(ascii(key), user_code, _disk() if not user_code else None, compute)
    for warning in entry.warnings:
        warnings.warn(warning, stacklevel=2)
    return entry.value


def cache_usage() -> tuple[Path, int, int, int]:
    """Return the shared folder, its numbers of fits and bytes, and its bound."""
    folder = _folder()
    sizes = [path.stat().st_size for path in folder.rglob("output.pkl")]
    return folder.parent, len(sizes), sum(sizes), _bound()


def clear_cache() -> int:
    """Delete the cached fits, on disk and in this process's memory.

    The folder is ``SKTENSORCOMP_CACHE_DIR``, or else ``sktensorcomp`` in the user's
    cache folder. Any other files in it stay, and fitted models keep working.

    Returns
    -------
    int
        The number of bytes freed on disk.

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
    _look_up.cache_clear()
    _, _, before, _ = cache_usage()
    shutil.rmtree(_folder(), ignore_errors=True)
    return before - cache_usage()[2]


def _describe(value: Any, user_code: list[Any]) -> Any:
    """Describe a parameter in plain values; raise ``LookupError`` if none can."""
    if type(value) in (type(None), bool, int, float, str):
        return value
    if type(value) in (list, tuple, dict):
        items = value.items() if isinstance(value, dict) else value
        return type(value).__name__, *(_describe(item, user_code) for item in items)
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        return fingerprint(np.asarray(value))
    if isinstance(value, BaseEstimator) and not isinstance(value, FrozenEstimator):
        params, ignored = value.get_params(deep=False), _run_settings(value)
        if not isinstance(params.get("random_state", 0), Integral):
            raise LookupError("unseeded")
        if _library_path(cls := type(value)) is None:
            user_code += [cls, *_code_of(cls)]
        params = {name: each for name, each in params.items() if name not in ignored}
        return cls.__module__, cls.__qualname__, _describe(params, user_code)
    if (path := _library_path(value)) is None:
        raise LookupError("nothing tells what state it reads")
    return "function", path


def _library_path(value: Any) -> str | None:
    """Return the path of a trusted library's own class or function."""
    module = str(getattr(value, "__module__", "numpy"))  # older ufuncs have none
    name, (library, *inner) = str(getattr(value, "__name__", "")), module.split(".")
    is_trusted = library in _TRUSTED and "random" not in inner  # which has no seed
    is_own = getattr(sys.modules.get(module), name, None) is value
    return f"{module}.{name}" if is_trusted and is_own else None


def _code_of(cls: type) -> list[Any]:
    """List the code that a user's methods can see, which a notebook may redefine."""
    bases = (b for b in cls.__mro__ if b.__module__.partition(".")[0] not in _TRUSTED)
    members = (inspect.unwrap(m) for base in bases for m in vars(base).values())
    methods = list(filter(inspect.isfunction, members))
    visible = [each for method in methods for each in list(method.__globals__.values())]
    return [f.__code__ for f in methods + visible if inspect.isfunction(f)]


def _run_settings(step: BaseEstimator) -> dict[str, Any]:
    if not type(step).__module__.startswith("sktensorcomp"):
        return {}
    params = step.get_params(deep=False)
    if params.get("n_jobs") is not None:
        thread_count(params["n_jobs"])  # a cached fit would not notice a bad value
    return {name: params[name] for name in _RUN_SETTINGS if name in params}


@cachetools.cached(
    cachetools.LRUCache(_LRU_BYTES, lambda e: max(e.size, _LRU_BYTES // _LRU_ENTRIES)),
    key=lambda key, user_code, store, compute: (key, user_code, repr(store)),
    condition=threading.Condition(),  # so that concurrent threads compute it once
)
def _look_up(key: str, user_code: Any, store: Any, compute: Callable[[], Any]) -> Any:
    with ExitStack() as stack:
        shelf = None
        with suppress(Exception):  # no store, no such entry, or a damaged one
            shelf = store.cache(_shelved, ignore=["parts"], verbose=0)
            key = joblib.hash((key, _SOURCE, _versions()))
            _lock(stack, Path(store.location, f"{key[:2]}.lock"))
            if shelf.check_call_in_cache(key, None):
                return _loads(*shelf.call_and_shelve(key, None).get())
        start, size = time.perf_counter(), 0
        with uncached():  # its steps need no entries of their own
            result = with_warnings(compute)
        is_slow = time.perf_counter() - start >= _MIN_SECONDS
        with suppress(Exception):  # it does not pickle, or cannot be written
            parts = _dumps(result)
            size = sum(map(len, parts))
            bound = _bound() if _store.get() is None else math.inf
            if shelf and is_slow and size <= bound:
                # This hides joblib's warning about a full disk.
                with_warnings(lambda: shelf.call(key, (_checksum(parts), parts)))
                store.reduce_size(None if bound == math.inf else bound)
        return _Entry(*result, size)


def _shelved(key: str, parts: Any) -> Any:
    return parts


def _lock(stack: ExitStack, path: Path) -> None:
    """Wait for any other process that is computing the entry."""
    from filelock import FileLock

    # On Dask, the holder's own tasks may be queued behind those that wait.
    if "dask" not in type(get_active_backend()[0]).__name__.lower():
        with suppress(OSError):  # a timeout, or a folder that can only be read
            stack.enter_context(FileLock(path, _LOCK_SECONDS))


def _dumps(value: Any) -> list[np.ndarray]:
    """Pickle a value, with its arrays kept apart so that they are not copied."""
    arrays: list[pickle.PickleBuffer] = []
    head = pickle.dumps(value, 5, buffer_callback=arrays.append)
    views = [memoryview(head), *(array.raw() for array in arrays)]
    return [np.frombuffer(view, np.uint8) for view in views]


def _loads(checksums: list[int], parts: list[np.ndarray]) -> _Entry:
    if checksums != _checksum(parts):  # joblib would not notice a changed number
        raise ValueError("damaged")
    value, caught = pickle.loads(parts[0].data, buffers=parts[1:])
    return _Entry(value, caught, sum(map(len, parts)))


def _checksum(parts: list[np.ndarray]) -> list[int]:
    return [zlib.crc32(part.data) for part in parts]


def _disk() -> joblib.Memory | None:
    if (store := _store.get()) is not None or not _bound():
        return store or None
    with suppress(OSError, RuntimeError):  # the second is for a user with no home
        (folder := _folder()).mkdir(0o700, parents=True, exist_ok=True)
        if folder.lstat().st_uid == _user_id():  # another's pickles could run code
            return joblib.Memory(folder, verbose=0)
    return None


def _folder() -> Path:
    chosen = os.environ.get("SKTENSORCOMP_CACHE_DIR")
    root = chosen or platformdirs.user_cache_dir("sktensorcomp", appauthor=False)
    return Path(root).expanduser().absolute() / f"sktensorcomp-fits-{_user_id()}"


def _user_id() -> int:
    return os.geteuid() if hasattr(os, "geteuid") else 0  # as on Windows' files


def _bound() -> int:
    text = os.environ.get("SKTENSORCOMP_CACHE_MB") or _DEFAULT_MEGABYTES
    with suppress(ValueError):
        if 0 <= (size := float(text) * 1e6) < math.inf:
            return int(size)
    raise ValueError(
        f"The environment variable SKTENSORCOMP_CACHE_MB is {text!r}. Set it to a "
        "number of megabytes, or to 0 to turn the cache off."
    )


@cache
def _versions() -> list[str]:
    from importlib.metadata import version  # asking numba would import it

    return [sys.version, platform.machine(), *map(version, _VERSIONED)]
