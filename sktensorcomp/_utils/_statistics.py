"""Spearman's rho with its bootstrap interval and shuffling test, on arrays.

The ratings of one pair are not independent, so both resample whole groups of rows.
"""

import numpy as np
from scipy.stats import rankdata


def spearman(
    scores: np.ndarray, ratings: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """Spearman's rho, with rows repeated by weight; NaN if either side is constant."""
    weights = np.ones(len(scores)) if weights is None else weights
    return _weighted_rho(_levels(scores), _levels(ratings), weights)


def bootstrap_interval(
    scores: np.ndarray,
    ratings: np.ndarray,
    groups: np.ndarray,
    confidence_level: float,
    n_resamples: int,
    rng: np.random.RandomState,
) -> tuple[float, float]:
    """The percentile interval of rho when groups are drawn with replacement."""
    levels, n_groups = (_levels(scores), _levels(ratings)), groups.max() + 1
    rhos = np.empty(n_resamples)
    for i in range(n_resamples):
        draws = np.bincount(rng.randint(n_groups, size=n_groups), minlength=n_groups)
        rhos[i] = _weighted_rho(*levels, draws[groups])
    rhos = rhos[~np.isnan(rhos)]  # a constant resample has no rho
    if not len(rhos):
        return np.nan, np.nan
    tail = (1 - confidence_level) / 2
    low, high = np.quantile(rhos, [tail, 1 - tail]).tolist()
    return low, high


def shuffling_p_value(
    scores_a: np.ndarray,
    scores_b: np.ndarray,
    ratings: np.ndarray,
    groups: np.ndarray,
    n_resamples: int,
    rng: np.random.RandomState,
) -> float:
    """Two-sided p of the difference in rho, swapping the models within groups."""
    # Ranks are swapped: a mix of two models' raw scales would be mostly noise.
    a, b = ((2 * rankdata(scores)).astype(np.intp) for scores in (scores_a, scores_b))
    levels, ones = _levels(ratings), np.ones(len(ratings))

    def gap(swap: np.ndarray | bool) -> float:
        first = _weighted_rho(np.where(swap, b, a), levels, ones)
        return abs(first - _weighted_rho(np.where(swap, a, b), levels, ones))

    observed, n_groups = gap(False), groups.max() + 1
    if np.isnan(observed):
        return np.nan
    swaps = (rng.random_sample(n_groups) < 0.5 for _ in range(n_resamples))
    n_smaller = sum(gap(swap[groups]) < observed - 1e-12 for swap in swaps)
    return (n_resamples - n_smaller + 1) / (n_resamples + 1)


def _levels(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _weighted_rho(a: np.ndarray, b: np.ndarray, weights: np.ndarray) -> float:
    """Rho of two rows of small integers, each place repeated `weights` times."""

    def centred_ranks(levels: np.ndarray) -> np.ndarray:
        totals = np.bincount(levels, weights)
        return (totals.cumsum() - totals / 2 - totals.sum() / 2)[levels]

    a, b = centred_ranks(a), centred_ranks(b)
    scale = np.sqrt((weights @ a**2) * (weights @ b**2))
    return float(weights @ (a * b) / scale) if scale else np.nan
