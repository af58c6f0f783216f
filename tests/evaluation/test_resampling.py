"""Intervals and p-values, against plain resampling with SciPy and scikit-learn."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import rankdata, spearmanr
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import FunctionTransformer

from sktensorcomp import PhraseSimilarity
from sktensorcomp.evaluation import compare_similarity, evaluate_plausibility


def sample(n_groups, n_raters):
    """Two models' scores, ratings that the first follows better, and groups."""
    truth, near, far = np.random.default_rng(1).normal(size=(3, n_groups))
    groups = np.repeat(np.arange(n_groups), n_raters)
    noise = np.random.default_rng(2).normal(size=len(groups))
    ratings = np.round(2 * truth[groups] + noise)
    return (truth + near / 2)[groups], (truth + 2 * far)[groups], ratings, groups


def p_value(a, b, ratings, groups, n_resamples):
    """Compare two models that give each group's pair of phrases these similarities."""
    X = [("cat", "see", "rat", "cat", "see", f"{group}") for group in groups]

    def model(answers):
        features = dict(zip(map(str, groups), answers, strict=True)) | {"rat": 1}
        encode = FunctionTransformer(lambda X: np.array([[features[x[2]]] for x in X]))
        return PhraseSimilarity(encode, metric="inner").fit(X)

    models = model(a), model(b)
    return compare_similarity(*models, X, ratings, n_resamples=n_resamples).p_value


@pytest.mark.parametrize("has_labels", [False, True])
def test_interval_is_that_of_a_plain_bootstrap_over_groups(has_labels):
    scores, _, y, groups = sample(20, 3)
    scores, y = scores.round(1), y > 0 if has_labels else y
    draws, values = np.random.RandomState(0), []
    for _ in range(50):
        drawn = draws.randint(20, size=20)
        rows = np.concatenate([np.flatnonzero(groups == group) for group in drawn])
        both = y[rows], scores[rows]
        values.append(roc_auc_score(*both) if has_labels else spearmanr(*both)[0])
    X = [("cat", "see", f"rat{group}") for group in groups]
    result = evaluate_plausibility(
        lambda _: scores, X, y, confidence_level=0.9, n_resamples=50
    )
    assert result.interval == pytest.approx(np.percentile(values, [5, 95]))


def test_p_value_approaches_that_of_all_swaps():
    a, b, ratings, groups = sample(7, 3)
    first, second = rankdata(a), rankdata(b)
    gaps = np.abs(
        [
            spearmanr(np.where(swap, second, first), ratings)[0]
            - spearmanr(np.where(swap, first, second), ratings)[0]
            for swap in np.array(list(product([0, 1], repeat=7)))[:, groups]
        ]
    )
    found = p_value(a, b, ratings, groups, 4000)
    assert found == pytest.approx(np.mean(gaps >= gaps[0] - 1e-12), abs=0.02)


def test_p_value_depends_on_ranks_alone():
    a, b, ratings, groups = sample(100, 2)
    assert p_value(a, 100 + 9 * a, ratings, groups, 99) == 1
    assert p_value(a, 100 + 9 * b, ratings, groups, 99) == 0.01
