"""Scoring fitted models on single phrases: judged ones, or held-out triples."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import check_cv
from sklearn.preprocessing import normalize

from ..base import BaseComposition
from ..models import (
    SVOVectorizer,
    adapts,
    known_words,
    plausibility_of,
    starts_with_words,
    unwrapped,
    view_of,
)
from ..reading import as_phrases
from ._results import EvaluationResult
from ._statistics import Resampler, agreement, check_answers, check_target


def evaluate_plausibility(
    model: Any,
    X: Any,
    y: Any,
    *,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    random_state: Any = 0,
) -> EvaluationResult:
    """Measure how well a model's plausibilities agree with ratings or labels.

    The model never sees ``y``. Every row is scored, also one with an unknown word. The
    bootstrap draws whole phrases, each with all its rows.

    Parameters
    ----------
    model : estimator or callable
        A fitted model with ``score_samples``, or any function from an n x 3 array of
        strings to n numbers, higher for likelier phrases.
    X : phrases
        One row for each rating or label.
    y : array-like of shape (n_phrases,)
        Ratings; or two labels, of which the greater means plausible.
    confidence_level, n_resamples, random_state : optional
        As in :func:`evaluate_similarity`.

    Returns
    -------
    EvaluationResult
        Spearman's rho for ratings, and ROC AUC for labels.

    See Also
    --------
    evaluate_features : Trains on the labels instead.
    sktensorcomp.datasets.load_rated_phrases : Reads ratings from a file.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import evaluate_plausibility
    >>> X = [("chef", "cut", "onion"), ("cow", "eat", "hay"), ("onion", "cut", "chef")]
    >>> evaluate_plausibility(SVOVectorizer().fit(), X, [1, 1, 0])
    ROC AUC over 3 rows: 1.000 (95% interval 1.000 to 1.000)
    coverage: 100.0% of rows
    """
    resampler = Resampler(confidence_level, n_resamples, random_state)
    words = (phrases := as_phrases(X, model)).written_rows()
    target, metric = check_target(y, len(words))
    statistic = agreement(metric, scores_of(model, words), target)
    known = known_words(phrases, model, every_slot=True)
    return resampler.summarize(metric, statistic, words, known)


def scores_of(model: Any, words: np.ndarray) -> np.ndarray:
    """Ask a model or a function how plausible each row of strings is."""
    if hasattr(model, "score_samples") or starts_with_words(model):
        return check_answers(plausibility_of(model, words), words)
    if callable(model):
        return check_answers(model(words), words)
    raise TypeError(
        f"A {type(model).__name__} has no score_samples. Pass a fitted model that has, "
        "or a function; to train on a featurizer's output, use evaluate_features."
    )


def evaluate_features(
    featurizer: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    groups: Any = None,
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    random_state: Any = 0,
) -> EvaluationResult:
    """Measure how well a linear model learns ratings or labels from the features.

    Rows of features are scaled to length one. ``LogisticRegression``, at a tenth of its
    default penalty, learns two labels, and ``RidgeCV()`` learns ratings. The score is
    the mean over the folds. The bootstrap redraws the test rows, and does not train
    again.

    Parameters
    ----------
    featurizer : estimator
        Anything fitted whose ``transform`` takes an n x 3 array of strings.
    X : phrases
        One row for each rating or label.
    y : array-like of shape (n_phrases,)
        Ratings, or two labels.
    cv : int, splitter or iterable, default=5
        As in scikit-learn. ``PredefinedSplit`` gives a fixed training and test part.
    groups : array-like of shape (n_phrases,), default=None
        For a splitter such as ``GroupKFold``. Use them if a phrase has several rows.
    confidence_level, n_resamples, random_state : optional
        As in :func:`evaluate_similarity`.

    Returns
    -------
    EvaluationResult
        Spearman's rho for ratings, and ROC AUC for labels, over the test rows.

    See Also
    --------
    evaluate_plausibility : Scores a model that never sees the labels.

    Examples
    --------
    >>> from sktensorcomp import SVOVectorizer
    >>> from sktensorcomp.evaluation import evaluate_features
    >>> things = "bread", "cheese", "soup", "brick", "steel", "concrete"
    >>> X = [("child", "eat", thing) for thing in things]
    >>> model = SVOVectorizer().fit()
    >>> evaluate_features(model, X, [1, 1, 1, 0, 0, 0], cv=3).score
    1.0
    """
    resampler = Resampler(confidence_level, n_resamples, random_state)
    words = (phrases := as_phrases(X, featurizer)).written_rows()
    target, metric = check_target(y, len(words))
    featurizer = unwrapped(featurizer)
    if not hasattr(featurizer, "transform"):  # a PhraseSimilarity holds one
        featurizer = getattr(featurizer, "featurizer_", featurizer)
    if not hasattr(featurizer, "transform"):
        raise TypeError(
            f"A {type(featurizer).__name__} has no transform. Pass a fitted "
            "featurizer, or wrap a function in FunctionTransformer."
        )
    features = featurizer.transform(words)
    features = features if sparse.issparse(features) else np.asarray(features)
    features = normalize(features)
    has_labels = metric != "rho"
    target = (target == target.max()).astype(int) if has_labels else target
    folds = check_cv(cv, target, classifier=has_labels)
    tests: list[np.ndarray] = []
    by_fold = []
    for train, test in folds.split(features, target, groups):
        if np.ptp(target[train]) == 0 or np.ptp(target[test]) == 0:
            raise ValueError(
                f"y has one value throughout a part of fold {len(tests)}. Use fewer "
                "folds, or shuffle them."
            )
        if has_labels:
            # Weights act as C, which scikit-learn 1.10 replaces by its inverse, alpha.
            weights = np.full(len(target[train]), 10.0)
            learner = LogisticRegression(max_iter=1000)
            learner.fit(features[train], target[train], sample_weight=weights)
            predict = learner.decision_function
        else:
            predict = RidgeCV().fit(features[train], target[train]).predict
        tests.append(np.arange(len(words))[test])
        by_fold.append(agreement(metric, predict(features[test]), target[test]))
    tested, positions = np.unique(np.concatenate(tests), return_inverse=True)
    places = np.split(positions, np.cumsum([len(test) for test in tests])[:-1])

    def mean_over_folds(weights: np.ndarray) -> float:
        pairs = zip(by_fold, places, strict=True)
        return float(np.mean([statistic(weights[rows]) for statistic, rows in pairs]))

    known, words = known_words(phrases, featurizer)[tested], words[tested]
    return resampler.summarize(metric, mean_over_folds, words, known)


def plausibility_scorer(estimator: Any, X: Any, y: Any = None) -> float:
    """Score a pipeline on held-out triples, with no labels.

    This is :meth:`sktensorcomp.SVOComposer.score` as a scorer, for searches with
    several metrics and for pipelines in which the composer is not the last step. It
    judges the verbs by ``VerbModel.score``, which ``score_samples`` goes on to refine.

    Parameters
    ----------
    estimator : Pipeline
        Fitted word steps, verb step and composer.
    X : phrases
        Attested triples that ``fit`` did not see.
    y : None
        Ignored.

    Returns
    -------
    float
        How often a triple is more plausible than a corruption of it; chance is 0.5.

    See Also
    --------
    evaluate_plausibility : Scores a model against people's judgements.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.pipeline import make_pipeline
    >>> from sktensorcomp import KLNMF, PMIWeighter, SVOComposer, TuckerCoreBuilder
    >>> from sktensorcomp.datasets import load_wikipedia
    >>> from sktensorcomp.evaluation import plausibility_scorer
    >>> triples = load_wikipedia().limit(nouns=1_000, verbs=100).triples.head(60_000)
    >>> model = make_pipeline(
    ...     PMIWeighter(), KLNMF(10, random_state=0), TuckerCoreBuilder(), SVOComposer()
    ... )
    >>> scores = cross_val_score(model, triples, cv=2, scoring=plausibility_scorer)
    >>> print(f"{scores.mean():.1f}")
    0.7
    """
    nested = estimator.get_params().values()
    is_fixed = not adapts(estimator)
    if is_fixed and any(isinstance(p, SVOVectorizer) for p in (estimator, *nested)):
        raise ValueError(
            "An SVOVectorizer learns from its whole corpus, so no triple of it is held "
            "out. Search over the pipeline of its steps instead."
        )
    view = view_of(estimator)
    if not isinstance(view.composition, BaseComposition):
        raise ValueError(
            "The pipeline needs an SVOComposer, which notes the training triples so "
            "that they are not scored. Put one after the verb step, also in place of a "
            "formula of your own: the composition does not change this score."
        )
    return view.composition.score(view.read(X))
