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
    add_up,
    encoded,
    is_complete,
    noun_totals,
    triple_keys,
    with_unit_vectors,
    word_table,
)
from ._frequency_buckets import FrequencyBuckets

# The verbs and the sorted keys of the triples seen in fit, and each noun's total count.
Training = tuple[Vocabulary, np.ndarray, np.ndarray]


def note_training(phrases: Phrases) -> Training:
    """Remember the triples that must be neither scored nor corruptions."""
    verbs = Vocabulary(sorted(set(phrases.verbs)))
    phrases = encoded(phrases, word_table(phrases).nouns, verbs)
    keys = triple_keys(phrases)[is_complete(phrases) & (phrases.counts > 0)]
    return verbs, np.sort(keys), noun_totals(phrases)


def held_out_accuracy(phrases: Phrases, training: Training, random_state: Any) -> float:
    """The count-weighted share of triples that beat their corruption."""
    table = word_table(phrases)
    phrases = replace(phrases, index=None, reported=True)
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
    buckets = FrequencyBuckets(word_table(phrases), training[2])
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
    """The verb model's score; without one, ``v's + v'o`` for unit nouns."""
    scores = np.empty(len(phrases))
    for rows in batches(len(phrases), word_table(phrases).n_columns):
        if phrases.verb_model is not None:
            scores[rows] = phrases.verb_model.score(phrases[rows])
        else:
            P = with_unit_vectors(phrases[rows], ARGUMENTS)
            scores[rows] = np.vecdot(P.vectors("verb"), sum(map(P.vectors, ARGUMENTS)))
    return scores


def _was_seen(phrases: Phrases, training: Training) -> np.ndarray:
    verbs, keys, _ = training
    return is_among(triple_keys(encoded(phrases, phrases.nouns, verbs)), keys)


def _warn(message: str) -> None:
    warnings.warn(message, UserWarning, stacklevel=4)
