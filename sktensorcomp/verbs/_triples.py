"""What the steps that learn matrices from triples have in common."""

from numbers import Integral

import numpy as np
from sklearn.utils import check_scalar

from ..base import check_matrices_fit
from ..core import SLOTS, Phrases


def noun_factors(phrases: Phrases) -> np.ndarray:
    """The nouns' dense rows, once it is sure that the verbs' matrices will fit."""
    table = phrases.word_table
    check_matrices_fit((len(phrases.verbs), *(table.n_columns,) * 2), table.dtype)
    if isinstance(table.noun_rows, np.ndarray):
        return table.noun_rows.astype(table.dtype, copy=False)
    return table.noun_vectors(np.arange(len(table.nouns)))


def top_triples(phrases: Phrases, limit: int | None) -> np.ndarray:
    """A mask of each verb's most frequent triples, for phrases sorted by verb."""
    if limit is None:
        return np.ones(len(phrases), dtype=bool)
    check_scalar(limit, "max_triples", Integral, min_val=1)
    subjects, verbs, objects = (phrases.codes[slot] for slot in SLOTS)
    # Most triples occur once. Ties go to the commoner nouns, which come first in a
    # table and have the better vectors.
    order = np.lexsort((subjects + objects, -phrases.counts, verbs))
    rank = np.arange(len(verbs)) - np.searchsorted(verbs, verbs)
    chosen = np.zeros(len(verbs), dtype=bool)
    chosen[order[rank < limit]] = True
    return chosen
