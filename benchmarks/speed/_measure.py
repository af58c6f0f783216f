"""Timing, peak memory, and the row in which a comparison is reported."""

import gc
import statistics
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Comparison:
    """One row of the table. Its ratio is ``peer_seconds / seconds``."""

    work: str
    peer: str
    seconds: float
    peer_seconds: float
    megabytes: float | None = None
    peer_megabytes: float | None = None
    note: str = ""


def timed(function: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The median wall-clock seconds of some calls, and the last result."""
    durations = []
    for _ in range(repeats):
        result = None
        gc.collect()
        start = time.perf_counter()
        result = function()
        durations.append(time.perf_counter() - start)
    return statistics.median(durations), result


def peak_megabytes(function: Callable[[], Any]) -> float:
    """The most that Python and NumPy allocate during one call, beyond its inputs."""
    gc.collect()
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def require(condition: Any, message: str) -> None:
    """Stop if the two sides of a comparison did not do the same work."""
    if not condition:
        raise RuntimeError(f"The results disagree: {message}")
