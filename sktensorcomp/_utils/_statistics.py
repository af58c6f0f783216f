"""Spearman's rho, also with weights, which SciPy's does not take."""

import numpy as np
from scipy.stats import spearmanr


def spearman(
    scores: np.ndarray, ratings: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """Compute rho, with rows repeated by weight; NaN if either side is constant."""
    if weights is not None:
        return spearman_of_ranks(dense_ranks(scores), dense_ranks(ratings), weights)
    is_constant = np.ptp(scores) == 0 or np.ptp(ratings) == 0  # of which SciPy warns
    return np.nan if is_constant else float(spearmanr(scores, ratings).statistic)


def dense_ranks(values: np.ndarray) -> np.ndarray:
    """Number the distinct values from 0, in ascending order."""
    return np.unique(values, return_inverse=True)[1]


def spearman_of_ranks(a: np.ndarray, b: np.ndarray, weights: np.ndarray) -> float:
    """Compute weighted rho of integer ranks, without sorting them again."""

    def centered(ranks: np.ndarray) -> np.ndarray:
        totals = np.bincount(ranks, weights)
        return (totals.cumsum() - totals / 2 - totals.sum() / 2)[ranks]

    a, b = centered(a), centered(b)
    scale = np.sqrt((weights @ a**2) * (weights @ b**2))
    return float(weights @ (a * b) / scale) if scale else np.nan
