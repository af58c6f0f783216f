import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorly
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from tensorly.decomposition import tucker

import sktensorcomp as stc

NOUNS = [f"noun{i}" for i in range(60)]


def fitted(corpus, K=8, method="frobenius_add", **params):
    table = stc.WordTable(NOUNS, np.random.default_rng(0).random((60, K)))
    steps = stc.WordLookup(table), stc.TuckerCoreBuilder(**params)
    return make_pipeline(*steps, stc.SVOComposer(method)).fit(corpus.triples)


@pytest.mark.parametrize(
    ("rank", "shape"),
    [
        (3, (12, 3, 3)),
        (np.int64(99), (12, 8, 8)),
        (0.5, (12, 5, 5)),
        ((4, None, 2), (4, 8, 2)),
    ],
)
def test_the_core_is_tensorlys_decomposition_of_the_unit_matrices(corpus, rank, shape):
    whole, step = fitted(corpus)[1].verb_matrices_, fitted(corpus, rank=rank)[1]
    lengths = np.linalg.norm(whole, axis=(1, 2), keepdims=True)
    expected = tensorly.tucker_to_tensor(tucker(whole / lengths, shape, n_iter_max=0))
    assert step.core_.shape == shape
    assert_allclose(step.verb_matrices_, expected * lengths, rtol=1e-6)
    W = fitted(corpus)[0].table.noun_rows
    tensor = np.einsum("vij,si,oj->vso", step.verb_matrices_, W, W)
    assert_allclose(tensorly.tucker_to_tensor(step.to_tucker()), tensor)


@pytest.mark.parametrize("rank", [0.1, (6, 20, 20)])
def test_the_stored_core_is_small_and_composes_as_it_is(corpus, rank):
    model, whole = fitted(corpus, 200, rank=rank), 12 * 200 * 200 * 8
    arrays = model[1].model_.arrays
    assert sum(a.nbytes for n, a in arrays.items() if "fitted" not in n) <= whole / 10
    assert sum(array.nbytes for array in arrays.values()) <= whole / 9
    phrases = [("noun0", f"verb{i}", "noun1") for i in range(12)]
    tracemalloc.start()
    model.transform(phrases)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < whole / 12  # one verb's matrix


@pytest.mark.parametrize("rank", [0, -1, 1.5, "half", (2, 2), (2, 0.5, 2), np.nan])
def test_a_bad_rank_is_refused(corpus, rank):
    with pytest.raises(ValueError, match="rank must be"):
        fitted(corpus, rank=rank)


@pytest.fixture
def other_backend():
    """Stands in for PyTorch's, and fails if any of our products reaches it."""
    numpy_backend = type(tensorly.backend.current_backend())
    other = type("Other", (numpy_backend,), {"dot": None}, backend_name="other")()
    yield other
    tensorly.set_backend("numpy")


def test_the_users_backend_is_neither_used_nor_held_back(corpus, other_backend):
    def features():
        return fitted(corpus, rank=(4, 3, 3), n_jobs=1).transform(corpus.triples)

    with ThreadPoolExecutor(1) as thread:
        expected = thread.submit(features).result()
        tensorly.set_backend(other_backend)
        assert_allclose(thread.submit(features).result(), expected)
        assert thread.submit(tensorly.get_backend).result() == "other"
        tensorly.set_backend("numpy")
        assert thread.submit(tensorly.get_backend).result() == "numpy"
