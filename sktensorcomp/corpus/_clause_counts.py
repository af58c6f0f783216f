"""A corpus's triples and pairs, and the frames in which users see them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np
import polars as pl

from .._utils import check_polars_can_run, fingerprint
from ..core import ABSENT, ABSENT_ID, SLOTS, Phrases, Vocabulary, add_up, concatenate

_NO_CODES = dict.fromkeys(SLOTS, np.empty(0, np.int32))
NO_PHRASES = Phrases(Vocabulary(), Vocabulary(), _NO_CODES, np.empty(0))
ROLES = ("subject", "object", "intransitive_subject")


@dataclass(frozen=True, eq=False)
class ClauseCounts:
    """Complete triples, and pairs as phrases with one argument absent."""

    triples: Phrases
    pairs: Phrases
    intransitives: Phrases = NO_PHRASES

    @cached_property
    def clauses(self) -> Phrases:
        """The triples, then what the pairs and the intransitives count beyond them."""
        covered = pairs_in(self.triples)
        covered = replace(covered, counts=-covered.counts)
        rest = add_up(concatenate(covered, self.pairs))
        if self.intransitives:
            rest = add_up(concatenate(rest, self.intransitives))
        return concatenate(self.triples, rest)

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the contents."""
        tables = self.triples, self.pairs, self.intransitives
        return fingerprint(*(each.fingerprint for each in tables))


def pairs_in(clauses: Phrases) -> Phrases:
    """Each clause's subject-verb and verb-object pair."""
    absent = np.full(len(clauses), ABSENT_ID, np.int32)
    halves = (
        replace(clauses, codes=clauses.codes | {other: absent})[
            clauses.codes[slot] != ABSENT_ID
        ]
        for slot, other in (("subject", "object"), ("object", "subject"))
    )
    return concatenate(*halves)


def scattered(phrases: Phrases) -> Phrases:
    """A fixed order in which any run of rows samples the whole evenly.

    Phrases are stored by verb, so folds that are not shuffled would share no verb.
    """
    n = len(phrases)
    stride = next(step for step in count(int(n * 0.618)) if math.gcd(step, n) == 1)
    return phrases[np.arange(n) * stride % max(n, 1)]


def phrases_frame(phrases: Phrases) -> pl.DataFrame:
    """The slots and the counts. Whole counts are integers."""
    nouns = pl.Series([*phrases.nouns, str(ABSENT)], dtype=pl.String)
    verbs = pl.Series(list(phrases.verbs), dtype=pl.String)
    columns = {
        slot: (verbs if slot == "verb" else nouns).gather(phrases.codes[slot])
        for slot in SLOTS
    }
    counts = phrases.counts
    whole = (counts == np.floor(counts)).all() and counts.max(initial=0) < 2**53
    return pl.DataFrame({**columns, "count": counts.astype("i8" if whole else "f8")})


def modifiers_frame(modifiers: Phrases | None) -> pl.DataFrame:
    """The columns ``modifier``, ``relation``, ``noun`` and ``count``."""
    names = dict(zip(SLOTS, ("modifier", "relation", "noun"), strict=True))
    return phrases_frame(modifiers or NO_PHRASES).rename(names)


def pairs_frame(pairs: Phrases, subject: str = "subject") -> pl.DataFrame:
    """The columns ``verb``, ``role``, ``noun`` and ``count``."""
    check_polars_can_run()
    if_subject = pl.when(pl.col("object") == str(ABSENT))
    return phrases_frame(pairs).select(
        "verb",
        if_subject.then(pl.lit(subject)).otherwise(pl.lit("object")).alias("role"),
        if_subject.then("subject").otherwise("object").alias("noun"),
        "count",
    )
