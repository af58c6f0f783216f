"""Checking judgements, and from a model's answers to a result."""

import warnings
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from .._utils import (
    check_judgements,
    number_distinct,
    percentile_interval,
    weighted_auc,
    weighted_spearman,
)
from ._results import EvaluationResult

Statistic = Callable[[np.ndarray], float]  # of how often each row counts


def check_resampling(confidence_level: float, n_resamples: int) -> None:
    """Refuse an interval that cannot be drawn."""
    check_scalar(n_resamples, "n_resamples", Integral, min_val=1)
    if not isinstance(confidence_level, Real) or not 0 < confidence_level < 1:
        raise ValueError(
            f"confidence_level must lie between 0 and 1, got {confidence_level!r}."
        )


def check_target(y: Any, n_rows: int) -> tuple[np.ndarray, str]:
    """The ratings or labels as numbers, and the metric that suits them."""
    target = check_judgements(y, n_rows)
    if (n_values := len(np.unique(target))) < 2:
        raise ValueError("y has one value throughout. Give rows that differ in it.")
    return target, "ROC AUC" if n_values == 2 else "rho"


def checked_answers(answers: Any, words: np.ndarray) -> np.ndarray:
    """One finite number for each row of words."""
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
    """The metric between the two."""
    return (weighted_spearman if metric == "rho" else weighted_auc)(answers, target)


def summarize(
    metric: str,
    statistic: Statistic,
    words: np.ndarray,
    known: np.ndarray,
    resampling: tuple[float, int, Any],
    groups: np.ndarray | None = None,
) -> EvaluationResult:
    """The statistic, its interval when groups are redrawn, and the words' coverage.

    By default, a group is the rows that have the same words.
    """
    if groups is None:
        _, groups = number_distinct(map(tuple, words))
    confidence_level, n_resamples, random_state = resampling
    rng = check_random_state(random_state)
    if np.isnan(score := statistic(np.ones(len(groups)))):
        warnings.warn(
            f"The model gives every row the same answer, so {metric} is undefined.",
            UserWarning,
            stacklevel=3,
        )
    return EvaluationResult(
        metric=metric,
        score=score,
        interval=percentile_interval(
            statistic, groups, confidence_level, n_resamples, rng
        ),
        confidence_level=confidence_level,
        n_rows=len(groups),
        coverage=float(known.all(axis=1).mean()),
        unknown_words=tuple(sorted({word.lower() for word in words[~known].tolist()})),
    )
