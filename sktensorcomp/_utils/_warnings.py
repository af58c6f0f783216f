"""Keeping the warnings of a fit, so that they can be given again with its result."""

import warnings
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_log: ContextVar[list[Warning] | None] = ContextVar("log", default=None)


class _MatchesWhileRecording(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _log.get() is not None


class _Recorded(Warning, metaclass=_MatchesWhileRecording):
    """Filters are process-wide; one on this category spares the other threads."""


def with_warnings(function: Callable[[], T]) -> tuple[T, list[Warning]]:
    """The function's result, and its warnings, whatever the filters say."""
    with warnings.catch_warnings(action="always", category=_Recorded):
        show, caught = warnings.showwarning, []  # type: ignore[var-annotated]

        def route(message: Any, *details: Any) -> None:
            log = _log.get()
            show(message, *details) if log is None else log.append(message)

        warnings.showwarning = route  # type: ignore[assignment]
        token = _log.set(caught)
        try:
            return function(), caught
        finally:
            _log.reset(token)


def warn_again(result: T, caught: list[Warning]) -> T:
    """The inverse of ``with_warnings``."""
    for warning in caught:
        warnings.warn(warning, stacklevel=2)
    return result
