"""Objects that ``clone`` and ``deepcopy`` can share instead of copying."""

from collections.abc import Callable, Hashable
from typing import Any, NoReturn, Self, TypeVar

import joblib
import numpy as np
from scipy import sparse

T = TypeVar("T")
_MAX_RECENT = 4


class Immutable:
    """Attributes are set once, through ``vars(self)``."""

    def __setattr__(self, name: str, value: Any = None) -> NoReturn:
        raise AttributeError(f"A {type(self).__name__} is immutable. Make a new one.")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def derived(owner: Any, name: str, compute: Callable[[], T]) -> T:
    """A ``cached_property`` for another module's object, which must not pickle it."""
    found = vars(owner).setdefault("derived", {})
    if name not in found:
        found[name] = compute()
    return found[name]


def recent(owner: Any, name: str, key: Hashable, compute: Callable[[], T]) -> T:
    """As ``derived``, for each of a few keys."""
    by_key: dict[Hashable, T] = derived(owner, name, dict)
    if (found := by_key.get(key)) is None:
        if len(by_key) >= _MAX_RECENT:
            by_key.clear()
        found = by_key[key] = compute()
    return found


def buffers(matrix: Any) -> list[np.ndarray]:
    """The arrays that hold a dense array or a compressed sparse one."""
    if sparse.issparse(matrix):
        return [matrix.data, matrix.indices, matrix.indptr]
    return [matrix] if isinstance(matrix, np.ndarray) else []


def freeze(matrix: Any) -> Any:
    """Make a dense or compressed sparse array read-only, in place."""
    for array in buffers(matrix):
        array.flags.writeable = False
    return matrix


def fingerprint(*parts: Any) -> str:
    """A hash of the contents of arrays, sparse matrices and tuples of words."""
    # One string pickles a hundred times faster than a tuple of its words.
    return joblib.hash(
        [buffers(part) or repr(part) for part in parts], coerce_mmap=True
    )
