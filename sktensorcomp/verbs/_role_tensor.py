"""Fitting a ``SmoothedTensor`` from the means and covariances of the nouns' vectors.

docs/model.md has the formulas.
"""

from dataclasses import replace
from functools import partial
from operator import call
from typing import Any

import numpy as np
from scipy import linalg, sparse

from .._utils import group_rows, thread_pool, unit_rows
from ..base import rarity
from ..core import ARGUMENTS, Phrases, cooccurrences, is_complete

_COUNT_POWER = 0.75  # a triple's repeats are seldom independent
_MAX_AXES = 300
_CORE_AXES, _MAX_CORES = 32, 1000
# The power by which frequent nouns are weighted down, and the whitening's ridge.
_PAIR_DAMPING, _PAIR_RIDGE = 0.25, 0.5
_TRIPLE_DAMPING, _TRIPLE_RIDGE = 0.5, 0.01
_OBSERVATIONS_PER_AXIS = 1 / 15  # with as many, a verb's own mean gets half the weight
_SHARED_AXES_POWER = 0.35
# The weights of the terms that depend on one word.
_NARROWNESS, _REMOTENESS, _NOUN_RARITY, _VERB_RARITY = 1.2, 8.0, 0.5, 0.25
_ANY_SUBJECT = 0.8
# For the subject and the object: the weights of the verb's own nouns, of its word
# vector, of a noun's count in the role, and of its frequency anywhere.
_OWN, _RELATED, _IN_ROLE, _ANYWHERE = (0.5, 1), (0.026, 0.06), (0, 0.72), (0.17, 0.95)


def fit_tensor(
    phrases: Phrases, words: np.ndarray, fillers: np.ndarray, n_jobs: int | None
) -> dict[str, np.ndarray]:
    """Compute the arrays of a ``SmoothedTensor`` from the nouns' two unit vectors."""
    counts = phrases.counts / min(np.median(phrases.counts), 1)  # they may be shares
    phrases = replace(phrases, counts=counts**_COUNT_POWER)
    by_role = [cooccurrences(phrases, "verb", slot, words.dtype) for slot in ARGUMENTS]
    verbs = _verb_vectors(phrases)
    totals = [role.sum(axis=0) for role in by_role]
    jobs = [partial(_fit_triples, phrases[is_complete(phrases)], words, totals)]
    jobs += [partial(_fit_role, role, fillers, verbs) for role in by_role]
    with thread_pool(n_jobs) as run:
        arrays, subjects, objects = run(call, jobs)
    arrays |= {name: np.stack([subjects[name], objects[name]]) for name in subjects}
    related = _ridge(fillers, words).T
    _correct_reporting_bias(arrays, phrases, by_role, fillers, verbs, related)
    arrays["fillers_from_word"] = _ridge(words, fillers)
    arrays = {name: array.astype(words.dtype) for name, array in arrays.items()}
    pairs = sparse.vstack(by_role, format="csr")
    pairs.sort_indices()
    return arrays | {
        "core_verbs": arrays["core_verbs"].astype(np.int32),
        "pair_starts": pairs.indptr.astype(np.int64),
        "pair_nouns": pairs.indices.astype(np.int32),
        "pair_logs": np.log1p(pairs.data).astype(np.float16),
    }


def _correct_reporting_bias(
    arrays: dict[str, np.ndarray],
    phrases: Phrases,
    by_role: list[sparse.csr_array],
    fillers: np.ndarray,
    verbs: np.ndarray,
    related: np.ndarray,
) -> None:
    """Move the fits, in place, from what text reports towards what can happen.

    Text seldom states the obvious. So a subject is judged in part as that of any verb,
    a noun gains from being related to the verb, and mere frequency counts for less.
    """
    slopes, biases = arrays["slopes"], arrays["noun_biases"][:, :-1]
    from_word = arrays["slopes_from_word"]
    is_plain = np.array(["_" not in verb for verb in phrases.verbs])
    weights = np.log1p(by_role[0].sum(axis=1)) * is_plain
    any_subject = weights @ slopes[0] / (weights.sum() or 1)
    biases[0] += _ANY_SUBJECT * (fillers - arrays["role_origins"][0]) @ any_subject
    totals = [role.sum(axis=0) for role in by_role]
    frequencies = phrases.word_table.noun_frequencies
    anywhere = _log_ratios(
        sum(totals) if frequencies is None else frequencies, sum(totals)
    )
    anywhere *= sum(totals) > 0  # a name may have been left out of the roles
    for role, own in enumerate(totals):
        # In a few dimensions, any two words have a large cosine.
        pull = _RELATED[role] * fillers.shape[1] * related
        slopes[role] = _OWN[role] * slopes[role] + verbs @ pull
        from_word[role] = _OWN[role] * from_word[role] + pull
        biases[role] += (
            _IN_ROLE[role] * _log_ratios(own, own) - _ANYWHERE[role] * anywhere
        )


def _log_ratios(counts: Any, attested: Any) -> np.ndarray:
    """Compare counts with half the mean of those that are attested, on a log scale."""
    typical = counts @ (attested > 0) / max(np.count_nonzero(attested), 1)
    return np.log1p(2 * counts / (typical or 1))


def _ridge(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Fit a linear map from one kind of noun vector to the other."""
    gram = X.T @ X
    gram[np.diag_indices_from(gram)] += 0.01 * np.trace(gram) / len(gram) + 1e-6
    return np.linalg.solve(gram, X.T @ Y)


def _verb_vectors(phrases: Phrases) -> np.ndarray:
    """Return centred unit rows, or zeros for a verb that the table lacks."""
    table = phrases.word_table
    if not table.verbs:
        return np.zeros((len(phrases.verbs), table.n_columns), table.dtype)
    rows = table.verb_vectors(table.verbs.ids(phrases.verbs))
    return unit_rows(rows - table.mean_verb)


def _fit_role(
    counts: sparse.csr_array, fillers: np.ndarray, verbs: np.ndarray
) -> dict[str, np.ndarray]:
    """Fit each verb's linear discriminant between its nouns and all verbs' nouns."""
    damping = (counts.sum(axis=0) + 3) ** -_PAIR_DAMPING
    weights = (counts * damping).tocsr()
    origin, axes = _whitening(fillers, weights.sum(axis=0), _PAIR_RIDGE)
    nouns = (fillers - origin) @ axes
    totals = np.maximum(weights.sum(axis=1), 1e-12)
    sizes = totals**2 / np.maximum(weights @ damping, 1e-12)  # effective n
    reliability = _reliability(sizes, axes.shape[1])
    means = weights @ nouns / totals[:, None]

    # Shrink each verb's mean towards what its word vector predicts.
    gram = (verbs * reliability).T @ verbs
    gram[np.diag_indices_from(gram)] += np.trace(gram) / len(gram) + 1e-6
    from_word = linalg.solve(gram, (verbs * reliability).T @ means, assume_a="pos")
    means = reliability * means + (1 - reliability) * (verbs @ from_word)
    # Axes on which many verbs differ are signal, and the others mostly noise.
    spreads, shared = np.linalg.eigh((means * reliability).T @ means)
    spreads = np.maximum(spreads, 0)
    gains = (spreads / (spreads.mean() or 1)) ** _SHARED_AXES_POWER
    sharpen = (shared * gains) @ shared.T

    verb_biases = -_NARROWNESS * _log_lengths(means @ sharpen)
    noun_biases = -_REMOTENESS * _log_lengths(nouns)
    return {
        "role_origins": origin,
        "slopes": means @ (sharpen @ axes.T),
        "slopes_from_word": from_word @ (sharpen @ axes.T),
        "verb_biases": verb_biases + _VERB_RARITY * rarity(counts.sum(axis=1)),
        "noun_biases": noun_biases + _NOUN_RARITY * rarity(counts.sum(axis=0)),
    }


def _fit_triples(
    triples: Phrases, words: np.ndarray, totals: list[np.ndarray]
) -> dict[str, np.ndarray]:
    """Fit the covariance of a verb's subjects and objects, around its own means."""
    weights, sizes = triples.counts.copy(), triples.counts.copy()
    for slot, total in zip(ARGUMENTS, totals, strict=True):
        weights *= (total[triples.codes[slot]] + 3) ** -_TRIPLE_DAMPING
    weights /= weights.sum() or 1
    triples = replace(triples, counts=weights)
    verbs, n_verbs = triples.codes["verb"], len(triples.verbs)
    shares = np.bincount(verbs, weights, n_verbs).astype(words.dtype)
    squares = np.bincount(verbs, weights**2 / sizes, n_verbs)
    sizes = shares.astype(float) ** 2 / np.maximum(squares, 1e-300)  # effective n

    axes, nouns, means, centres = [], [], [], []
    for slot in ARGUMENTS:
        by_verb = cooccurrences(triples, "verb", slot, words.dtype)
        origin, own = _whitening(words, by_verb.sum(axis=0), _TRIPLE_RIDGE)
        mean = by_verb @ words / np.maximum(shares, 1e-30)[:, None] - origin
        reliability = _reliability(sizes, own.shape[1]).astype(words.dtype)
        axes.append(own)
        nouns.append((words - origin) @ own)
        means.append(np.sqrt(reliability) * mean @ own)
        centres.append(np.vstack([origin + reliability * mean, origin]))
    together = cooccurrences(triples, *ARGUMENTS, words.dtype) @ nouns[1]
    covariance = nouns[0].T @ together - (means[0].T * shares) @ means[1]
    left, correlations, right = np.linalg.svd(covariance, full_matrices=False)
    chance = 2 * len(correlations) * squares.sum()  # the noise level, squared
    correlations *= correlations**2 / np.maximum(correlations**2 + chance, 1e-30)

    width = min(_CORE_AXES, len(correlations))
    core_axes = np.stack([each[:, :width] for each in axes])
    projected = [words @ each for each in core_axes]
    core_verbs = np.sort(np.argsort(-sizes, kind="stable")[:_MAX_CORES])
    cores = np.zeros((len(core_verbs), width, width), words.dtype)
    rows_of: dict[int, Any] = dict(group_rows(verbs))
    for core, verb in zip(cores, core_verbs.tolist(), strict=True):
        if (rows := rows_of.get(verb)) is not None:
            s, o = (
                projected[i][triples.codes[slot][rows]]
                - centres[i][verb] @ core_axes[i]
                for i, slot in enumerate(ARGUMENTS)
            )
            own = (s.T * (weights[rows] / shares[verb]).astype(s.dtype)) @ o
            reliability = sizes[verb] / (sizes[verb] + width**2)
            core[:] = reliability * (own - covariance[:width, :width])
    return {
        "centres": np.stack(centres),
        "shared_core": axes[0] @ (left * correlations) @ right @ axes[1].T,
        "core_axes": core_axes,
        "core_verbs": core_verbs,
        "cores": cores,
    }


def _whitening(
    rows: np.ndarray, weights: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weighted mean, and axes of unit variance, strongest first."""
    weights = (weights / (weights.sum() or 1)).astype(rows.dtype)
    origin = weights @ rows
    scaled = (rows - origin) * np.sqrt(weights)[:, None]
    variances, axes = np.linalg.eigh(scaled.T @ scaled)
    variances, axes = variances[::-1][:_MAX_AXES], axes[:, ::-1][:, :_MAX_AXES]
    # The rows have unit length, so a smaller variance is only rounding.
    variances = np.maximum(variances + ridge * variances.mean(), 1e-6)
    return origin, axes / np.sqrt(variances)


def _reliability(n_observations: np.ndarray, n_axes: int) -> np.ndarray:
    """Return the weight of each verb's own mean against its prior, as a column."""
    prior = _OBSERVATIONS_PER_AXIS * n_axes
    return (n_observations / (n_observations + prior))[:, None]


def _log_lengths(rows: np.ndarray) -> np.ndarray:
    """Return log lengths relative to the median, then zero for an unknown word."""
    lengths = np.linalg.norm(rows, axis=1)
    ratios = lengths / (np.median(lengths) or 1)
    # A length says little in a few dimensions.
    return np.log(np.append(ratios.clip(0.5, 2), 1)) * rows.shape[1] / _MAX_AXES
