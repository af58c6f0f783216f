"""The vectors of a graph's entities, or of its predicates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .._utils import unit_rows
from ..core import Phrases, Vocabulary
from ..reading import weight_matrix
from ._strings import PLAIN_WORDS, Strings, names_of, number_names, read_strings

# Saved models rely on it.
_SHRINKAGE_COUNT = 2.0  # facts, at which a vector counts half in the features


@dataclass(frozen=True, eq=False)
class Embeddings:
    """A vector for each fitted string, and the parts that make one for any other.

    A vector has the real and imaginary parts of its complex numbers in turn. ``rows``
    has those of ``names``, then what each of ``words`` adds, and then the K rows that
    map a word vector. ``squares`` has Adagrad's sum for each row.

    Less ``centre`` and times ``metric``, two vectors have as their cosine the
    correlation of their scores in the places that the graph's facts offer.
    """

    names: Vocabulary
    forms: Vocabulary  # of each name
    words: Vocabulary
    counts: np.ndarray  # of each name's distinct facts
    rows: np.ndarray
    squares: np.ndarray
    centre: Any = None
    metric: Any = None

    @property
    def vectors(self) -> np.ndarray:
        return self.rows[: len(self.names)]

    @property
    def word_map(self) -> np.ndarray:
        return self.rows[len(self.names) + len(self.words) :]

    def word_weights(self, strings: Strings) -> sparse.csr_array:
        """Return each string's weights over ``rows``, for its known words."""
        words, weights = weight_matrix(strings.words)
        ids = self.words.ids(word for word, _ in words)[weights.indices]
        cells = weights.data * (ids >= 0), len(self.names) + ids.clip(0), weights.indptr
        return sparse.csr_array(cells, (len(strings.words), len(self.rows)))

    def from_words(self, strings: Strings) -> np.ndarray:
        """Return the vectors of strings that have no part of their own."""
        return self.word_weights(strings) @ self.rows + strings.inputs @ self.word_map

    def find(self, forms: Sequence[str]) -> np.ndarray:
        """Return the ids of the commonest strings that are read so, or else -1."""
        get = self._commonest.get
        return np.array([get(f, get(f.split("\t")[0], -1)) for f in forms], int)

    def number(self, P: Phrases, slots: Sequence[str]) -> tuple[Any, Any, Strings]:
        """Do ``number_names``, after the fitted strings."""
        return number_names(P, slots, self.names, self.forms)

    def look_up(self, P: Phrases, slot: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the id and the vector of each phrase's string.

        A new string has the id of the commonest fitted one that is read alike. Any
        other has the id -1, and the vector of its words.
        """
        ids, is_absent = self.names.ids(names_of(P, slot)), P.codes[slot] < 0
        vectors = self.rows.take(ids, axis=0, mode="clip")
        if len(new := np.flatnonzero((ids < 0) & ~is_absent)):
            strings = read_strings(P[new], slot)
            ids[new], own = self.find(strings.forms), self.from_words(strings)
            vectors[new] = np.where(ids[new, None] < 0, own, self.rows[ids[new]])
        vectors[is_absent] = self.centre
        return ids.clip(-1), vectors

    def directions(self, ids: np.ndarray) -> np.ndarray:
        """Return vectors to compare. Their length nears one with more facts."""
        counts = self.counts.take(ids, mode="clip") * (ids >= 0)
        centred = self.rows.take(ids, axis=0, mode="clip") - self.centre
        shrinkage = (counts / (counts + _SHRINKAGE_COUNT)).astype(np.float32)
        return unit_rows(centred @ self.metric) * shrinkage[:, None]

    @cached_property
    def _commonest(self) -> dict[str, int]:
        """The id for each form and each standard text; plain words come first."""
        is_plain = [bool(PLAIN_WORDS.fullmatch(name)) for name in self.names]
        order = np.lexsort(np.c_[self.counts, is_plain].T)
        ids = {self.forms[i]: i for i in order.tolist()}
        ordered = sorted(ids.items(), key=lambda item: self.counts[item[1]])
        return {form.split("\t")[0]: i for form, i in ordered} | ids
