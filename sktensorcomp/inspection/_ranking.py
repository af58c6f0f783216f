"""What the functions that rank words share."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

Phrase = str | Sequence[str]
T = TypeVar("T")


def best(items: Sequence[T], scores: np.ndarray, k: int) -> list[tuple[T, float]]:
    """The ``k`` highest scores above minus infinity, with ties in the items' order."""
    cutoff = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
    top = np.flatnonzero((scores >= cutoff) & (scores > -np.inf))
    top = top[np.argsort(-scores[top], kind="stable")[:k]]
    return [(items[i], float(scores[i])) for i in top.tolist()]
