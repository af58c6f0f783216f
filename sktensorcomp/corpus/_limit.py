"""Cutting a corpus down to its most frequent words."""

from numbers import Integral

import numpy as np
from sklearn.utils import check_scalar

from ..core import (
    UNKNOWN_ID,
    Phrases,
    Vocabulary,
    WordTable,
    compact,
    encoded,
    name_key,
)


def most_frequent(
    name: str,
    n: int | None,
    keep: set[str],
    *sources: tuple[Vocabulary, np.ndarray | None],
) -> Vocabulary:
    """The top ``n`` words by the first source's frequencies, plus those to keep.

    Later sources break ties, and rank the words that earlier ones lack.
    """
    words = Vocabulary(dict.fromkeys(word for some, _ in sources for word in some))
    if n is None:
        return words
    check_scalar(n, name, Integral, min_val=1)
    frequencies = np.zeros((len(sources), len(words)))
    for row, (some, values) in zip(frequencies, sources, strict=True):
        row[words.ids(some)] = 0 if values is None else values
    top = words.take(np.lexsort(-frequencies[::-1])[:n])
    return Vocabulary(sorted({*top, *keep, *map(name_key, keep)}))


def limit_phrases(phrases: Phrases, nouns: Vocabulary, verbs: Vocabulary) -> Phrases:
    """The phrases made of these words alone."""
    codes = encoded(phrases, nouns, verbs).codes.values()
    return compact(phrases[np.all([ids != UNKNOWN_ID for ids in codes], axis=0)])


def limit_table(
    table: WordTable, nouns: Vocabulary, verbs: Vocabulary, n_contexts: int | None
) -> WordTable:
    """These words' rows in the most frequent columns; frequencies stay as they were."""
    fields = table.fields
    columns = None
    if n_contexts is not None:
        check_scalar(n_contexts, "contexts", Integral, min_val=1)
        if not table.has_counts:
            raise ValueError(
                "This corpus has word vectors, not context counts. Leave contexts=None."
            )
        totals = sum(
            rows.sum(axis=0, dtype=np.float64)
            for rows in (table.noun_rows, table.verb_rows)
        )
        columns = np.sort(np.argsort(-totals, kind="stable")[:n_contexts])
        if table.columns is not None:
            fields["columns"] = [table.columns[column] for column in columns]
    for part, wanted in (("noun", nouns), ("verb", verbs)):
        words, frequencies = fields[f"{part}s"], fields[f"{part}_frequencies"]
        kept = np.flatnonzero(wanted.ids(words) != UNKNOWN_ID)
        rows = fields[f"{part}_rows"][kept]
        fields[f"{part}s"] = words.take(kept)
        fields[f"{part}_rows"] = rows if columns is None else rows[:, columns]
        fields[f"{part}_frequencies"] = (
            None if frequencies is None else frequencies[kept]
        )
    if table.adjectives and columns is not None:
        fields["adjective_rows"] = table.adjective_rows[:, columns]
    elif not table.adjectives:
        del fields["adjective_rows"]
    if (modifiers := table.modifiers) is not None:
        modifiers = compact(modifiers[modifiers.ids("object", nouns) != UNKNOWN_ID])
    return WordTable(**fields).with_modifiers(modifiers)
