"""Rows of a table with their weights.

Nouns are numbered first, then verbs, then adjectives, so a mixture holds for the table
after any word step. As bytes it is small, can be a key, and joins another by ``+``.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

import numpy as np
from scipy import sparse

Mixture = bytes
NO_MIXTURE = b""
_CELL = struct.Struct("<if")
_CELL_DTYPE = np.dtype([("row", "<i4"), ("weight", "<f4")])


def mixture_of(cells: Iterable[tuple[int, float]]) -> Mixture:
    """From rows and their weights."""
    return b"".join(starmap(_CELL.pack, cells))


def cells_of(mixture: Mixture) -> Iterator[tuple[int, float]]:
    """The inverse of ``mixture_of``."""
    return _CELL.iter_unpack(mixture)


def scaled(mixture: Mixture, factor: float) -> Mixture:
    """The same rows, each with its weight times a factor."""
    if factor == 1:
        return mixture
    return mixture_of([(row, factor * weight) for row, weight in cells_of(mixture)])


def mixture_matrix(mixtures: Sequence[Mixture]) -> sparse.csr_array:
    """A row for each, with as many columns as they need."""
    cells = np.frombuffer(b"".join(mixtures), _CELL_DTYPE)
    starts = np.cumsum([0, *map(len, mixtures)], dtype=np.int64) // _CELL.size
    shape = len(mixtures), cells["row"].max(initial=0) + 1
    return sparse.csr_array(
        (cells["weight"].copy(), cells["row"].copy(), starts), shape
    )
