"""Ending at once and tidily on Ctrl-C and other signals.

An exception would not do: imports and callbacks swallow it or turn it into another,
and thread pools finish their work first.
"""

import os
import signal
import sys
import threading
import time
from contextlib import ExitStack, suppress
from types import FrameType
from typing import Any

WORKER_KILLED = (
    "A worker process was killed, perhaps for lack of memory. Run the command again, "
    "with a lower --n-jobs or with more memory."
)
_POLL_SECONDS, _GRACE_SECONDS = 0.5, 10.0
_SHOW_CURSOR = b"\x1b[?25h\n"  # which a progress bar hides


def end_on_signals(*names: str) -> ExitStack:
    """Handle those that nothing else handles or ignores, until the result is closed."""
    undo = ExitStack()
    for number in (getattr(signal, name) for name in names if hasattr(signal, name)):
        if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            with suppress(ValueError):  # not in the main thread
                undo.callback(signal.signal, number, signal.signal(number, _end))
    return undo


def supervise_workers() -> None:
    """Keep a killed process from hanging the command or cluttering the terminal."""
    # joblib's helpers tidy up after a killed parent, and would warn that they did.
    filters = os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, filters))
    threading.Thread(target=_end_after_a_killed_worker, daemon=True).start()


def _end_after_a_killed_worker() -> None:
    """joblib reports one, unless it died while sending: then it waits for the rest."""
    seen: set[Any] = set()
    while all((worker.exitcode or 0) >= 0 for worker in seen):
        time.sleep(_POLL_SECONDS)
        seen.update(_workers())
    time.sleep(_GRACE_SECONDS)
    _tidy_up()
    os.write(2, f"error: {WORKER_KILLED}\n".encode())
    os._exit(1)


def _end(number: int, _: FrameType | None) -> None:
    _tidy_up()
    if number != signal.SIGINT:  # a supervisor expects to see its own signal
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)


def _tidy_up() -> None:
    for worker in _workers():
        with suppress(OSError):
            worker.terminate()
    with suppress(OSError):
        if os.isatty(2):
            os.write(2, _SHOW_CURSOR)


def _workers() -> list[Any]:
    return getattr(sys.modules.get("multiprocessing"), "active_children", list)()
