"""The vectors of a graph's entities, or of its predicates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._utils import unit_rows
from ..core import Phrases, Vocabulary
from ..reading import argument_terms, term_vectors, weight_matrix

# Saved models rely on these.
_HEAD_WEIGHT, _FLATTENING = 0.5, 0.5
_HALF_TRUSTED = 2.0  # facts, at which a vector counts half in the features
EVERY_PREDICATE = "*"  # a word that they all have


class Strings(NamedTuple):
    """What the word steps make of some arguments or predicates."""

    forms: list[str]  # equal for strings that are read alike
    words: Sequence[Sequence[tuple[str, float]]]  # with their weights
    inputs: np.ndarray  # unit word vectors


def names_of(P: Phrases, slot: str) -> list[str]:
    """Return the strings in a slot as the user wrote them, or "" for ``ABSENT``."""
    slots, words = P.slots(slot), P.vocabulary(slot)
    names = (
        *slots.given,
        *slots.written[len(slots.given) :],
        *words[len(slots.written) :],
        "",
    )
    return [names[code] for code in P.codes[slot].tolist()]


def read_strings(P: Phrases, slot: str) -> Strings:
    """Describe the string that each phrase has in a slot."""
    P, table, codes = replace(P, graph=None), P.word_table, P.codes[slot].tolist()
    if slot == "verb":
        readings = [
            P.predicates.active[min(i, len(P.predicates.readings))] for i in codes
        ]
        forms = [
            " ".join([P.verbs[i], *(r.rest if r else ())])
            for i, r in zip(codes, readings, strict=True)
        ]
        inputs = P.vectors(slot) if table.verbs else np.zeros((len(P), table.n_columns))
        words = [[(EVERY_PREDICATE, 1.0), (f"<{form}>", 1.0)] for form in forms]
        return Strings(forms, words, unit_rows(inputs).astype(np.float32))
    read = argument_terms(P, codes)
    terms, weights = weight_matrix([each.words for each in read])
    weights.data **= _FLATTENING
    # The head's vector may know more than its words: an encoder's, or a whole name's.
    inputs = unit_rows(weights @ term_vectors(terms, table))
    inputs += _HEAD_WEIGHT * unit_rows(P.vectors(slot, absent=0))
    words = []
    for each in read:
        squares = [term.weight ** (2 * _FLATTENING) for term in each.words]
        shares = [(square / sum(squares)) ** 0.5 for square in squares]
        words.append([*zip((term.key for term in each.words), shares, strict=True)])
    return Strings([each.text for each in read], words, unit_rows(inputs).astype("f4"))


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

    def look_up(self, P: Phrases, slot: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the id and the vector of each phrase's string.

        A new string has the id of the commonest fitted one that is read alike. Any
        other has the id -1, and the vector of its words.
        """
        ids, is_absent = self.names.ids(names_of(P, slot)), P.codes[slot] < 0
        vectors = self.rows.take(ids, axis=0, mode="clip")
        if len(new := np.flatnonzero((ids < 0) & ~is_absent)):
            strings = read_strings(P[new], slot)
            ids[new] = [self._commonest.get(form, -1) for form in strings.forms]
            own = (
                self.word_weights(strings) @ self.rows + strings.inputs @ self.word_map
            )
            vectors[new] = np.where(ids[new, None] < 0, own, self.rows[ids[new]])
        vectors[is_absent] = self.centre
        return ids.clip(-1), vectors

    def directions(self, ids: np.ndarray) -> np.ndarray:
        """Return vectors to compare. Their length nears one with more facts."""
        counts = self.counts.take(ids, mode="clip") * (ids >= 0)
        centred = self.rows.take(ids, axis=0, mode="clip") - self.centre
        trust = (counts / (counts + _HALF_TRUSTED)).astype(np.float32)
        return unit_rows(centred @ self.metric) * trust[:, None]

    @cached_property
    def _commonest(self) -> dict[str, int]:
        order = np.argsort(self.counts, kind="stable").tolist()
        return {self.forms[i]: i for i in order}


def number_names(
    P: Phrases, slots: Sequence[str], fitted: Embeddings
) -> tuple[np.ndarray, list[str], Phrases]:
    """Return the ids of the strings in some slots; and the new ones, with phrases."""
    codes, rows = np.unique([P.codes[slot] for slot in slots], return_inverse=True)
    each = P.each(slots[0], codes)
    names = names_of(each, slots[0])
    # Sorted, so that the order of the rows changes nothing.
    first = dict(sorted(zip(names, range(len(names)), strict=True)))
    new = {name: row for name, row in first.items() if fitted.names.find(name) < 0}
    ids = Vocabulary([*fitted.names, *new]).ids(names)
    return (
        ids[rows].reshape(len(slots), -1),
        list(new),
        each[np.array([*new.values()], int)],
    )
