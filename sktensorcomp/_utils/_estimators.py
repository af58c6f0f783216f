"""Helpers for estimators: sharing parameters, nested steps and public paths."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NoReturn, Self

from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline


class Immutable:
    """A parameter that ``clone`` shares. Its attributes are set through ``vars``."""

    def __setattr__(self, name: str, value: Any = None) -> NoReturn:
        raise AttributeError(f"A {type(self).__name__} is immutable. Make a new one.")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def cloned_parts(value: Any) -> Iterator[BaseEstimator]:
    """Yield an estimator and those inside it, but no frozen one: no clone has it."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from cloned_parts(item)
    elif isinstance(value, BaseEstimator) and not isinstance(value, FrozenEstimator):
        yield value
        yield from cloned_parts(list(value.get_params(deep=False).values()))


def output_arrays(estimator: Any) -> None:
    """Undo any ``set_output``, local or global, throughout a clone."""
    for part in cloned_parts(estimator):
        if hasattr(part, "set_output") and not isinstance(part, Pipeline):
            with suppress(ValueError):  # one of its own steps has no set_output
                part.set_output(transform="default")


def overrides(instance: object, *methods: str) -> bool:
    """Tell whether a user's subclass defines one of the methods."""
    found = (getattr(type(instance), name, None) for name in methods)
    modules = (getattr(method, "__module__", None) or "sklearn" for method in found)
    return any(m.partition(".")[0] not in ("sklearn", "sktensorcomp") for m in modules)


def publish(namespace: dict[str, Any], *, own_names: bool = False) -> None:
    """Give a folder's public objects their public path, which pickles then name."""
    for name, value in namespace.items():
        if name in sys.modules["sktensorcomp"].__all__:
            value.__module__ = "sktensorcomp"
        elif own_names and name in namespace["__all__"]:
            value.__module__ = namespace["__name__"]
