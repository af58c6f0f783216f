"""Recording one thread's warnings, which ``catch_warnings`` alone cannot do."""

import threading
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")

_log: ContextVar[list[Warning] | None] = ContextVar("log", default=None)
_lock, _undo = threading.Lock(), ExitStack()
_recorders: list[object] = []


class _MatchesWhileRecording(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _log.get() is not None


class _Recorded(Warning, metaclass=_MatchesWhileRecording):
    """Filters are process-wide; one on this category spares the other threads."""


def with_warnings(function: Callable[[], T]) -> tuple[T, list[Warning]]:
    """Return the function's result and its warnings, whatever the filters say."""
    caught: list[Warning] = []
    with _lock:  # overlapping callers share one change of the process's settings
        if not _recorders:
            _undo.enter_context(
                warnings.catch_warnings(action="always", category=_Recorded)
            )
            warnings.showwarning = partial(_route, warnings.showwarning)
        _recorders.append(token := _log.set(caught))
    try:
        return function(), caught
    finally:
        _log.reset(token)
        with _lock:
            _recorders.pop()
            if not _recorders:
                _undo.close()


def _route(show: Callable[..., None], message: Any, *details: Any) -> None:
    log = _log.get()
    show(message, *details) if log is None else log.append(message)
