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


class DefaultSteps(BaseEstimator):
    """Shows and sets ``step__name`` for a step that is None or given by its name."""

    _step_names: tuple[str, ...]

    def _step(self, name: str) -> Any:
        """Return the step that ``fit`` uses for a parameter."""
        raise NotImplementedError

    def _learned_step(self, name: str) -> Any:
        """Return any step that learns what a default one only loads."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters; if ``deep``, those of the default steps too."""
        params = super().get_params(deep)
        for name in self._step_names if deep else ():
            if hasattr(step := self._step(name), "get_params"):
                nested = step.get_params().items()
                params.update({f"{name}__{key}": value for key, value in nested})
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Changing a nested one makes a default step explicit."""
        super().set_params(**{key: params[key] for key in params if "__" not in key})
        nested = {key: params[key] for key in params if "__" in key}
        for name in self._step_names:
            if not (keys := [key for key in nested if key.startswith(f"{name}__")]):
                continue
            step, own = self._step(name), {key.partition("__")[2] for key in keys}
            shown = step.get_params() if hasattr(step, "get_params") else ()
            learned = self._learned_step(name) if own.difference(shown) else None
            step = step if learned is None else learned
            if not hasattr(step, "set_params"):
                raise ValueError(
                    f"Invalid parameter {keys[0]!r}: with the other parameters, {name} "
                    f"is {step!r}. Set {name} to an estimator as well."
                )
            before = repr(step.get_params())
            step.set_params(**{key.partition("__")[2]: nested.pop(key) for key in keys})
            if step is learned or repr(step.get_params()) != before:
                setattr(self, name, step)
        return super().set_params(**nested)


def nested_estimators(value: Any) -> Iterator[BaseEstimator]:
    """Yield an estimator and those inside it, but no frozen one: no clone has it."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from nested_estimators(item)
    elif isinstance(value, BaseEstimator) and not isinstance(value, FrozenEstimator):
        yield value
        yield from nested_estimators(list(value.get_params(deep=False).values()))


def output_arrays(estimator: Any) -> None:
    """Undo any ``set_output``, local or global, throughout a clone."""
    for part in nested_estimators(estimator):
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
