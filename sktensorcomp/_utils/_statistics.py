"""Spearman's rho and ROC AUC, with bootstrap intervals and a shuffling test.

The ratings of one pair are not independent, so these resample whole groups of rows.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.stats import rankdata, spearmanr


def spearman(
    scores: np.ndarray, ratings: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """Compute rho, with rows repeated by weight; NaN if either side is constant."""
    if weights is not None:
        return weighted_spearman(scores, ratings)(weights)
    is_constant = np.ptp(scores) == 0 or np.ptp(ratings) == 0  # of which SciPy warns
    return np.nan if is_constant else float(spearmanr(scores, ratings).statistic)


def weighted_spearman(
    scores: np.ndarray, ratings: np.ndarray
) -> Callable[[np.ndarray], float]:
    """Return rho as a function of the rows' weights, which SciPy's does not take.

    It sorts nothing again; docs/speed.md has what that saves a bootstrap.
    """
    return partial(_weighted_rho, _levels(scores), _levels(ratings))


def weighted_auc(
    scores: np.ndarray, labels: np.ndarray
) -> Callable[[np.ndarray], float]:
    """Return ROC AUC in the same way. The greater label is the positive one."""
    levels, positive = _levels(scores), labels == labels.max()

    def auc(weights: np.ndarray) -> float:
        hits, misses = (np.bincount(levels, weights * p) for p in (positive, ~positive))
        n_pairs = hits.sum() * misses.sum()
        wins = hits @ (misses.cumsum() - misses / 2)
        return float(wins / n_pairs) if n_pairs else np.nan

    return auc


def bootstrap_interval(
    scores: np.ndarray,
    ratings: np.ndarray,
    groups: np.ndarray,
    confidence_level: float,
    n_resamples: int,
    rng: np.random.RandomState,
) -> tuple[float, float]:
    """Return the percentile interval of rho, drawing groups with replacement."""
    rho = weighted_spearman(scores, ratings)
    return percentile_interval(rho, groups, confidence_level, n_resamples, rng)


def percentile_interval(
    statistic: Callable[[np.ndarray], float],
    groups: np.ndarray,
    confidence_level: float,
    n_resamples: int,
    rng: np.random.RandomState,
) -> tuple[float, float]:
    """Bootstrap a function of the rows' weights, drawing groups with replacement."""
    values, n_groups = np.empty(n_resamples), groups.max() + 1
    for i in range(n_resamples):
        draws = np.bincount(rng.randint(n_groups, size=n_groups), minlength=n_groups)
        values[i] = statistic(draws[groups])
    values = values[~np.isnan(values)]  # a constant resample has no rho or AUC
    if not len(values):
        return np.nan, np.nan
    tail = (1 - confidence_level) / 2
    low, high = np.quantile(values, [tail, 1 - tail]).tolist()
    return low, high


def shuffling_p_value(
    scores_a: np.ndarray,
    scores_b: np.ndarray,
    ratings: np.ndarray,
    groups: np.ndarray,
    n_resamples: int,
    rng: np.random.RandomState,
) -> float:
    """Test the difference in rho, two-sided, by swapping the models within groups."""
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
    """Compute rho of two rows of small integers, with these repeats."""

    def centred_ranks(levels: np.ndarray) -> np.ndarray:
        totals = np.bincount(levels, weights)
        return (totals.cumsum() - totals / 2 - totals.sum() / 2)[levels]

    a, b = centred_ranks(a), centred_ranks(b)
    scale = np.sqrt((weights @ a**2) * (weights @ b**2))
    return float(weights @ (a * b) / scale) if scale else np.nan
