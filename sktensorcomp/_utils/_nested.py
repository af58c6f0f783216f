"""Looking into estimators, and configuring those nested in a clone."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline


def cloned_parts(value: Any) -> Iterator[BaseEstimator]:
    """An estimator and those inside it, but no frozen one: that is the user's own."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from cloned_parts(item)
    elif isinstance(value, BaseEstimator) and not isinstance(value, FrozenEstimator):
        yield value
        yield from cloned_parts(list(value.get_params(deep=False).values()))


def learned_by(estimator: BaseEstimator) -> dict[str, Any]:
    """An estimator's attributes, apart from its parameters."""
    params = estimator.get_params(deep=False)
    return {k: v for k, v in vars(estimator).items() if k not in params}


def output_arrays(estimator: Any) -> None:
    """Undo any ``set_output``, local or global, throughout a clone."""
    for part in cloned_parts(estimator):
        if hasattr(part, "set_output") and not isinstance(part, Pipeline):
            with suppress(ValueError):  # one of its own steps has no set_output
                part.set_output(transform="default")


def overrides(instance: object, *methods: str) -> bool:
    """Whether one of the methods is neither this package's nor scikit-learn's."""
    found = (getattr(type(instance), name, None) for name in methods)
    modules = (getattr(method, "__module__", None) or "sklearn" for method in found)
    return any(m.partition(".")[0] not in ("sklearn", "sktensorcomp") for m in modules)
