"""Scoring fitted models' similarities against judgements of pairs of phrases."""

import warnings
from typing import Any

import numpy as np

from ..datasets import RatedPairs, rated_pairs
from ..models import as_similarity
from ..reading import as_phrase_pairs
from ._results import ComparisonResult, EvaluationResult, SimilarityResult
from ._statistics import Resampler, agreement, check_answers, check_target

_TIE = 1e-6  # the same features may differ by this much between two batches


def evaluate_similarity(
    model: Any,
    X: Any,
    y: Any,
    *,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    random_state: Any = 0,
) -> SimilarityResult:
    """Measure how well a model's similarities agree with people's ratings.

    Every pair is scored, also one with an unknown word. The intervals come from a
    percentile bootstrap that draws whole pairs, each with all its ratings and its
    mirror image's.

    Parameters
    ----------
    model : estimator
        A fitted :class:`~sktensorcomp.PhraseSimilarity`, a fitted featurizer of
        phrases (compared by cosine), or a fitted search over either.
    X : array-like or frame of shape (n_ratings, 6)
        Pairs of phrases, one row for each rating.
    y : array-like of shape (n_ratings,)
        The ratings.
    confidence_level : float, default=0.95
        The level of the intervals.
    n_resamples : int, default=2000
        How many bootstrap samples to draw.
    random_state : int, RandomState or None, default=0
        Seeds the bootstrap.

    Returns
    -------
    SimilarityResult
        Spearman's rho over ratings and over pair means, their intervals, and the
        vocabulary's coverage.

    See Also
    --------
    compare_similarity : Whether two models differ by more than chance.
    sktensorcomp.datasets.load_judgements : Reads ratings from a file.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import evaluate_similarity
    >>> X = [
    ...     ("child", "draw", "picture", "child", "paint", "picture"),
    ...     ("child", "draw", "picture", "child", "attract", "picture"),
    ...     ("show", "draw", "crowd", "show", "paint", "crowd"),
    ...     ("show", "draw", "crowd", "show", "attract", "crowd"),
    ... ]
    >>> evaluate_similarity(SVOVectorizer().fit(), X, [7, 2, 1, 6])
    rho over 4 ratings: 0.800 (95% interval ...)
    rho over 4 pair means: 0.800 (95% interval ...)
    coverage: 100.0% of pairs
    """
    resampler = Resampler(confidence_level, n_resamples, random_state)
    return _evaluate(model, rated_pairs(X, y, model), resampler)[0]


def compare_similarity(
    model_a: Any,
    model_b: Any,
    X: Any,
    y: Any,
    *,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    random_state: Any = 0,
) -> ComparisonResult:
    """Test whether two models differ in their agreement with people.

    This is the stratified shuffling test of Van de Cruys et al. (2013): for each
    pair, a coin decides whether the two models trade their answers. Answers are
    ranked first, so the models' scales do not matter.

    Parameters
    ----------
    model_a, model_b : estimator
        Fitted models, as for :func:`evaluate_similarity`.
    X : array-like or frame of shape (n_ratings, 6)
        Pairs of phrases, one row for each rating.
    y : array-like of shape (n_ratings,)
        The ratings.
    confidence_level : float, default=0.95
        The level of each model's intervals.
    n_resamples : int, default=2000
        How many shuffles and bootstrap samples to draw. The smallest possible
        p-value is ``1 / (n_resamples + 1)``.
    random_state : int, RandomState or None, default=0
        Seeds both.

    Returns
    -------
    ComparisonResult
        Each model's result, the differences in rho, and two-sided p-values.

    See Also
    --------
    evaluate_similarity : One model's result.

    References
    ----------
    - The test: Alexander Yeh, 2000. *More Accurate Tests for the Statistical
      Significance of Result Differences.* COLING.
    - Its use on phrases: Tim Van de Cruys, Thierry Poibeau and Anna Korhonen, 2013. *A
      Tensor-based Factorization Model of Semantic Compositionality.* NAACL-HLT.

    Examples
    --------
    The verbs alone cannot tell the senses of *draw* apart, but four pairs are too few
    to prove it.

    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import compare_similarity
    >>> X = [
    ...     ("child", "draw", "picture", "child", "paint", "picture"),
    ...     ("child", "draw", "picture", "child", "attract", "picture"),
    ...     ("show", "draw", "crowd", "show", "paint", "crowd"),
    ...     ("show", "draw", "crowd", "show", "attract", "crowd"),
    ... ]
    >>> whole = SVOVectorizer().fit()
    >>> verb_only = SVOVectorizer.pretrained(composition="verb").fit()
    >>> result = compare_similarity(whole, verb_only, X, [7, 2, 1, 6])
    >>> round(result.difference, 1), result.p_value < 0.05
    (0.8, False)
    """
    # Each starts from the seed, so a model's result is that of evaluate_similarity.
    for_a, for_b, resampler = (
        Resampler(confidence_level, n_resamples, random_state) for _ in range(3)
    )
    pairs = rated_pairs(X, y, model_a)
    a, scores_a = _evaluate(model_a, pairs, for_a)
    b, scores_b = _evaluate(model_b, pairs, for_b)
    p_value, p_value_means = (
        resampler.p_value(scores_a[rows], scores_b[rows], target, pairs.groups[rows])
        for rows, target in _targets(pairs)
    )
    return ComparisonResult(
        a, b, a.rho - b.rho, p_value, a.rho_means - b.rho_means, p_value_means
    )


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
    >>> evaluate_labelled_pairs(SVOVectorizer().fit(), X, [1, 0]).score
    1.0
    """
    resampler = Resampler(confidence_level, n_resamples, random_state)
    words = np.hstack(np.split(as_phrase_pairs(X, model).written_rows(), 2))
    target, metric = check_target(y, len(words))
    if metric == "rho":
        raise ValueError("y must have two labels. Use evaluate_similarity for ratings.")
    model, pairs = as_similarity(model), rated_pairs(words, target)
    statistic = agreement(metric, check_answers(model.predict(words), words), target)
    groups = pairs.groups[pairs.pair_of_rating]
    return resampler.summarize(metric, statistic, words, model.known(words), groups)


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
    >>> evaluate_contrasts(SVOVectorizer().fit(), [alike + unlike]).score
    1.0
    """
    resampler = Resampler(confidence_level, n_resamples, random_state)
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
    nearer, further = np.split(check_answers(model.predict(pairs), pairs), 2)
    right = nearer - further > _TIE * np.abs(nearer)
    known = np.hstack(np.split(model.known(pairs), 2))
    return resampler.summarize(
        "accuracy", lambda weights: float(weights @ right / weights.sum()), words, known
    )


def _targets(pairs: RatedPairs) -> list[tuple[Any, np.ndarray]]:
    """List the individual ratings and the means, each with an index into the pairs."""
    return [(pairs.pair_of_rating, pairs.ratings), (slice(None), pairs.means)]


def _evaluate(
    model: Any, pairs: RatedPairs, resampler: Resampler
) -> tuple[SimilarityResult, np.ndarray]:
    """Return the result, and the model's score for each distinct pair."""
    if np.ptp(pairs.means) == 0:
        raise ValueError("Rho needs at least two pairs with different mean ratings.")
    model, words = as_similarity(model), pairs.words
    scores, known = check_answers(model.predict(words), words), model.known(words)
    if np.ptp(scores) == 0:
        message = "The model gives every pair the same similarity, so rho is undefined."
        warnings.warn(message, UserWarning, stacklevel=3)
    rhos, intervals = [], []
    for rows, target in _targets(pairs):
        statistic = agreement("rho", scores[rows], target)
        rhos.append(statistic(np.ones(len(target))))
        intervals.append(resampler.interval(statistic, pairs.groups[rows]))
    result = SimilarityResult(
        rho=rhos[0],
        interval=intervals[0],
        rho_means=rhos[1],
        interval_means=intervals[1],
        confidence_level=resampler.confidence_level,
        n_ratings=len(pairs.ratings),
        n_pairs=len(scores),
        coverage=float(known.all(axis=1).mean()),
        unknown_words=tuple(sorted(set(map(str.lower, words[~known])))),
    )
    return result, scores
