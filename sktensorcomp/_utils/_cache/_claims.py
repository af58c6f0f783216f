"""Letting one process compute an entry while the others wait for it.

A claim is a file that names a process, and it counts only while that process runs. A
lock would go on blocking if its holder were suspended. Nothing but time depends on
claims: when a race or another machine defeats one, a fit is done twice.

Those that wait lend the holder their threads, as a byte for each in a file of loans.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from joblib.parallel import get_active_backend

from .._files import unfinished
from .._threads import borrowing_threads, thread_count
from ._entries import open_private

_POLL_SECONDS = 0.01
_SECONDS_TO_SIGN = 1.0
_MAX_SECONDS = 3600.0  # in case a process lives on without having removed its claim
_HALTED = (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)


@contextmanager
def claimed(entry: Path) -> Iterator[bool]:
    """Wait for whoever is computing the entry; yield whether the claim is now ours."""
    claim = claim_of(entry)
    if not (is_ours := _take(claim)) and _may_wait():
        # Only for this holder, or fits that cannot be stored would run one at a time.
        holder = _holder(claim)
        with _lending_threads(entry):
            while is_held(claim) and holder in ("", now := _holder(claim)):
                holder = now
                time.sleep(_POLL_SECONDS)
        is_ours = _take(claim)
    if not is_ours:
        yield False
        return
    with unfinished(claim), borrowing_threads(lambda: _lent_threads(entry)):
        yield True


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


@contextmanager
def _lending_threads(entry: Path) -> Iterator[None]:
    with unfinished(_loans_to(entry)) as loans:
        with suppress(OSError), open_private(loans, "ab") as file:
            file.write(b"." * thread_count(None))
        yield


def _lent_threads(entry: Path) -> int:
    try:
        return _loans_to(entry).stat().st_size
    except OSError:
        return 0


def _loans_to(entry: Path) -> Path:
    return entry.with_name(f"{entry.name}.loans")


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
