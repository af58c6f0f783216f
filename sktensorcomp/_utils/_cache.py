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
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_memory

from .._migrations.files import remove_old_cache
from ._arrays import freeze
from ._estimators import nested_estimators
from ._parallel import joblib_dask_client, thread_count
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
    memory = os.fspath(memory) if isinstance(memory, os.PathLike) else memory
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
        vars(step)[name] = freeze(value) if is_shared else deepcopy(value)
    for name, given in step.get_params(deep=False).items():
        parts = nested_estimators(given), nested_estimators(vars(step).get(f"{name}_"))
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
    remove_old_cache(_folder().parent)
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
        raise LookupError("a user's function may read any state")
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
        with suppress(Exception):  # no store, no such entry, or a damaged one
            folder = Path(store.location)
            key = joblib.hash((key, _SOURCE, _versions()))
            _lock(stack, folder / f"{key[:3]}.lock")
            return with_warnings(lambda: _read(store, key))[0]  # without joblib's own
        start, size = time.perf_counter(), 0
        with uncached():  # its steps need no entries of their own
            result = with_warnings(compute)
        is_slow = time.perf_counter() - start >= _MIN_SECONDS
        with suppress(Exception):  # it does not pickle, or cannot be written
            size = sum(map(len, buffers := _dumps(result)))
            if store and is_slow:
                _write(store, key, buffers, size)
        return _Entry(*result, size)


def _contents(key: str, contents: Any) -> Any:
    """Let ``joblib.Memory`` store any contents under a key."""
    return contents


def _read(store: joblib.Memory, key: str) -> _Entry:
    stored = store.cache(_contents, ignore=["contents"], verbose=0)
    try:
        stored.check_call_in_cache("", None)  # which writes a record that is missing
    except ValueError:  # joblib's record of the function is damaged
        stored.clear(warn=False)
        raise
    if not stored.check_call_in_cache(key, None):
        raise KeyError(key)
    checksums, buffers = stored.call_and_shelve(key, None).get()
    if checksums != _checksums(buffers):  # joblib would not notice a changed number
        raise ValueError("damaged")
    value, caught = pickle.loads(buffers[0].data, buffers=buffers[1:])
    return _Entry(value, caught, sum(map(len, buffers)))


def _write(store: joblib.Memory, key: str, buffers: list[Any], size: int) -> None:
    bound = _bound() if _store.get() is None else None
    if size > min(bound or math.inf, shutil.disk_usage(store.location).free / 2):
        return
    stored = store.cache(_contents, ignore=["contents"], verbose=0)
    _, faults = with_warnings(lambda: stored.call(key, (_checksums(buffers), buffers)))
    for partial in Path(store.location).rglob("output.pkl.*") if faults else ():
        partial.unlink()
    store.reduce_size(bound)


def _lock(stack: ExitStack, path: Path) -> None:
    """Wait for any other process that is computing the entry."""
    from filelock import FileLock

    # On Dask, the holder's own tasks may be queued behind those that wait.
    if joblib_dask_client() is None:
        with suppress(OSError):  # a timeout, or a folder that can only be read
            stack.enter_context(FileLock(path, _LOCK_SECONDS))


def _dumps(value: Any) -> list[np.ndarray]:
    """Pickle a value, with its arrays kept apart so that they are not copied."""
    arrays: list[pickle.PickleBuffer] = []
    head = pickle.dumps(value, 5, buffer_callback=arrays.append)
    views = [memoryview(head), *(array.raw() for array in arrays)]
    return [np.frombuffer(view, np.uint8) for view in views]


def _checksums(buffers: list[np.ndarray]) -> list[int]:
    return [zlib.crc32(buffer.data) for buffer in buffers]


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
