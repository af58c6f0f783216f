"""Counted phrases, and arithmetic on them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from .._utils import fingerprint
from ._phrases import ARGUMENTS, SLOTS, Phrases
from ._words import ABSENT_ID, Vocabulary, WordTable

ROLE_CONTEXTS = ("subject_of", "object_of", "subject", "object")
ROLES = ("subject", "object", "intransitive_subject")
_NO_CODES = dict.fromkeys(SLOTS, np.empty(0, np.int32))
NO_PHRASES = Phrases(Vocabulary(), Vocabulary(), _NO_CODES, np.empty(0))


@dataclass(frozen=True, eq=False)
class ClauseCounts:
    """A corpus's complete triples, and its pairs as phrases with an argument absent."""

    triples: Phrases
    pairs: Phrases
    intransitives: Phrases = NO_PHRASES

    @property
    def tables(self) -> tuple[Phrases, Phrases, Phrases]:
        return self.triples, self.pairs, self.intransitives

    @cached_property
    def clauses(self) -> Phrases:
        """The triples, then what the pairs and the intransitives count beyond them."""
        covered = pairs_in(self.triples)
        rest = add_up(concatenate(replace(covered, counts=-covered.counts), self.pairs))
        if self.intransitives:
            rest = add_up(concatenate(rest, self.intransitives))
        return concatenate(self.triples, rest)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(*(each.fingerprint for each in self.tables))


def pairs_in(clauses: Phrases) -> Phrases:
    """Return each clause's subject-verb pair, then its verb-object pair."""
    subjects, objects = (clauses[clauses.codes[s] != ABSENT_ID] for s in ARGUMENTS)
    return concatenate(subjects.without(["object"]), objects.without(["subject"]))


def encoded(phrases: Phrases, nouns: Vocabulary, verbs: Vocabulary) -> Phrases:
    """Recode phrases in other vocabularies, in which a word may be ``UNKNOWN_ID``."""
    codes = {s: phrases.ids(s, verbs if s == "verb" else nouns) for s in SLOTS}
    return Phrases(
        nouns, verbs, codes, phrases.counts, None, phrases.table, phrases.verb_model
    )


def is_complete(phrases: Phrases) -> np.ndarray:
    """Find the rows that have a word of the vocabulary in every slot."""
    return np.all([codes >= 0 for codes in phrases.codes.values()], axis=0)


def used_words(words: Vocabulary, *codes: np.ndarray) -> Vocabulary:
    """Return the words that some code stands for, sorted."""
    used = sum(np.bincount(some[some >= 0], minlength=len(words)) for some in codes)
    return Vocabulary(sorted(dict.fromkeys(words.take(np.flatnonzero(used)))))


def concatenate(first: Phrases, second: Phrases) -> Phrases:
    """Join the rows and counts of both, with the first's table."""
    nouns, verbs = (
        a if a is b else Vocabulary(sorted({*a, *b}))
        for a, b in ((first.nouns, second.nouns), (first.verbs, second.verbs))
    )
    parts = [encoded(part, nouns, verbs) for part in (first, second)]
    codes = {s: np.concatenate([part.codes[s] for part in parts]) for s in SLOTS}
    counts = np.concatenate([first.counts, second.counts])
    return Phrases(nouns, verbs, codes, counts, table=first.table)


def triple_keys(phrases: Phrases) -> np.ndarray:
    """Number the rows in order of verb, then subject, then object."""
    keys = phrases.codes["verb"].astype(np.int64)
    for slot in ARGUMENTS:
        keys *= len(phrases.nouns) + 1  # room for ABSENT_ID
        keys += phrases.codes[slot] - ABSENT_ID
    return keys


def add_up(phrases: Phrases) -> Phrases:
    """Return the distinct rows whose total count is positive, in key order."""
    keys = triple_keys(phrases)
    if not (keys[1:] > keys[:-1]).all():
        order = np.argsort(keys)
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        totals = np.add.reduceat(phrases.counts[order], starts)
        phrases = replace(phrases[order[starts]], counts=totals)
    return phrases if (phrases.counts > 0).all() else phrases[phrases.counts > 0]


def compact(phrases: Phrases) -> Phrases:
    """Put counted phrases in a canonical form, whatever their order and repeats."""
    phrases = Phrases(phrases.nouns, phrases.verbs, phrases.codes, phrases.counts)
    phrases = phrases[phrases.counts > 0]
    nouns = used_words(phrases.nouns, *(phrases.codes[slot] for slot in ARGUMENTS))
    verbs = used_words(phrases.verbs, phrases.codes["verb"])
    return add_up(encoded(phrases, nouns, verbs))


def cooccurrences(
    phrases: Phrases, row_slot: str, column_slot: str, dtype: DTypeLike
) -> sparse.csr_array:
    """Add up the counts by the words in two slots, where a phrase has both."""
    slots = row_slot, column_slot
    shape = [len(phrases.verbs if s == "verb" else phrases.nouns) for s in slots]
    rows, columns = (phrases.codes[slot] for slot in slots)
    both = (rows >= 0) & (columns >= 0)
    cells = phrases.counts[both], (rows[both], columns[both])
    return sparse.csr_array(cells, shape=shape).astype(dtype)


def noun_totals(phrases: Phrases) -> np.ndarray:
    """Count how often each noun occurs, as subject or as object."""
    totals = np.zeros(len(phrases.nouns))
    for nouns in (phrases.codes[slot] for slot in ARGUMENTS):
        present = nouns >= 0
        totals += np.bincount(nouns[present], phrases.counts[present], len(totals))
    return totals


def role_contexts(phrases: Phrases) -> WordTable:
    """Describe each word by the words that it shares a triple with, by role."""
    phrases = compact(phrases)
    nouns, verbs = phrases.nouns, phrases.verbs
    if not nouns:
        raise ValueError(
            "No phrase has a noun and a count above zero, so there is nothing to learn."
        )
    subject_of, object_of, with_object = (
        cooccurrences(phrases, *slots, np.float32)
        for slots in (("subject", "verb"), ("object", "verb"), ARGUMENTS)
    )
    no_verbs = sparse.csr_array((len(verbs), 2 * len(verbs)), dtype=np.float32)
    roles = dict(zip(ROLE_CONTEXTS, (verbs, verbs, nouns, nouns), strict=True))
    return WordTable(
        nouns,
        sparse.hstack([subject_of, object_of, with_object.T, with_object]),
        verbs,
        sparse.hstack([no_verbs, subject_of.T, object_of.T]),
        columns=[f"{role}:{word}" for role, words in roles.items() for word in words],
        noun_frequencies=noun_totals(phrases),
        verb_frequencies=np.bincount(phrases.codes["verb"], phrases.counts),
    )
