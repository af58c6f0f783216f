"""Nouns of about the same frequency, which can stand in for each other."""

import numpy as np

from ..core import WordTable

BUCKET_SIZE = 10


class FrequencyBuckets:
    """The nouns in order of frequency, cut into runs of ``BUCKET_SIZE``.

    A table with no frequencies goes by ``totals``, the nouns' counts in the triples.
    """

    def __init__(self, table: WordTable, totals: np.ndarray) -> None:
        frequencies = (
            totals if table.noun_frequencies is None else table.noun_frequencies
        )
        self._order = np.argsort(-frequencies, kind="stable")
        self._size = min(BUCKET_SIZE, len(frequencies))
        rank = np.argsort(self._order)
        # The last bucket reaches back, so that it is full too.
        self._start = np.minimum(rank - rank % self._size, len(rank) - self._size)

    def peers(self, nouns: np.ndarray) -> np.ndarray:
        """For each noun, the nouns of its bucket, itself among them."""
        return self._order[self._start[nouns, None] + np.arange(self._size)]
