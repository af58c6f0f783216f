import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, normalize

from sktensorcomp import LogisticVerbMatrix, OnWords, PMIWeighter, WordLookup, WordTable
from sktensorcomp.base import FrequencyBuckets
from sktensorcomp.verbs._logistic import NegativeSampler
from sktensorcomp.verbs._logistic_solvers import KroneckerFeatures

pytestmark = pytest.mark.filterwarnings("error")


def random_table(K, dtype=np.float64):
    rows = np.random.default_rng(0).normal(size=(35, K)).astype(dtype)
    return WordTable(
        [f"n{i}" for i in range(35)], rows, noun_frequencies=range(35, 0, -1)
    )


def fit_peer(features, y, costs):
    """The weights stand for C, which scikit-learn 1.10 renames."""
    peer = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    return peer.fit(features, y, sample_weight=costs * np.ones(len(y)))


# K = 3 multiplies through V, and K = 16 through the Gram matrix.
@pytest.mark.parametrize("K", [3, 16])
@pytest.mark.parametrize("C", [0.1, 30])
@pytest.mark.parametrize(("dtype", "atol"), [(np.float64, 1e-5), (np.float32, 2e-3)])
def test_newton_matches_logistic_regression_on_kronecker_features(K, C, dtype, atol):
    rng, table = np.random.default_rng(1), random_table(K, dtype)
    pairs, y, counts = (
        rng.integers(high, size=size)
        for high, size in [(35, (100, 2)), (2, 100), (4, 100)]
    )
    labels = np.array(["no", "yes"])[y]
    X = [(f"n{s}", "v", f"n{o}", n) for (s, o), n in zip(pairs, counts, strict=True)]
    step = LogisticVerbMatrix("labels", C=C, tol=1e-7 if dtype is np.float64 else 1e-5)
    model = make_pipeline(WordLookup(table), step).fit(X, labels)

    features = np.array([np.kron(*table.noun_rows[pair]) for pair in pairs], float)
    peer = fit_peer(features, labels, C * counts)
    assert_allclose(step.verb_matrices_.ravel(), peer.coef_[0], atol=atol)
    assert_allclose(model.predict_proba(X), peer.predict_proba(features), atol=5 * atol)
    assert_array_equal(model.predict(X), peer.predict(features))


def test_reg_plus_solves_its_optimality_condition():
    table, X = random_table(3), [("n0", "v", "n1"), ("n2", "v", "n3")]
    model = make_pipeline(WordLookup(table), LogisticVerbMatrix("none", tol=1e-9)).fit(
        X
    )
    S, O = table.noun_rows[[0, 2]], table.noun_rows[[1, 3]]
    expected = S.T * model.predict_proba(X)[:, 0] @ O
    assert_allclose(model[1].verb_matrices_[0], expected, atol=1e-7)


@pytest.mark.parametrize("mode", ["dissimilar", "random"])
def test_negatives_are_frequency_matched_and_never_attested(mode):
    rng, table = np.random.default_rng(0), random_table(4)
    attested = np.unique(rng.integers([10, 20], [20, 30], size=(60, 2)), axis=0)
    sampler = NegativeSampler(table.noun_rows, FrequencyBuckets(table, None))
    negatives = sampler.sample(attested[:9], attested, mode, rng)
    assert 0 < len(negatives) <= 9
    assert (negatives // 10 == [1, 2]).all()
    assert not set(map(tuple, negatives)) & set(map(tuple, attested))


def test_the_most_dissimilar_noun_replaces_subject_object_or_both():
    table, positives = random_table(4), np.array([[0, 11], [3, 34]])
    nouns, buckets = table.noun_rows, FrequencyBuckets(table, None)

    def farthest(noun, role):
        target = nouns[noun] + nouns[positives[:, role]].mean(axis=0)
        first = min(noun // 10 * 10, 25)
        peers = set(range(first, first + 10)) - {noun}
        return min(peers, key=lambda n: nouns[n] @ target / np.linalg.norm(nouns[n]))

    expected = set()
    for s, o in positives.tolist():
        expected |= {(farthest(s, 0), o), (s, farthest(o, 1))}
        expected.add((farthest(s, 0), farthest(o, 1)))
    rng, sampler = np.random.default_rng(0), NegativeSampler(nouns, buckets)
    drawn = [sampler.sample(positives, positives, "dissimilar", rng) for _ in range(30)]
    assert set(map(tuple, np.vstack(drawn).tolist())) == expected


def test_vectors_without_frequencies_are_matched_by_the_triples():
    table = WordTable([f"n{i}" for i in range(20)], np.eye(20))
    peers = FrequencyBuckets(table, np.arange(20) % 2).peers(np.array([1]))
    assert set(peers[0]) == set(range(1, 20, 2))


def pipeline(corpus, **params):
    words = WordLookup(corpus.contexts), PMIWeighter(), OnWords(Normalizer())
    return make_pipeline(*words, LogisticVerbMatrix(random_state=0, **params))


@pytest.mark.parametrize("solver", ["newton", "adadelta"])
@pytest.mark.parametrize("negatives", ["dissimilar", "random"])
def test_a_verb_learns_its_topics(corpus, solver, negatives):
    model = pipeline(corpus, solver=solver, negatives=negatives).fit(corpus.triples)
    fitting = [(f"noun{i}", "verb0", f"noun{i + 1}") for i in range(0, 40, 4)]
    unfitting = [(o, v, s) for s, v, o in fitting]
    assert model.decision_function(fitting).min() > 0
    assert model.decision_function(unfitting).max() <= 0
    assert model.classes_.tolist() == [0, 1]


def test_adadelta_stops_early_when_there_is_nothing_to_learn():
    rng = np.random.default_rng(0)
    X = [(f"n{s}", "v", f"n{o}") for s, o in rng.integers(35, size=(300, 2))]
    step = LogisticVerbMatrix("labels", solver="adadelta", random_state=0)
    make_pipeline(WordLookup(random_table(8)), step).fit(X, rng.integers(2, size=300))
    assert step.n_iter_[0] < 25


def test_a_verb_depends_on_neither_threads_nor_labels_nor_other_verbs(corpus):
    triples = corpus.triples
    expected = pipeline(corpus, n_jobs=1).fit(triples)[-1].verb_matrices_
    labelled = pipeline(corpus, n_jobs=2).fit(triples, np.arange(len(triples)))
    assert_array_equal(labelled[-1].verb_matrices_, expected)
    alone = pipeline(corpus).fit(triples.filter(verb="verb9"))
    assert_array_equal(alone[-1].verb_matrices_[0], expected[-1])


def test_it_is_a_classifier_to_cross_validation(corpus):
    X = corpus.triples.filter(verb="verb0").select("subject", "verb", "object").rows()
    X, y = X + [row[::-1] for row in X], [1] * len(X) + [0] * len(X)
    model = pipeline(corpus, negatives="labels")
    assert cross_val_score(model, X, y, scoring="roc_auc", cv=3).mean() > 0.9


@pytest.mark.parametrize(("solver", "max_iter"), [("newton", 1), ("adadelta", 20)])
def test_too_few_steps_warn(corpus, solver, max_iter):
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        pipeline(corpus, solver=solver, max_iter=max_iter).fit(corpus.triples)


@pytest.mark.parametrize(
    ("y", "message"), [(None, "needs y"), ([0, 1, 2], "two classes")]
)
def test_bad_labels(corpus, y, message):
    with pytest.raises(ValueError, match=message):
        pipeline(corpus, negatives="labels").fit(corpus.triples[:3], y)


def test_tiny_vectors_train_like_unit_ones(corpus):
    table = pipeline(corpus)[:-1].fit_transform(corpus.triples).table

    def probabilities(scale, **params):
        lookup = WordLookup(WordTable(table.nouns, table.noun_rows * scale))
        model = make_pipeline(lookup, LogisticVerbMatrix(random_state=0, **params))
        return model.fit(corpus.triples).predict_proba(corpus.triples)

    assert_allclose(probabilities(2.0**-12), probabilities(1), atol=1e-3)
    assert_allclose(probabilities(2.0**-12, rescale=False), 0.5)


# K = 3 goes through V.
@pytest.mark.parametrize(("K", "n"), [(3, 50), (30, 1), (30, 8), (30, 303)])
def test_the_products_are_those_of_the_plain_features(K, n):
    rng = np.random.default_rng(0)
    nouns, pairs = rng.normal(size=(150, K)), rng.integers(150, size=(n, 2))
    pairs, a = pairs[np.argsort(pairs[:, 0])], rng.normal(size=n)
    plain = np.array([np.kron(*nouns[pair]) for pair in pairs])
    features = KroneckerFeatures(nouns, pairs, 1.0)
    assert_allclose(features.weighted_sum(a).ravel(), a @ plain)
    assert_allclose(features.times_gram(a), plain @ (a @ plain))


def test_long_float32_vectors_with_a_weak_penalty_reach_the_optimum():
    rng, table = np.random.default_rng(0), random_table(2, np.float32)
    pairs, y = rng.integers(35, size=(100, 2)), rng.integers(2, size=100)
    X, rows = [(f"n{s}", "v", f"n{o}") for s, o in pairs], 30 * table.noun_rows
    lookup = WordLookup(WordTable(table.nouns, rows))
    model = make_pipeline(lookup, LogisticVerbMatrix("labels", C=100)).fit(X, y)
    features = np.array([np.kron(*rows[pair]) for pair in pairs], float)
    peer = fit_peer(features, y, 100)
    assert_allclose(model.predict_proba(X), peer.predict_proba(features), atol=1e-3)


def fit_random_labels(K, length, C, dtype):
    """Return a verb's weights, and its examples' features times their signs."""
    rng, table = np.random.default_rng(0), random_table(K, dtype)
    pairs = np.unique(rng.integers(35, size=(100, 2)), axis=0)
    y, rows = rng.integers(2, size=len(pairs)), length * normalize(table.noun_rows)
    step = LogisticVerbMatrix("labels", C=C)
    model = make_pipeline(WordLookup(WordTable(table.nouns, rows)), step)
    model.fit([(f"n{s}", "v", f"n{o}") for s, o in pairs], y)
    features = np.array([np.kron(*rows[pair].astype(float)) for pair in pairs])
    return step.verb_matrices_.ravel().astype(float), features * (2 * y - 1)[:, None]


# The labels can be separated with K = 16, barely with K = 8, and not with K = 3.
@pytest.mark.parametrize("K", [3, 8, 16])
@pytest.mark.parametrize(("length", "C"), [(1, 1e6), (1, 1e10), (30, 1), (1000, 1)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_weak_penalty_or_long_vectors_reach_the_optimum(K, length, C, dtype):
    weights, features = fit_random_labels(K, length, C, dtype)

    def loss(w):
        return C * np.logaddexp(0, -features @ w).sum() + w @ w / 2

    def gradient(w):
        return w - C * expit(-features @ w) @ features

    def hessian(w):
        variances = expit(features @ w) * expit(-features @ w)
        return C * (features.T * variances) @ features + np.eye(len(w))

    options = {"jac": gradient, "hess": hessian, "method": "trust-exact", "tol": 1e-9}
    assert loss(weights) <= 1.0002 * minimize(loss, weights, **options).fun


def test_a_penalty_that_rounding_drowns_warns():
    with pytest.warns(ConvergenceWarning, match="lower C"):
        fit_random_labels(3, 1, 1e16, np.float64)


@pytest.mark.parametrize(
    "backend", ["sequential", "threading", pytest.param("loky", marks=pytest.mark.slow)]
)
def test_any_backend_gives_the_same_matrices(corpus, backend):
    expected = pipeline(corpus).fit(corpus.triples)[-1].verb_matrices_
    with parallel_config(backend, n_jobs=2):
        found = pipeline(corpus).fit(corpus.triples)[-1].verb_matrices_
    assert_array_equal(found, expected)
