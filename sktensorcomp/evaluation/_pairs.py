"""Scoring fitted models' similarities against labelled pairs and contrasts."""

from typing import Any

import numpy as np

from ..datasets import rated_pairs
from ..models import as_similarity
from ..reading import as_phrase_pairs
from ._common import (
    agreement,
    check_resampling,
    check_target,
    checked_answers,
    summarize,
)
from ._results import EvaluationResult

_TIE = 1e-6  # the same features may differ by this much between two batches


def evaluate_labelled_pairs(
    model: Any,
    X: Any,
    y: Any,
    *,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    random_state: Any = 0,
) -> EvaluationResult:
    """Measure how well a model's similarities tell two kinds of pair apart.

    The bootstrap draws each pair together with its mirror image.

    Parameters
    ----------
    model : estimator
        As for :func:`evaluate_similarity`: any fitted featurizer will do.
    X : array-like or frame of shape (n_pairs, 6)
        Pairs of phrases.
    y : array-like of shape (n_pairs,)
        Two labels, of which the greater marks the pairs that should be more alike.
    confidence_level, n_resamples, random_state : optional
        As in :func:`evaluate_similarity`.

    Returns
    -------
    EvaluationResult
        ROC AUC.

    See Also
    --------
    evaluate_similarity : For ratings instead of labels.
    sktensorcomp.datasets.load_labelled_pairs : Reads such pairs from a file.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import evaluate_labelled_pairs
    >>> X = [
    ...     ("Google", "bought", "a startup", "Google", "acquired", "a startup"),
    ...     ("Google", "bought", "a startup", "Google", "sued", "a startup"),
    ... ]
    >>> evaluate_labelled_pairs(SVOVectorizer.pretrained().fit(), X, [1, 0]).score
    1.0
    """
    check_resampling(confidence_level, n_resamples)
    words = np.hstack(np.split(as_phrase_pairs(X, model).written_rows(), 2))
    target, metric = check_target(y, len(words))
    if metric == "rho":
        raise ValueError(
            "y must have two labels. For ratings, use evaluate_similarity."
        )
    model, pairs = as_similarity(model), rated_pairs(words, target)
    statistic = agreement(metric, checked_answers(model.predict(words), words), target)
    groups = pairs.groups[pairs.pair_of_rating]
    resampling = confidence_level, n_resamples, random_state
    return summarize(metric, statistic, words, model.known(words), resampling, groups)


def evaluate_contrasts(
    model: Any,
    X: Any,
    *,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    random_state: Any = 0,
) -> EvaluationResult:
    """Measure how often a row's first two phrases are more alike than its last two.

    Parameters
    ----------
    model : estimator
        As for :func:`evaluate_similarity`: any fitted featurizer will do.
    X : array-like or frame of shape (n_rows, 12)
        Four phrases in each row, by position.
    confidence_level, n_resamples, random_state : optional
        As in :func:`evaluate_similarity`.

    Returns
    -------
    EvaluationResult
        Accuracy. A tie is wrong, so a model that cannot see a difference scores zero.

    See Also
    --------
    sktensorcomp.datasets.load_contrasts : Reads such rows from a file.

    References
    ----------
    Noah Weber, Niranjan Balasubramanian and Nathanael Chambers, 2018. *Event
    Representations with Tensor-based Compositions.* AAAI.

    Examples
    --------
    The first pair shares its meaning, and the second only its words.

    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import evaluate_contrasts
    >>> alike = ("woman", "run", "company", "lady", "manage", "firm")
    >>> unlike = ("woman", "run", "company", "woman", "run", "marathon")
    >>> evaluate_contrasts(SVOVectorizer.pretrained().fit(), [alike + unlike]).score
    1.0
    """
    check_resampling(confidence_level, n_resamples)
    words = np.asarray(X, dtype=object)
    if words.ndim != 2 or words.shape[1] != 12:
        raise ValueError(
            "Expected 12 columns, the subject, verb and object of four phrases; got an "
            f"array of shape {words.shape}. load_contrasts reads them from a file."
        )
    for (row, column), word in np.ndenumerate(words):
        if not (isinstance(word, str) and word.strip()):
            raise ValueError(
                f"Row {row}, column {column} holds {word!r:.60}, not a word. Fill it "
                "in or drop the row; for a missing subject or object use ABSENT."
            )
    model, pairs = as_similarity(model), np.vstack(np.hsplit(words, 2))
    nearer, further = np.split(checked_answers(model.predict(pairs), pairs), 2)
    right = nearer - further > _TIE * np.abs(nearer)
    known = np.hstack(np.split(model.known(pairs), 2))
    return summarize(
        "accuracy",
        lambda weights: float(np.average(right, weights=weights)),
        words,
        known,
        (confidence_level, n_resamples, random_state),
    )
