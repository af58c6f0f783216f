"""The vectors of a graph's entities, or of its predicates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._utils import unit_rows
from ..core import Phrases, Reading, Vocabulary
from ..reading import (
    argument_terms,
    lemma,
    own_prepositions,
    term_vectors,
    weight_matrix,
)

# Saved models rely on these.
_HEAD_WEIGHT, _FLATTENING = 0.5, 0.5
_HALF_TRUSTED = 2.0  # facts, at which a vector counts half in the features
# Only such strings are taken for one another in a fit. Any other may be an id.
_PLAIN_WORDS = re.compile(r"(?!.*[a-z][A-Z])[^\W\d_]+(?:[ '\u2019][^\W\d_]+)*")
EVERY_PREDICATE = "*"  # a word that they all have


class Strings(NamedTuple):
    """What the word steps make of some arguments or predicates."""

    forms: list[str]  # the standard text; then, after tabs, what else sets it apart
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
    active = P.slots(slot).active
    readings = [active[min(i, len(active) - 1)] or Reading("") for i in codes]
    pairs = [*zip(P.words(slot), readings, strict=True)]
    if slot == "verb":
        texts = [" ".join([verb, *r.rest]) for verb, r in pairs]
        labels = zip(texts, readings, _rewritten_labels(P), strict=True)
        forms = [f"{text}\t{r.modality}\t{label}" for text, r, label in labels]
        inputs = P.vectors(slot) if table.verbs else np.zeros((len(P), table.n_columns))
        words = [[(EVERY_PREDICATE, 1.0), (f"<{text}>", 1.0)] for text in texts]
        return Strings(forms, words, unit_rows(inputs).astype(np.float32))
    read = argument_terms(P, codes)
    forms = [
        f"{each.text}\t{head[:1].isupper()}\t{r.preposition.lower()}"  # Apple, apple
        for each, (head, r) in zip(read, pairs, strict=True)
    ]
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
    return Strings(forms, words, unit_rows(inputs).astype(np.float32))


def _rewritten_labels(P: Phrases) -> Iterator[str]:
    """Yield *birth year* and *birth place*, both read as *born in*; for a verb, ""."""
    for name, verb in zip(names_of(P, "verb"), P.words("verb"), strict=True):
        words = name.lower().split()
        words += [lemma(word, P.language) for word in words if P.language]
        yield name.lower() * set(words).isdisjoint(verb.split("_"))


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
        trust = (counts / (counts + _HALF_TRUSTED)).astype(np.float32)
        return unit_rows(centred @ self.metric) * trust[:, None]

    @cached_property
    def _commonest(self) -> dict[str, int]:
        """The id for each form and each standard text; plain words come first."""
        is_plain = [bool(_PLAIN_WORDS.fullmatch(name)) for name in self.names]
        ids = {
            self.forms[i]: i
            for i in np.lexsort(np.c_[self.counts, is_plain].T).tolist()
        }
        ordered = sorted(ids.items(), key=lambda item: self.counts[item[1]])
        return {form.split("\t")[0]: i for form, i in ordered} | ids


def number_names(
    P: Phrases, slots: Sequence[str], fitted: Embeddings
) -> tuple[np.ndarray, list[str], Strings]:
    """Return the ids of the strings in some slots; and the new ones' names and words.

    Plain words that are read alike get one id, and their commonest spelling.
    """
    keys = [2 * P.codes[slot] + _lends_preposition(P, slot) for slot in slots]
    distinct, rows = np.unique(keys, return_inverse=True)
    counts = np.bincount(rows.ravel(), np.tile(P.counts, len(slots)))
    each = P.each(slots[0], distinct // 2)
    names, (forms, words, inputs) = (
        names_of(each, slots[0]),
        read_strings(each, slots[0]),
    )
    for i in np.flatnonzero(distinct % 2).tolist():
        names[i] = names[i].split(maxsplit=1)[-1]
        forms[i] = forms[i].rpartition("\t")[0] + "\t"

    def identity(name: str, form: str) -> tuple[bool, str]:
        return (True, form) if _PLAIN_WORDS.fullmatch(name) else (False, name)

    id_of = {
        identity(*old): i
        for i, old in enumerate(zip(fitted.names, fitted.forms, strict=True))
    }
    by_name, new = (
        dict(zip(fitted.names, range(len(fitted.names)), strict=True)),
        list[int](),
    )
    # In an order that does not depend on that of the rows.
    for i in sorted(range(len(names)), key=lambda i: (-counts[i], names[i], forms[i])):
        if names[i] not in by_name:
            if (key := identity(names[i], forms[i])) not in id_of:
                id_of[key] = len(fitted.names) + len(new)
                new.append(i)
            by_name[names[i]] = id_of[key]
    ids = np.array([by_name[name] for name in names])[rows].reshape(len(slots), -1)
    strings = Strings([forms[i] for i in new], [words[i] for i in new], inputs[new])
    return ids, [names[i] for i in new], strings


def _lends_preposition(P: Phrases, slot: str) -> np.ndarray:
    """Find the rows such as (lives, in Paris), which are about *Paris*."""
    lends = P.flags("preposition", slot)
    if lends.any():
        pairs = zip(
            names_of(P[lends], slot), own_prepositions(P[lends], slot), strict=True
        )
        lends[lends] = [name[0].islower() and not own for name, own in pairs]
    return lends
