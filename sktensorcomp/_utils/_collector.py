"""Keeping Python's cycle collector away from work that makes no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Many new tuples make it walk the whole heap, again and again, for nothing.

    Among nested or concurrent callers, only the one that paused it starts it again.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
