"""What KLNMF's solvers reach."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import kl_div
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from sktensorcomp import KLNMF, SVOVectorizer
from sktensorcomp.words import _klnmf, _klnmf_solver

A = np.array([[4.0, 0, 1], [0, 3, 2], [1, 1, 0], [2, 0, 5]])


def topic_counts(shape, mean, dtype=np.float64):
    rng = np.random.default_rng(0)
    rates = rng.gamma(0.3, size=(shape[0], 20)) @ rng.gamma(0.3, size=(20, shape[1]))
    return rng.poisson(rates * mean / rates.mean()).astype(dtype)


def start(X, n_components):
    rng = np.random.default_rng(1)
    shapes = {"W": (len(X), n_components), "H": (n_components, X.shape[1])}
    return {name: rng.random(shape, X.dtype) + 0.01 for name, shape in shapes.items()}


def peer(n_components, max_iter):
    options = {"solver": "mu", "beta_loss": "kullback-leibler", "tol": 0}
    return NMF(n_components, init="custom", max_iter=max_iter, **options)


@pytest.mark.parametrize("mean", [0.3, 5], ids=["sparse", "dense"])
@pytest.mark.parametrize(("dtype", "rtol"), [(np.float64, 1e-9), (np.float32, 1e-3)])
def test_mu_matches_scikit_learn(mean, dtype, rtol):
    X = topic_counts((300, 270), mean, dtype)
    ours, theirs = KLNMF(7, init="custom", solver="mu", max_iter=25, tol=0), peer(7, 25)
    W, expected = (model.fit_transform(X, **start(X, 7)) for model in (ours, theirs))
    assert_allclose(W, expected, rtol=rtol, atol=1e-9)
    assert_allclose(ours.components_, theirs.components_, rtol=rtol, atol=1e-9)
    assert ours.reconstruction_err_ == pytest.approx(theirs.reconstruction_err_, rtol)
    assert ours.n_iter_ == 25


@pytest.mark.parametrize("solver", ["mu", "accelerated"])
@given(
    X=arrays(
        np.float64,
        array_shapes(min_dims=2, max_dims=2, max_side=8),
        elements=st.sampled_from([0, 0, 0.01, 1, 3, 1000]),
    ),
    n_components=st.integers(1, 6),
)
def test_the_loss_never_rises(solver, X, n_components):
    model = KLNMF(n_components, solver=solver, max_iter=60, tol=0, random_state=0)
    assert np.diff(model.fit(X).loss_curve_).max() <= 1e-12 * X.sum()


@pytest.mark.parametrize("solver", ["mu", "accelerated"])
def test_the_curve_holds_each_iterations_true_loss(solver):
    X, losses = topic_counts((30, 40), 0.5), []
    for max_iter in range(1, 13):
        model = KLNMF(4, init="custom", solver=solver, max_iter=max_iter, tol=0)
        W = model.fit_transform(X, **start(X, 4))
        losses.append(kl_div(X, model.inverse_transform(W)).sum())
    assert_allclose(model.loss_curve_, losses)


@pytest.mark.parametrize("mean", [0.3, 5], ids=["sparse", "dense"])
@pytest.mark.slow
def test_the_default_needs_few_iterations_for_the_peers_loss(mean):
    X = topic_counts((300, 200), mean, np.float32)
    ours = KLNMF(30, init="custom").fit(X, **start(X, 30))
    theirs = peer(30, 200).fit(X, **start(X, 30))
    assert ours.reconstruction_err_ <= theirs.reconstruction_err_
    assert ours.n_iter_ <= 60


@pytest.mark.parametrize("init", ["random", "nndsvd"])
@pytest.mark.parametrize("seed", range(5))
def test_rank_two_reaches_the_optimum(init, seed):
    model = KLNMF(2, init=init, random_state=seed)
    reconstruction = model.inverse_transform(model.fit_transform(A))
    assert kl_div(A, reconstruction).sum() == pytest.approx(2.7365, abs=1e-4)


def test_very_sparse_data_gets_the_better_start():
    X = sparse.random_array((400, 300), density=0.01, rng=0)
    default, random = (
        KLNMF(20, init=init, random_state=0).fit(X) for init in ("auto", "random")
    )
    assert default.reconstruction_err_ < random.reconstruction_err_


def test_zeros_in_a_start_grow_back():
    W, H = (
        np.array([[1.0, 0], [0, 1], [1, 0], [1, 0]]),
        np.array([[1, 1, 1], [0, 1, 1]]),
    )
    model = KLNMF(2, init="custom").fit(A, W=W, H=H)
    assert model.loss_curve_[-1] == pytest.approx(2.7365, abs=1e-4)


def test_a_good_start_is_not_spoiled():
    X = topic_counts((60, 50), 1)
    first = KLNMF(5, random_state=0)
    W = first.fit_transform(X)
    second = KLNMF(5, init="custom", max_iter=2, tol=0).fit(X, W=W, H=first.components_)
    assert second.reconstruction_err_ <= first.reconstruction_err_ * (1 + 1e-9)


def test_transform_reaches_each_rows_optimum():
    X = topic_counts((80, 120), 1)
    model = KLNMF(12, random_state=0).fit(X[:60])
    X, H = X[60:] * X[:60].any(axis=0), model.components_
    best = np.ones((len(X), len(H)))
    for _ in range(3000):
        best *= (X / np.maximum(best @ H, 1e-300)) @ H.T / H.sum(axis=1)
    W = model.transform(X)
    losses = [kl_div(X, factors @ H).sum(axis=1) for factors in (W, best)]
    assert_allclose(*losses, rtol=1e-4)
    assert np.abs(W - best).sum() < 0.005 * best.sum()
    assert (W == 0).any()


def test_transform_keeps_a_small_share_that_one_column_needs():
    model = KLNMF(3, random_state=0).fit(A)
    model.components_ = np.eye(3)
    X = np.array([[1e5, 3e4, 1], [1, 0, 1e4], [50, 1, 1e5]])
    assert_allclose(model.transform(X), X, rtol=1e-3)


def test_running_out_of_iterations_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        assert KLNMF(2, max_iter=3, random_state=0).fit(A).n_iter_ == 3


def test_rows_that_transform_cannot_finish_warn(monkeypatch):
    model = KLNMF(2, random_state=0).fit(A)
    monkeypatch.setattr(_klnmf_solver, "_ROW_MAX_ITER", 1)
    with pytest.warns(ConvergenceWarning, match="rows did not converge"):
        model.transform(A)


def test_memory_follows_the_nonzeros():
    X = sparse.random_array((3000, 3000), density=0.03, dtype=np.float32, rng=0).tocsr()
    model = KLNMF(64, max_iter=2, tol=0, random_state=0, n_jobs=1)
    model.fit(X[:2])  # compiles
    tracemalloc.start()
    try:
        model.fit(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * min(3000 * 3000, X.nnz * 64) / 2


@pytest.fixture
def stages_from(monkeypatch):
    """Lower the amount of work that counts as large."""
    return lambda work: monkeypatch.setattr(_klnmf, "_LARGE_WORK", work)


@pytest.mark.slow
def test_stages_reach_the_peers_loss_in_few_iterations(stages_from):
    stages_from(0)
    X = topic_counts((900, 200), 0.5, np.float32)
    model = KLNMF(20, random_state=0)
    W = model.fit_transform(X)
    assert model.n_iter_ <= 25 < KLNMF(20, tol=0.01, random_state=0).fit(X).n_iter_
    assert (np.diff(model.loss_curve_) <= 0).all()
    theirs = peer(20, 200).fit(X, **start(X, 20))
    assert model.reconstruction_err_ <= 1.002 * theirs.reconstruction_err_
    assert_array_equal(W, model.transform(X))

    finely = KLNMF(20, tol=0, max_iter=1).fit(X)
    finely.components_ = H = model.components_
    losses = [kl_div(X, factors @ H).sum() for factors in (W, finely.transform(X))]
    assert losses[0] == pytest.approx(losses[1], rel=2e-3)


def test_stages_fit_a_column_that_the_sample_lacks(stages_from):
    stages_from(0)
    X = np.array([[9.0, 0, 0], [0, 8, 0]] * 30)
    X[1, 1:] = 7.9, 1  # the second largest sum, and so not in the sample
    model = KLNMF(2, random_state=0)
    assert model.inverse_transform(model.fit_transform(X))[:, 2].sum() > 0.99


@pytest.mark.parametrize(
    ("shape", "density", "skew", "expected"),
    [
        ((400, 50), 0.5, 0, True),
        ((400, 10), 0.5, 0, False),  # little work
        ((50, 400), 0.5, 0, False),  # few rows
        ((400, 50), 0.5, 1, False),  # few heavy rows
        ((400, 2500), 0.01, 0, False),  # which starts from the SVD
    ],
)
def test_stages_are_for_much_work_on_many_rows(
    stages_from, shape, density, skew, expected
):
    stages_from(25_000)
    X = sparse.random_array(shape, density=density, rng=0)
    X = X / np.arange(1, shape[0] + 1)[:, None] ** skew
    default, one_stage = (KLNMF(5, tol=tol, random_state=0) for tol in (None, 0.01))
    assert (default.fit_transform(X) != one_stage.fit_transform(X)).any() == expected


@pytest.mark.parametrize(
    "model",
    [
        KLNMF(3, init="random"),
        KLNMF(3, solver="mu", max_iter=999),
        KLNMF(3, tol=0.01),
    ],
    ids=["init", "solver", "tol"],
)
def test_only_the_defaults_have_stages(stages_from, model):
    X = topic_counts((200, 30), 1)
    expected = model.set_params(random_state=0).fit_transform(X)
    stages_from(0)
    assert_array_equal(model.fit_transform(X), expected)


def test_the_2013_preset_has_the_defaults():
    preset = SVOVectorizer.van_de_cruys_2013().words[-1]
    assert preset.get_params() == KLNMF(300).get_params()
