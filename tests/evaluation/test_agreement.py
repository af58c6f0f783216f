from dataclasses import FrozenInstanceError

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import FunctionTransformer

from sktensorcomp import PhraseSimilarity, SVOVectorizer
from sktensorcomp.datasets import make_corpus
from sktensorcomp.evaluation import compare_similarity, evaluate_similarity

FEW = {"n_resamples": 99}


@pytest.fixture(scope="module")
def model():
    return SVOVectorizer.van_de_cruys_2013(make_corpus(), 4, composition="add").fit()


@pytest.fixture
def ratings():
    """Three ratings for each of 40 pairs, higher where the words share topics."""
    rng = np.random.default_rng(0)
    numbers = np.repeat(rng.integers(12, size=(40, 6)), 3, axis=0)
    X = np.char.add(["noun", "verb", "noun"] * 2, numbers.astype(str))
    topics = np.eye(4)[numbers % 4]
    overlap = (topics[:, :3].sum(axis=1) * topics[:, 3:].sum(axis=1)).sum(axis=1)
    return X, overlap + rng.integers(2, size=len(X))


def encoder(encode):
    """A featurizer with no vocabulary."""
    return FunctionTransformer(lambda X: np.array([encode(" ".join(x)) for x in X]))


def test_both_rhos(model, ratings):
    X, y = ratings
    scores = PhraseSimilarity(model).fit(X).predict(X)
    result = evaluate_similarity(model, X, y, **FEW)
    assert result.rho == pytest.approx(spearmanr(scores, y)[0])
    means = y.reshape(-1, 3).mean(axis=1)
    assert result.rho_means == pytest.approx(spearmanr(scores[::3], means)[0])
    assert 0 < result.interval[0] < result.rho < result.interval[1] < 1
    assert (result.n_ratings, result.n_pairs, result.coverage) == (120, 40, 1)
    assert f"rho over 120 ratings: {result.rho:.3f} (95% interval" in repr(result)
    with pytest.raises(FrozenInstanceError):
        result.rho = 1


def test_repeating_the_ratings_does_not_narrow_the_interval(model, ratings):
    X, y = ratings
    once = evaluate_similarity(model, X, y, **FEW)
    mirrored = np.vstack([X, X, np.roll(X, 3, axis=1)])
    thrice = evaluate_similarity(model, mirrored, np.tile(y, 3), **FEW)
    assert thrice.interval == pytest.approx(once.interval)


def test_every_form_of_model_and_input(model, ratings):
    X, y = ratings
    expected = evaluate_similarity(model, X, y, **FEW)
    similarity = PhraseSimilarity(model).fit(X)
    search = GridSearchCV(similarity, {"metric": ["cosine"]}, cv=2).fit(X, y)
    assert evaluate_similarity(similarity, X.tolist(), y.tolist(), **FEW) == expected
    assert evaluate_similarity(search, pd.DataFrame(X), pd.Series(y), **FEW) == expected


def test_unknown_words_are_reported_and_their_pairs_scored(model, ratings):
    X, y = ratings
    X[:3, 0], X[3:6, 4] = "Yeti", "blorf"
    result = evaluate_similarity(model, X, y, **FEW)
    assert (result.n_ratings, result.coverage) == (120, 38 / 40)
    assert result.unknown_words == ("blorf", "yeti")
    assert "95.0% of pairs (unknown: 'blorf', 'yeti')" in repr(result)


def test_comparison(model, ratings):
    blind = encoder(lambda text: np.random.default_rng(list(text.encode())).random(4))
    result = compare_similarity(model, blind, *ratings, **FEW)
    assert result.a == evaluate_similarity(model, *ratings, **FEW)
    assert result.b.coverage == 1
    assert result.difference == result.a.rho - result.b.rho > 0.4
    assert result.p_value == result.p_value_means == 0.01
    assert "(p = 0.01)" in repr(result)
    assert compare_similarity(model, model, *ratings, **FEW).p_value == 1


def test_a_constant_model_has_no_rho(ratings):
    with pytest.warns(UserWarning, match="same similarity"):
        result = evaluate_similarity(encoder(lambda text: [1]), *ratings, **FEW)
    assert np.isnan([result.rho, *result.interval]).all()


def test_faults(model, corpus, ratings):
    X, y = ratings
    for arguments, error, message in [
        ((model, X, y[1:]), ValueError, "a rating or label for each of 120 rows"),
        ((model, X, [*y[1:], np.nan]), ValueError, "row 119 is missing"),
        ((model, X, 0 * y), ValueError, "different mean ratings"),
        ((encoder(lambda text: [np.nan]), X, y), ValueError, "no finite number"),
        ((SVOVectorizer(corpus), X, y), NotFittedError, "not fitted"),
        (("model.npz", X, y), TypeError, "got str"),
    ]:
        with pytest.raises(error, match=message):
            evaluate_similarity(*arguments)
    with pytest.raises(ValueError, match="between 0 and 1"):
        evaluate_similarity(model, X, y, confidence_level=95)
