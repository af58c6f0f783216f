"""Letting one process compute an entry while the others wait for it.

A claim is a file that names a process, and it counts only while that process runs. A
lock would go on blocking if its holder were suspended. Nothing but time depends on
claims: when a race or another machine defeats one, a fit is done twice.

Those that wait lend the holder their threads.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

import psutil
from joblib.parallel import get_active_backend

from .._files import unfinished
from .._threads import borrowing_threads, thread_count
from ._entries import open_private
from ._tallies import Tally

_POLL_SECONDS = 0.01
_SECONDS_TO_SIGN = 1.0
_MAX_SECONDS = 3600.0  # in case a process lives on without having removed its claim
_HALTED = (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)


@contextmanager
def claimed(entry: Path, help_holder: Callable[[], None] | None) -> Iterator[bool]:
    """Wait for whoever is computing the entry; yield whether the claim is now ours."""
    loans = Tally(entry, "loans")
    with ExitStack() as stack:
        is_ours = stack.enter_context(claimed_if_free(entry))
        if not is_ours and _may_wait():
            if help_holder:
                help_holder()
            with unfinished(loans.path):
                loans.add(thread_count(None))
                wait_for(entry)
            is_ours = stack.enter_context(claimed_if_free(entry))
        with borrowing_threads(loans.total if is_ours else None):
            yield is_ours


@contextmanager
def claimed_if_free(entry: Path) -> Iterator[bool]:
    """Yield whether the claim is ours, without waiting."""
    is_ours = _take(claim := claim_of(entry))
    with unfinished(claim) if is_ours else nullcontext():
        yield is_ours


def wait_for(entry: Path) -> None:
    """Wait while the claim is held."""
    # Only for this holder, or fits that cannot be stored would run one at a time.
    holder = _holder(claim := claim_of(entry))
    while is_held(claim) and holder in ("", now := _holder(claim)):
        holder = now
        time.sleep(_POLL_SECONDS)


def claim_of(path: Path) -> Path:
    """The claim that goes with any of an entry's files."""
    return path.with_name(".".join([*path.name.split(".")[:2], "claim"]))


def is_held(claim: Path) -> bool:
    """Whether a running process has the claim."""
    try:
        holder, age = _holder(claim), abs(time.time() - claim.stat().st_mtime)
        if not holder or age > _MAX_SECONDS:
            return age < _SECONDS_TO_SIGN
        process = psutil.Process(int(holder.split()[0]))
        return holder == _signature(process) and process.status() not in _HALTED
    except (OSError, OverflowError, ValueError, IndexError, psutil.Error):
        return False


def _take(claim: Path) -> bool:
    try:
        signature = _signature(psutil.Process()).encode()
        claim.parent.mkdir(0o700, parents=True, exist_ok=True)
        if claim.exists() and not is_held(claim):
            claim.unlink(missing_ok=True)
        file = open_private(claim, "xb")
    except (OSError, psutil.Error):
        return False
    with suppress(OSError), file:  # on a full disk, eviction may yet make room
        file.write(signature)
    return True


def _holder(claim: Path) -> str:
    try:
        with open_private(claim, "rb") as file:
            return file.read(100).decode(errors="replace")
    except OSError:
        return ""


def _signature(process: psutil.Process) -> str:
    return f"{process.pid} {process.create_time()}"  # a pid alone is used again


def _may_wait() -> bool:
    """On Dask, the holder's own tasks may be queued behind those that wait."""
    return "dask" not in type(get_active_backend()[0]).__name__.lower()
