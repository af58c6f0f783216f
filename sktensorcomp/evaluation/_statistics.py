"""From a model's answers to a score, its interval and a test of significance.

The ratings of one phrase or pair are not independent, so whole groups are resampled.
"""

import warnings
from collections.abc import Callable
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.utils import check_random_state, check_scalar

from .._utils import check_judgements, dense_ranks, number_distinct, spearman_of_ranks
from ._results import EvaluationResult

Statistic = Callable[[np.ndarray], float]  # of how often each row counts


def check_target(y: Any, n_rows: int) -> tuple[np.ndarray, str]:
    """Return the ratings or labels as numbers, and the metric that suits them."""
    target = check_judgements(y, n_rows)
    if (n_values := len(np.unique(target))) < 2:
        raise ValueError("y has one value throughout. Give rows that differ in it.")
    return target, "ROC AUC" if n_values == 2 else "rho"


def check_answers(answers: Any, words: np.ndarray) -> np.ndarray:
    """Return one finite number for each row of words."""
    answers = np.asarray(answers, dtype=np.float64)
    if answers.shape != (len(words),):
        raise ValueError(
            f"The model must give one number for each of {len(words):,} rows, but gave "
            f"an array of shape {answers.shape}."
        )
    if not np.isfinite(answers).all():
        row = " ".join(words[np.isfinite(answers).argmin()])
        raise ValueError(f"The model gives no finite number for {row!r:.200}.")
    return answers


def agreement(metric: str, answers: np.ndarray, target: np.ndarray) -> Statistic:
    """Return rho or ROC AUC as a function of the rows' weights, sorting only once."""
    ranks, positive = dense_ranks(answers), target == target.max()

    def auc(weights: np.ndarray) -> float:
        positives = np.bincount(ranks, weights * positive)
        negatives = np.bincount(ranks, weights * ~positive)
        n_pairs = positives.sum() * negatives.sum()
        wins = positives @ (negatives.cumsum() - negatives / 2)
        return float(wins / n_pairs) if n_pairs else np.nan

    if metric == "rho":
        return partial(spearman_of_ranks, ranks, dense_ranks(target))
    return auc


class Resampler:
    """Resample groups of rows, which are numbered from 0."""

    def __init__(
        self, confidence_level: float, n_resamples: int, random_state: Any
    ) -> None:
        self.confidence_level = confidence_level
        self.n_resamples = check_scalar(n_resamples, "n_resamples", Integral, min_val=1)
        self.rng = check_random_state(random_state)
        if not isinstance(confidence_level, Real) or not 0 < confidence_level < 1:
            raise ValueError(
                f"confidence_level must lie between 0 and 1, got {confidence_level!r}."
            )

    def interval(self, statistic: Statistic, groups: np.ndarray) -> tuple[float, float]:
        """Return the percentile bootstrap interval."""
        values, n = np.empty(self.n_resamples), groups.max() + 1
        for i in range(self.n_resamples):
            draws = np.bincount(self.rng.randint(n, size=n), minlength=n)
            values[i] = statistic(draws[groups])
        values = values[~np.isnan(values)]  # a constant resample has no rho or AUC
        if not len(values):
            return np.nan, np.nan
        tail = (1 - self.confidence_level) / 2
        low, high = np.quantile(values, [tail, 1 - tail]).tolist()
        return low, high

    def p_value(
        self, a: np.ndarray, b: np.ndarray, ratings: np.ndarray, groups: np.ndarray
    ) -> float:
        """Test the difference in rho, two-sided, by swapping two models' answers."""
        # Ranks are swapped: a mix of two models' raw scales would be mostly noise.
        a, b = ((2 * rankdata(answers)).astype(np.intp) for answers in (a, b))
        rho = partial(spearman_of_ranks, dense_ranks(ratings), weights=np.ones(len(a)))

        def gap(swap: np.ndarray | bool) -> float:
            return abs(rho(np.where(swap, b, a)) - rho(np.where(swap, a, b)))

        observed, n = gap(False), groups.max() + 1
        if np.isnan(observed):
            return np.nan
        swaps = (self.rng.random_sample(n) < 0.5 for _ in range(self.n_resamples))
        n_smaller = sum(gap(swap[groups]) < observed - 1e-12 for swap in swaps)
        return (self.n_resamples - n_smaller + 1) / (self.n_resamples + 1)

    def summarize(
        self,
        metric: str,
        statistic: Statistic,
        words: np.ndarray,
        known: np.ndarray,
        groups: np.ndarray | None = None,
    ) -> EvaluationResult:
        """Return a score with its interval. By default, equal rows are a group."""
        if groups is None:
            _, groups = number_distinct(map(tuple, words))
        if np.isnan(score := statistic(np.ones(len(groups)))):
            message = f"The model gives every row one answer, so {metric} is undefined."
            warnings.warn(message, UserWarning, stacklevel=3)
        return EvaluationResult(
            metric=metric,
            score=score,
            interval=self.interval(statistic, groups),
            confidence_level=self.confidence_level,
            n_rows=len(groups),
            coverage=float(known.all(axis=1).mean()),
            unknown_words=tuple(sorted(set(map(str.lower, words[~known])))),
        )
