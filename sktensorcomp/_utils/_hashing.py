"""Numbers that look random, but depend on a string alone."""

import hashlib

import numpy as np


def hashed_integers(text: str, n: int) -> np.ndarray:
    """n integers below 2**32: the same in every process, version and machine."""
    digest = hashlib.shake_128(text.encode(errors="replace")).digest(4 * n)
    return np.frombuffer(digest, "<u4")
