"""Which strings are one entity or predicate, and the words that they are made of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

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
EVERY_PREDICATE = "*"  # a word that they all have
# Only such strings are taken for one another in a fit. Any other may be an id.
PLAIN_WORDS = re.compile(r"(?!.*[a-z][A-Z])[^\W\d_]+(?:[ '\u2019][^\W\d_]+)*")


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


def number_names(
    P: Phrases, slots: Sequence[str], old_names: Vocabulary, old_forms: Vocabulary
) -> tuple[np.ndarray, list[str], Strings]:
    """Return the ids of the strings in some slots; and the new ones' names and words.

    Plain words that are read alike get one id, and their commonest spelling.
    """
    keys = [2 * P.codes[slot] + _lends_preposition(P, slot) for slot in slots]
    distinct, rows = np.unique(keys, return_inverse=True)
    counts = np.bincount(rows.ravel(), np.tile(P.counts, len(slots)))
    each = P.each(slots[0], distinct // 2)
    names = names_of(each, slots[0])
    forms, words, inputs = read_strings(each, slots[0])
    for i in np.flatnonzero(distinct % 2).tolist():
        names[i] = names[i].split(maxsplit=1)[-1]
        forms[i] = forms[i].rpartition("\t")[0] + "\t"

    def identity(name: str, form: str) -> tuple[bool, str]:
        return (True, form) if PLAIN_WORDS.fullmatch(name) else (False, name)

    by_identity = {key: i for i, key in enumerate(map(identity, old_names, old_forms))}
    by_name, new = {name: i for i, name in enumerate(old_names)}, list[int]()
    # In an order that does not depend on that of the rows.
    for i in sorted(range(len(names)), key=lambda i: (-counts[i], names[i], forms[i])):
        if names[i] not in by_name:
            if (key := identity(names[i], forms[i])) not in by_identity:
                by_identity[key] = len(old_names) + len(new)
                new.append(i)
            by_name[names[i]] = by_identity[key]
    ids = np.array([by_name[name] for name in names])[rows].reshape(len(slots), -1)
    strings = Strings([forms[i] for i in new], [words[i] for i in new], inputs[new])
    return ids, [names[i] for i in new], strings


def _lends_preposition(P: Phrases, slot: str) -> np.ndarray:
    """Find the rows such as (lives, in Paris), which are about *Paris*."""
    lends = P.flags("preposition", slot)
    if len(some := P[lends]):
        pairs = zip(names_of(some, slot), own_prepositions(some, slot), strict=True)
        lends[lends] = [name[0].islower() and not own for name, own in pairs]
    return lends
