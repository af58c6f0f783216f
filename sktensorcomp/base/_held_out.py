"""A score that needs no labels: attested triples against corruptions of them."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .._utils import batches, is_among
from ..core import (
    ARGUMENTS,
    Phrases,
    Vocabulary,
    WordTable,
    add_up,
    encoded,
    is_complete,
    noun_totals,
    triple_keys,
)

BUCKET_SIZE = 10

# The verbs and the sorted keys of the triples seen in fit, and each noun's total count.
Training = tuple[Vocabulary, np.ndarray, np.ndarray]


class FrequencyBuckets:
    """The nouns in order of frequency, cut into runs of ``BUCKET_SIZE``.

    A table with no frequencies goes by ``totals``, the nouns' counts in the triples.
    """

    def __init__(self, table: WordTable, totals: np.ndarray) -> None:
        known = table.noun_frequencies
        frequencies = totals if known is None else known
        self._order = np.argsort(-frequencies, kind="stable")
        self._size = min(BUCKET_SIZE, len(frequencies))
        rank = np.argsort(self._order)
        # The last bucket reaches back, so that it is full too.
        self._start = np.minimum(rank - rank % self._size, len(rank) - self._size)

    def peers(self, nouns: np.ndarray) -> np.ndarray:
        """List the nouns of each noun's bucket, itself among them."""
        return self._order[self._start[nouns, None] + np.arange(self._size)]


def note_training(phrases: Phrases) -> Training:
    """Remember the triples that must be neither scored nor corruptions."""
    verbs = Vocabulary(sorted(set(phrases.verbs)))
    phrases = encoded(phrases, phrases.word_table.nouns, verbs)
    keys = triple_keys(phrases)[is_complete(phrases) & (phrases.counts > 0)]
    return verbs, np.sort(keys), noun_totals(phrases)


def held_out_accuracy(phrases: Phrases, training: Training, random_state: Any) -> float:
    """Return the count-weighted share of triples that beat their corruption."""
    table = phrases.word_table
    phrases = phrases[is_complete(phrases) & (phrases.counts > 0)]
    if len(phrases) == 0:
        raise ValueError("There is no triple to score. Give complete, counted phrases.")
    if phrases.counts[phrases.ids("verb") < 0].sum() > phrases.counts.sum() / 2:
        _warn(
            "Most of these triples have a verb that fit never saw, so the score is "
            "near chance. If the rows are sorted by verb, use KFold(shuffle=True)."
        )
    phrases = encoded(phrases, table.nouns, (phrases.verb_model or table).verbs)
    n_unknown = phrases.counts[~is_complete(phrases)].sum()
    phrases = add_up(phrases[is_complete(phrases)])

    counts, seen = phrases.counts, _was_seen(phrases, training)
    if seen.all() and n_unknown == 0:
        _warn(
            "Every triple was seen in fit, so this is a training score. Hold triples "
            "out to compare models."
        )
    else:
        counts = counts * ~seen

    corrupted = corrupt(phrases, training, check_random_state(random_state))
    margins = verb_scores(phrases) - verb_scores(corrupted)
    margins[triple_keys(corrupted) == triple_keys(phrases)] = 0
    wins = counts @ (1 + np.sign(margins)) / 2
    return float((wins + n_unknown / 2) / (counts.sum() + n_unknown))


def corrupt(
    phrases: Phrases, training: Training, rng: np.random.RandomState
) -> Phrases:
    """Swap one noun for one of like frequency, so that the result is unattested.

    The phrases are in the table's nouns, in key order. A row that has no such
    corruption stays as it is.
    """
    buckets = FrequencyBuckets(phrases.word_table, training[2])
    held_out, best_draw = triple_keys(phrases), np.full(len(phrases), np.inf)
    codes = {slot: codes.copy() for slot, codes in phrases.codes.items()}
    for slot in ARGUMENTS:
        for peer in buckets.peers(phrases.codes[slot]).T:
            draw = rng.random_sample(len(phrases))
            rows = np.flatnonzero(draw < best_draw)
            swapped = replace(phrases, codes=phrases.codes | {slot: peer})[rows]
            new = ~_was_seen(swapped, training)
            new &= ~is_among(triple_keys(swapped), held_out)
            best_draw[rows[new]] = draw[rows[new]]
            for each in ARGUMENTS:
                codes[each][rows[new]] = swapped.codes[each][new]
    return replace(phrases, codes=codes)


def verb_scores(phrases: Phrases) -> np.ndarray:
    """Return the verb model's score; without one, ``v's + v'o`` for unit nouns."""
    scores = np.empty(len(phrases))
    for rows in batches(len(phrases), phrases.word_table.n_columns):
        if phrases.verb_model is not None:
            scores[rows] = phrases.verb_model.score(phrases[rows])
        else:
            P = phrases[rows].with_unit_vectors()
            scores[rows] = np.vecdot(P.vectors("verb"), sum(map(P.vectors, ARGUMENTS)))
    return scores


def _was_seen(phrases: Phrases, training: Training) -> np.ndarray:
    verbs, keys, _ = training
    return is_among(triple_keys(encoded(phrases, phrases.nouns, verbs)), keys)


def _warn(message: str) -> None:
    warnings.warn(message, UserWarning, stacklevel=4)
