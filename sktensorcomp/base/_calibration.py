"""From any verb model's own score to a plausibility that compares across verbs."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from .._utils import batches, dense_floats, unit_rows
from ..core import (
    ABSENT_ID,
    ARGUMENTS,
    SLOTS,
    Phrases,
    Slots,
    Vocabulary,
    WordTable,
    by_id,
    cooccurrences,
    encoded,
)

_RARE_SHARE = 0.25  # of all occurrences: words that together have no more are rare
_RAREST = 0.1  # how likely a word that never occurred is, beside a common one
_RARITY_WEIGHT = 0.5
_N_RANDOM_PAIRS = 256
# Not on the models, which pickle and save all that they hold.
_CALIBRATIONS: "WeakKeyDictionary[Any, Calibration]" = WeakKeyDictionary()


def rarity(counts: np.ndarray) -> np.ndarray:
    """Compute a log prior: near zero for common words, down to -2.3 for rare ones.

    One more entry, the last, is that of an unknown word.
    """
    ordered = np.sort(counts)
    rare = ordered[np.searchsorted(ordered.cumsum(), _RARE_SHARE * ordered.sum())] or 1
    counts = np.append(counts, 0)
    return np.log((counts + _RAREST * rare) / (counts + rare))


def usage_in(phrases: Phrases, verbs: Vocabulary) -> dict[str, np.ndarray]:
    """Count each word in the phrases, and average each verb's unit nouns."""
    table = phrases.word_table
    phrases = encoded(phrases, table.nouns, verbs)
    # By noun, since the phrases come by verb: there is then little to sort.
    by_role = [cooccurrences(phrases, slot, "verb", float) for slot in ARGUMENTS]
    totals = np.stack([counts.sum(axis=0) for counts in by_role])
    means = np.empty((2, len(verbs), table.n_columns), np.float16)  # to spare room
    for mean, counts, total in zip(means, by_role, totals, strict=True):
        scales = table.space.inverse_lengths[0].repeat(np.diff(counts.indptr))
        shares = counts.copy()
        shares.data = counts.data / np.maximum(total, 1e-300)[counts.indices] * scales
        shares.data = shares.data.astype(table.dtype)
        mean[:] = dense_floats(shares.T @ table.noun_rows)
    return {
        "fitted_noun_counts": np.stack([counts.sum(axis=1) for counts in by_role]),
        "fitted_verb_counts": totals.max(axis=0),
        "fitted_mean_nouns": means,
    }


def calibration_of(phrases: Phrases) -> "Calibration":
    """Return the calibration of the phrases' verb model and words."""
    model, table = phrases.verb_model, phrases.word_table
    assert model is not None
    found = _CALIBRATIONS.get(model)
    if found is None or found.table is not table:
        found = _CALIBRATIONS[model] = Calibration(model, table)
    return found


class Calibration:
    """How each verb scores nouns that are drawn by frequency alone.

    A plausibility is the asinh of a score's distance from those, in standard
    deviations, less a penalty for each rare word.
    """

    def __init__(self, model: Any, table: WordTable) -> None:
        self.table, counts = table, _counts(model, table)
        self.priors = {slot: _RARITY_WEIGHT * rarity(counts[slot]) for slot in SLOTS}
        rng = np.random.RandomState(0)
        quantiles = (np.arange(_N_RANDOM_PAIRS) + 0.5) / _N_RANDOM_PAIRS
        self._nouns, self._mean_nouns = {}, {}
        self._verbs_nouns = model.fitted_mean_nouns
        for slot in ARGUMENTS:
            totals = counts[slot].cumsum()
            ids = rng.permutation(np.searchsorted(totals, quantiles * totals[-1]))
            self._nouns[slot] = ids
            self._mean_nouns[slot] = unit_rows(table.noun_vectors(ids)).mean(axis=0)
        # By verb, and last for an unknown one: the mean and deviation, once needed.
        self._moments = np.full((len(model.verbs) + 1, 2), np.nan)

    def with_mean_nouns(self, phrases: Phrases) -> Phrases:
        """Give the nouns as bare vectors, with the verb's mean one for ``ABSENT``."""
        vectors = {slot: phrases.vectors(slot) for slot in ARGUMENTS}
        verbs = phrases.ids("verb")
        for role, slot in enumerate(ARGUMENTS):
            absent = phrases.codes[slot] == ABSENT_ID
            vectors[slot][absent] = self._mean_nouns[slot]
            if self._verbs_nouns is not None:
                rows = absent & (verbs >= 0)
                vectors[slot][rows] = self._verbs_nouns[role, verbs[rows]]
        phrases = phrases.with_codes(**dict.fromkeys(ARGUMENTS, np.zeros_like(verbs)))
        bare = phrases.with_words("subject", [""], Slots())
        return replace(bare, slot_vectors=vectors)

    def __call__(
        self, model: Any, scores: np.ndarray, ids: dict[str, Any]
    ) -> np.ndarray:
        """Turn the scores of the words with these ids into plausibilities."""
        verbs = np.where(ids["verb"] < 0, len(model.verbs), ids["verb"])
        self._measure(model, np.unique(verbs[np.isnan(self._moments[verbs, 0])]))
        means, deviations = self._moments[verbs].T
        priors = sum(by_id(self.priors[slot], ids[slot]) for slot in SLOTS)
        return np.arcsinh((scores - means) / deviations) + priors

    def _measure(self, model: Any, verbs: np.ndarray) -> None:
        for batch in batches(len(verbs), _N_RANDOM_PAIRS * model.n_components):
            some = verbs[batch]
            codes = {slot: np.tile(ids, len(some)) for slot, ids in self._nouns.items()}
            codes["verb"] = some.repeat(_N_RANDOM_PAIRS)
            words = self.table.nouns, Vocabulary([*model.verbs, ""])
            counts = np.ones(len(codes["verb"]))
            phrases = Phrases(*words, codes, counts, None, self.table, model)
            scores = model.score(phrases)
            scores = np.asarray(scores, float).reshape(len(some), -1)
            means, deviations = scores.mean(axis=1), scores.std(axis=1)
            deviations[deviations <= 1e-6 * np.abs(means)] = 1  # only rounding is left
            self._moments[some] = np.column_stack([means, deviations])


def _counts(model: Any, table: WordTable) -> dict[str, np.ndarray]:
    """Return the verb step's counts; for a model with none, the table's."""
    nouns, verbs = model.fitted_noun_counts, model.fitted_verb_counts
    if nouns is None or nouns.shape != (2, len(table.nouns)):
        nouns = [table.noun_frequencies] * 2
    if verbs is None and table.verb_frequencies is not None:
        frequencies = np.append(table.verb_frequencies, 0)
        verbs = by_id(frequencies, table.verbs.ids(model.verbs))
    counts = {"subject": nouns[0], "verb": verbs, "object": nouns[1]}
    for slot in SLOTS:
        if not np.any(counts[slot]):
            counts[slot] = np.ones(len(model.verbs if slot == "verb" else table.nouns))
    return counts
