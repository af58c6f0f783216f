"""Timing, and the row in which a comparison is reported."""

import gc
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

from sktensorcomp import clear_cache


@dataclass(frozen=True)
class Comparison:
    """One row of the table. Its ratio is ``peer_seconds / seconds``."""

    work: str
    peer: str
    seconds: float
    peer_seconds: float
    loss: str = ""  # beside the peer's, where the two may end at different optima


def _start_afresh() -> None:
    """Forget this process's fits, or a repeat would only look them up."""
    with (
        tempfile.TemporaryDirectory() as empty,  # to spare the user's disk cache
        mock.patch.dict(os.environ, SKTENSORCOMP_CACHE_DIR=empty),
    ):
        clear_cache()
    gc.collect()


def timed(function: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The median wall-clock seconds of some calls, and the last result."""
    durations = []
    for _ in range(repeats):
        result = None
        _start_afresh()
        start = time.perf_counter()
        result = function()
        durations.append(time.perf_counter() - start)
    return statistics.median(durations), result


def require(condition: Any, message: str) -> None:
    """Stop if the two sides of a comparison did not do the same work."""
    if not condition:
        raise RuntimeError(f"The results disagree: {message}")


def peak_bytes() -> int:
    """This process's peak resident memory, unlike ru_maxrss without its parent's."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])
