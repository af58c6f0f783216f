"""From the cells of a long table of contexts to a word table, in little memory."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from ..core import Vocabulary, WordTable

TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_PART_OF_TAG = np.array(["noun", "noun", "verb", "adjective", "adjective"])
# Whatever is made for each cell is made for one piece of the table at a time.
_MAX_PIECES = 16
_MIN_PIECE = 2**18


class Cells(NamedTuple):
    """Counts of a word, as one of `TAGS`, in a context. Repeats add up."""

    words: Vocabulary
    contexts: Vocabulary
    word_ids: np.ndarray
    tags: np.ndarray
    context_ids: np.ndarray
    counts: pl.Series


def context_table(cells: Cells) -> WordTable:
    """Rows and columns come by falling frequency."""
    column_order = _by_frequency(_context_totals(cells))
    if len(column_order) == 0:
        raise ValueError("The contexts table has no count above zero.")
    counts = cells.counts
    is_whole = counts.dtype.is_integer() or (counts == counts.floor()).all()

    bands, totals = defaultdict(list), defaultdict(list)
    for part, band in _bands(cells):
        totals[part].append(band.sum(axis=1))
        band = band.tocsc()[:, column_order].tocsr()  # which spares sorting each row
        band.eliminate_zeros()
        bands[part].append(band.astype(_exact_dtype(band) if is_whole else np.float32))

    fields: dict[str, Any] = {"columns": cells.contexts.take(column_order)}
    words = cells.words
    del cells, counts  # to make room for copies of the rows
    for part in totals:
        frequencies = np.concatenate(totals[part])
        order = _by_frequency(frequencies)
        fields[f"{part}s"] = words.take(order)
        fields[f"{part}_rows"] = sparse.vstack(bands.pop(part))[order]
        fields[f"{part}_frequencies"] = frequencies[order]
    return WordTable(**fields)


def _context_totals(cells: Cells) -> np.ndarray:
    totals = np.zeros(len(cells.contexts))
    for start, stop in _pieces(len(cells.counts), cells):
        counts = cells.counts[start:stop].to_numpy().astype(np.float64)
        np.add.at(totals, cells.context_ids[start:stop], counts)
    return totals


def _bands(cells: Cells) -> Iterator[tuple[str, sparse.csr_array]]:
    """Each part of speech's matrix of words by contexts, some rows at a time."""
    for start, stop in _pieces(len(cells.words), cells):
        inside = np.flatnonzero((cells.word_ids >= start) & (cells.word_ids < stop))
        tags, shape = cells.tags[inside], (stop - start, len(cells.contexts))
        for part in set(_PART_OF_TAG.tolist()):
            found = inside[(part == _PART_OF_TAG).take(tags)]
            counts = cells.counts.gather(found).to_numpy().astype(np.float64)
            rows = cells.word_ids[found].astype(np.int32) - start
            columns = cells.context_ids[found].astype(np.int32)
            yield part, sparse.csr_array((counts, (rows, columns)), shape=shape)


def _pieces(length: int, cells: Cells) -> Iterator[tuple[int, int]]:
    """Where the pieces of some range start and stop."""
    n_pieces = min(len(cells.counts) // _MIN_PIECE + 1, _MAX_PIECES, length)
    return pairwise(length * piece // n_pieces for piece in range(n_pieces + 1))


def _by_frequency(frequencies: np.ndarray) -> np.ndarray:
    """Ids of the words that occur; ties stay in alphabetical order."""
    return np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]


def _exact_dtype(counts: sparse.csr_array) -> type:
    return np.int32 if counts.data.max(initial=0) < 2**31 else np.int64
