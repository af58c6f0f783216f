"""The Tucker core, against its definition and against TensorLy's decomposition."""

import drawn
import numpy as np
import pytest
from drawn import assert_close
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.pipeline import make_pipeline
from tensorly import tucker_to_tensor, unfold
from tensorly.decomposition import tucker

import sktensorcomp as stc
from sktensorcomp import tucker_core

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")

RANKS = st.tuples(*[st.integers(1, 7)] * 3)


@settings(max_examples=40)
@given(drawn.counts(3), RANKS, drawn.FLOATS, drawn.RNGS, drawn.BATCH_SIZES)
def test_the_core_is_the_n_mode_product(counts, ranks, dtype, rng, batch_size):
    X, cells = counts
    U, S, O = (rng.random(shape, dtype) for shape in zip(X.shape, ranks, strict=True))
    expected = np.einsum("vso,si,oj->vij", X, S, O)
    for tensor in (X, np.asfortranarray(X), cells, sparse.coo_array(X)):
        with drawn.small_batches(batch_size):
            core, latent = tucker_core(tensor, S, O), tucker_core(tensor, S, O, U)
        assert core.dtype == dtype
        assert core.min() >= 0
        for found, wanted in zip(core, expected, strict=True):  # however small a verb
            assert_close(found, wanted, dtype)
        assert_close(latent, np.einsum("vk,vij->kij", U, expected), dtype)


@settings(max_examples=40)
@given(
    drawn.counts(3), RANKS, drawn.RNGS, st.sampled_from([np.array, sparse.coo_array])
)
def test_the_core_is_linear_in_the_tensor(counts, ranks, rng, form):
    X, Y = counts[0], rng.permuted(counts[0])
    U, S, O = map(rng.standard_normal, zip(X.shape, ranks, strict=True))
    a, b = rng.normal(size=2)
    first, second, both = (tucker_core(form(T), S, O, U) for T in (X, Y, a * X + b * Y))
    assert_close(both, a * first + b * second, np.float64, X.sum())


@settings(max_examples=40)
@given(
    drawn.counts(3), st.none() | RANKS, st.sampled_from([np.array, sparse.coo_array])
)
def test_a_decompositions_factors_give_its_core_and_its_tensor(counts, ranks, form):
    X = counts[0] + np.eye(1, counts[0].size).reshape(counts[0].shape)  # never all zero
    full = [min(side, X.size // side) for side in X.shape]
    ranks = full if ranks is None else np.minimum(ranks, full).tolist()
    core, (U, S, O) = tucker(X, ranks, n_iter_max=2 * (ranks != full))
    ours, size = tucker_core(form(X), S, O, U), np.linalg.norm(X)
    assert_close(ours, core, np.float64, size)
    error = np.linalg.norm(X - np.einsum("kij,vk,si,oj->vso", ours, U, S, O))
    # An orthogonal projection: what the core lacks is exactly what is lost.
    assert error**2 + np.sum(ours**2) == pytest.approx(size**2)
    assert ranks != full or error <= 1e-9 * size


def builder(problem, **params):
    steps = stc.WordLookup(problem.table), stc.TuckerCoreBuilder(**params)
    return make_pipeline(*steps).fit(problem.rows)[-1]


@settings(max_examples=40)
@given(drawn.problems(), st.sampled_from(["count", "uniform", "pmi"]))
def test_the_builder_is_equations_7_and_10(problem, weighting):
    step, nouns = builder(problem, weighting=weighting), problem.table.nouns
    rows = [r for r in problem.rows if r[0] in nouns and r[2] in nouns and r[3] > 0]
    verbs = sorted({row[1] for row in rows})
    X = np.zeros((len(verbs), len(nouns), len(nouns)))
    for s, v, o, count in rows:
        X[verbs.index(v), nouns.index(s), nouns.index(o)] += count
    chance = (
        np.einsum("v,s,o->vso", *map(X.sum, [(1, 2), (0, 2), (0, 1)])) / X.sum() ** 2
    )
    pmi = np.log(np.divide(X, chance, out=np.ones_like(X), where=X > 0)).clip(0)
    at_chance = pmi.max(axis=(1, 2)) <= 1e-12
    pmi[at_chance] = (X / X.sum(axis=(1, 2), keepdims=True))[at_chance]
    weights = {"count": X, "uniform": np.sign(X), "pmi": pmi}[weighting]
    W = drawn.dense(problem.table.noun_rows)
    expected = np.einsum("vso,si,oj->vij", weights, W, W)
    assert step.verbs_.tolist() == verbs
    for found, wanted in zip(step.verb_matrices_, expected, strict=True):
        assert_close(found, wanted, W.dtype, max(wanted.max(), 1))


@settings(max_examples=40)
@given(drawn.problems(), RANKS)
def test_a_compressed_core_loses_no_more_than_the_dropped_axes(problem, ranks):
    whole = builder(problem, weighting="count").verb_matrices_.astype(float)
    step = builder(problem, weighting="count", rank=ranks)
    assert step.core_.shape == tuple(np.minimum(ranks, whole.shape))
    lengths = np.linalg.norm(whole, axis=(1, 2), keepdims=True)
    lengths[lengths == 0] = 1
    dropped = [
        np.sum(np.linalg.svdvals(unfold(whole / lengths, mode))[rank:] ** 2)
        for mode, rank in enumerate(ranks)
    ]
    error = np.sum(((whole - step.verb_matrices_) / lengths) ** 2)
    assert max(dropped) - 1e-5 <= error <= sum(dropped) + 1e-5
    W = drawn.dense(problem.table.noun_rows)
    tensor = np.einsum("vij,si,oj->vso", step.verb_matrices_, W, W)
    assert_close(tucker_to_tensor(step.to_tucker()), tensor, np.float32)
