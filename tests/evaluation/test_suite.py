"""Single phrases, labelled pairs and contrasts, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, PredefinedSplit, cross_val_score
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, normalize

from sktensorcomp import SVOVectorizer
from sktensorcomp.datasets import make_corpus
from sktensorcomp.evaluation import (
    evaluate_contrasts,
    evaluate_features,
    evaluate_labelled_pairs,
    evaluate_plausibility,
)

QUICK = {"n_resamples": 100}
IDS = np.random.default_rng(0).integers([60, 12, 60], size=(120, 3))
X = np.char.add(["noun", "verb", "noun"], IDS.astype(str)).astype(object)
X[:6, 2] = "Zzz"
LABELS = (IDS[:, 0] % 4 == IDS[:, 1] % 4) ^ (np.arange(120) % 9 == 0)
RATINGS = LABELS + IDS[:, 0] / 60


@pytest.fixture(scope="module")
def model():
    return SVOVectorizer(make_corpus(), handle_unknown="ignore").fit()


@pytest.mark.filterwarnings("ignore:1 unknown word")
def test_plausibility(model):
    scores = model.score_samples(X)
    labelled = evaluate_plausibility(model, X, LABELS, **QUICK)
    assert labelled.score == pytest.approx(roc_auc_score(LABELS, scores))
    assert labelled.interval[0] < labelled.score < labelled.interval[1]
    assert (labelled.metric, labelled.n_rows) == ("ROC AUC", 120)
    assert (labelled.coverage, labelled.unknown_words) == (0.95, ("zzz",))
    rated = evaluate_plausibility(model.pipeline_[:-1], X, RATINGS, **QUICK)
    assert rated.metric == "rho"
    assert rated.score == pytest.approx(spearmanr(scores, RATINGS).statistic)
    peer = evaluate_plausibility(model.score_samples, X, LABELS, **QUICK)
    assert (peer.interval, peer.coverage) == (labelled.interval, 1)


def test_a_constant_answer_has_no_rho():
    with pytest.warns(UserWarning, match="rho is undefined"):
        result = evaluate_plausibility(lambda X: np.ones(len(X)), X, RATINGS, **QUICK)
    assert np.isnan([result.score, *result.interval]).all()


def test_repeated_rows_do_not_narrow_the_interval(model):
    once = evaluate_plausibility(model, X, RATINGS, **QUICK)
    often = evaluate_plausibility(
        model, X.repeat(5, axis=0), RATINGS.repeat(5), **QUICK
    )
    assert often.interval == pytest.approx(once.interval)


@pytest.mark.parametrize("folds", [{}, {"cv": GroupKFold(3), "groups": IDS[:, 1]}])
def test_features_are_scored_as_cross_val_score_does(model, folds):
    has_alpha = "alpha" in LogisticRegression().get_params()  # from scikit-learn 1.10
    learner = LogisticRegression(**({"alpha": 0.1} if has_alpha else {"C": 10}))
    for featurizer, coverage in ((model, 0.95), (OneHotEncoder().fit(X), 1)):
        rows = normalize(featurizer.transform(X))
        expected = cross_val_score(learner, rows, LABELS, scoring="roc_auc", **folds)
        result = evaluate_features(featurizer, X, LABELS, **folds, **QUICK)
        assert result.score == pytest.approx(expected.mean(), abs=1e-3)
        assert result.interval[0] < result.score < result.interval[1]
        assert result.coverage == coverage


def test_ratings_are_learned_on_a_fixed_split(model):
    rows, split = model.transform(X), PredefinedSplit([-1] * 80 + [0] * 40)
    predicted = RidgeCV().fit(rows[:80], RATINGS[:80]).predict(rows[80:])
    result = evaluate_features(model, X, RATINGS, cv=split, **QUICK)
    assert result.score == pytest.approx(
        spearmanr(predicted, RATINGS[80:])[0], abs=1e-3
    )
    assert (result.n_rows, result.coverage) == (40, 1)


def test_labelled_pairs_and_contrasts(model):
    rows = model.transform(X)
    cosines = np.vecdot(rows[::2], rows[1::2])
    pairs = evaluate_labelled_pairs(model, X.reshape(60, 6), LABELS[:60], **QUICK)
    assert pairs.score == pytest.approx(roc_auc_score(LABELS[:60], cosines))
    assert pairs.coverage == pytest.approx(57 / 60)
    contrasts = evaluate_contrasts(model, X.reshape(30, 12), **QUICK)
    assert contrasts.score == pytest.approx(np.mean(cosines[::2] > cosines[1::2]))
    assert (contrasts.coverage, contrasts.unknown_words) == (28 / 30, ("zzz",))
    blind = FunctionTransformer(lambda phrases: np.ones((len(phrases), 3)))
    assert evaluate_contrasts(blind, X.reshape(30, 12), **QUICK).score == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: evaluate_plausibility(m, X, LABELS[1:]), "each of 120 rows"),
        (lambda m: evaluate_plausibility(m, X, X[:, 0]), "labels as 1 and 0"),
        (lambda m: evaluate_plausibility(m, X, LABELS * 0), "one value"),
        (lambda m: evaluate_plausibility(m, X, RATINGS + np.inf), "row 0 is missing"),
        (lambda m: evaluate_plausibility(m.transform, X, LABELS), "one number for"),
        (
            lambda m: evaluate_plausibility(lambda _: RATINGS * np.nan, X, LABELS),
            "finite",
        ),
        (
            lambda m: evaluate_plausibility(OneHotEncoder(), X, LABELS),
            "evaluate_features",
        ),
        (lambda m: evaluate_features(len, X, LABELS), "no transform"),
        (
            lambda m: evaluate_features(m, X, LABELS, cv=GroupKFold(2), groups=LABELS),
            "fold 0",
        ),
        (
            lambda m: evaluate_labelled_pairs(m, X.reshape(60, 6), RATINGS[:60]),
            "two labels",
        ),
        (lambda m: evaluate_contrasts(m, X), "12 columns"),
        (lambda m: evaluate_contrasts(m, [[*"abcdefghijk", None]]), "Row 0, column 11"),
        (
            lambda m: evaluate_contrasts(m, X.reshape(30, 12), confidence_level=95),
            "between",
        ),
    ],
)
def test_refusals(model, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(model)
