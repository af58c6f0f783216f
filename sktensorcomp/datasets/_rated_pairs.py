"""Which rows of a table of ratings are about the same pair of phrases."""

from typing import Any, NamedTuple

import numpy as np

from .._utils import check_judgements, number_distinct
from ..reading import as_phrase_pairs


class RatedPairs(NamedTuple):
    """Distinct pairs in order of appearance, and the ratings that each was given."""

    words: np.ndarray  # (n_pairs, 6), as first written
    groups: np.ndarray  # (n_pairs,); a pair and its mirror image share one
    means: np.ndarray  # (n_pairs,)
    ratings: np.ndarray  # (n_ratings,)
    pair_of_rating: np.ndarray  # (n_ratings,)


def rated_pairs(X: Any, y: Any, fitted: Any = None) -> RatedPairs:
    """Check n x 6 words and their n ratings, and index them by pair."""
    both = as_phrase_pairs(X, fitted)
    phrases = list(map(tuple, both.rows()))
    left, right = phrases[: len(phrases) // 2], phrases[len(phrases) // 2 :]
    ratings = check_judgements(y, len(left))
    pairs, pair_ids = number_distinct(zip(left, right, strict=True))
    _, groups = number_distinct(map(frozenset, pairs))
    means = np.bincount(pair_ids, ratings) / np.bincount(pair_ids)
    firsts = np.unique(pair_ids, return_index=True)[1]
    words = np.hstack([both[firsts + n].written_rows() for n in (0, len(left))])
    words = words.astype(str)
    return RatedPairs(words, groups, means, ratings, pair_ids)
