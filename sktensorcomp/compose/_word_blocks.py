"""The part of ``contextual`` that needs the three word vectors alone."""

from typing import NamedTuple

import numpy as np

from .._utils import kernel, unit_rows

# Saved models rely on these, so other values need another method.
_SUBJECT_WEIGHT, _VERB_WEIGHT = 0.55, 1.8  # beside the object


class WordBlocks(NamedTuple):
    topic: np.ndarray
    product: np.ndarray
    cosines: np.ndarray  # of s and v, v and o, and s and o
    lengths: np.ndarray  # of the weighted subject, and of the object


def word_blocks(s: np.ndarray, v: np.ndarray, o: np.ndarray) -> WordBlocks:
    """In NumPy, which starts at once."""
    s = _SUBJECT_WEIGHT * s
    topic = unit_rows(s + o + _VERB_WEIGHT * v)
    # Wrapped diagonals of an outer product keep its cosines on average. The sum
    # survives a swap of the two nouns, and the difference changes its sign.
    diagonals = (o + s, 1), (o + s, 2), (o - s, 3)
    product = np.hstack([v * np.roll(x, -offset, axis=1) for x, offset in diagonals])
    lengths = np.sqrt(np.stack([np.vecdot(s, s), np.vecdot(o, o)], axis=1))
    s, v, o = (unit_rows(each.copy()) for each in (s, v, o))
    cosines = np.stack([np.vecdot(s, v), np.vecdot(v, o), np.vecdot(s, o)], axis=1)
    return WordBlocks(topic, unit_rows(product), cosines, lengths)


def compiled_word_blocks(s: np.ndarray, v: np.ndarray, o: np.ndarray) -> WordBlocks:
    """The same, in one pass over each phrase."""
    n, K = s.shape
    blocks = WordBlocks(*(np.empty((n, width), s.dtype) for width in (K, 3 * K, 3, 2)))
    _fill_blocks(s, v, o, *blocks)
    return blocks


@kernel
def _fill_blocks(
    S: np.ndarray,
    V: np.ndarray,
    O: np.ndarray,
    topics: np.ndarray,
    products: np.ndarray,
    cosines: np.ndarray,
    lengths: np.ndarray,
) -> None:
    real, K, largest = S.dtype.type, S.shape[1], np.finfo(S.dtype).max

    def dot(a: np.ndarray, b: np.ndarray) -> float:
        total = 0.0  # in float64, where tiny factors do not underflow
        for k in range(len(a)):
            total += np.float64(a[k]) * np.float64(b[k])
        return total

    def inverse_root(square: float) -> float:
        return 1 / np.sqrt(square) if square > 0 else 0.0

    def to_unit(row: np.ndarray) -> None:
        scale = real(min(inverse_root(dot(row, row)), largest))
        for k in range(len(row)):
            row[k] *= scale

    def diagonal(out: np.ndarray, v: np.ndarray, x: np.ndarray, offset: int) -> None:
        shifted = x[offset:]
        for k in range(len(shifted)):
            out[k] = v[k] * shifted[k]
        for k in range(len(shifted), len(v)):
            out[k] = v[k] * x[(k + offset) % len(v)]

    s, sums, differences = np.empty_like(S[0]), np.empty_like(S[0]), np.empty_like(S[0])
    for i in range(len(S)):
        v, o = V[i], O[i]
        for k in range(K):
            s[k] = real(_SUBJECT_WEIGHT) * S[i, k]
            sums[k], differences[k] = o[k] + s[k], o[k] - s[k]
        for k in range(K):
            topics[i, k] = sums[k] + real(_VERB_WEIGHT) * v[k]
        diagonal(products[i], v, sums, 1)
        diagonal(products[i, K:], v, sums, 2)
        diagonal(products[i, 2 * K :], v, differences, 3)
        to_unit(topics[i])
        to_unit(products[i])
        ss, vv, oo = dot(s, s), dot(v, v), dot(o, o)
        lengths[i, 0], lengths[i, 1] = np.sqrt(ss), np.sqrt(oo)
        cosines[i, 0] = dot(s, v) * inverse_root(ss * vv)
        cosines[i, 1] = dot(v, o) * inverse_root(vv * oo)
        cosines[i, 2] = dot(s, o) * inverse_root(ss * oo)
