"""Letting the processes that wait for an entry compute parts of it.

That beats lending their threads where the work holds the GIL. The claim's holder takes
the parts from the first on, and counts those it has begun. A helper repeats the fit up
to the parts, and takes them from the last on, each as a small entry of its own.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .._files import unfinished
from .._threads import borrowing_threads, thread_pool
from ._claims import claim_of, claimed_if_free, is_held, wait_for
from ._entries import read_entry, to_parts
from ._folder import ENTRY, cache_bound, store_in_spare_room
from ._keys import entry_name
from ._tallies import Tally

T = TypeVar("T")


class _Work(NamedTuple):
    entry: Path
    is_helper: bool
    cache_bound: int  # which reads as zero from within a fit


_work: ContextVar[_Work | None] = ContextVar("work", default=None)


class _Helped(BaseException):
    """Ends a helper's fit, which has no result."""


def in_parts(
    compute: Callable[[int], T],
    keep: Callable[[int, T], None],
    n_parts: int,
    n_jobs: int | None,
) -> None:
    """Call ``keep(i, compute(i))`` for each part, in threads; once in a cached fit."""
    with borrowing_threads(None), thread_pool(n_jobs) as run:
        if (work := _work.get()) is None:
            run(lambda i: keep(i, compute(i)), range(n_parts))
        elif work.is_helper:
            run(lambda i: _give(work, i, compute), reversed(range(n_parts)))
            raise _Helped
        else:
            run(lambda i: keep(i, _take(work.entry, i, compute)), range(n_parts))


@contextmanager
def working_on(entry: Path, *, is_helper: bool = False) -> Iterator[None]:
    """Say which entry this thread's ``in_parts`` belongs to."""
    token = _work.set(_Work(entry, is_helper, cache_bound()))
    try:
        # The count outlasts the parts, so that a late helper finds none to do.
        with nullcontext() if is_helper else unfinished(_begun(entry).path):
            yield
    finally:
        _work.reset(token)


def help_with(entry: Path, fit: Callable[[], Any]) -> None:
    """Run the fit up to the end of ``in_parts``, or to ``leave_to_holder``."""
    # The holder does whatever is missing, and meets any error for itself.
    with working_on(entry, is_helper=True), suppress(_Helped, Exception):
        fit()


def is_helping() -> bool:
    """Whether this thread's fit is a helper's."""
    return (work := _work.get()) is not None and work.is_helper


def leave_to_holder() -> None:
    """End the fit here if it is a helper's."""
    if is_helping():
        raise _Helped


def _give(work: _Work, i: int, compute: Callable[[int], Any]) -> None:
    if _begun(work.entry).total() <= i and is_held(claim_of(work.entry)):
        with claimed_if_free(part := _part(work.entry, i)) as is_ours:
            if is_ours and not part.exists():
                store_in_spare_room(part, to_parts(compute(i), ()), work.cache_bound)


def _take(entry: Path, i: int, compute: Callable[[int], T]) -> T:
    _begun(entry).add(1)
    wait_for(part := _part(entry, i))
    with suppress(Exception), unfinished(part):
        return read_entry(part, ())
    return compute(i)


def _begun(entry: Path) -> Tally:
    return Tally(entry, "begun")


def _part(entry: Path, i: int) -> Path:
    return entry.with_name(f"{entry_name((entry.name, i))}{ENTRY}")
