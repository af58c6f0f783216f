import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import tensorly
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from tensorly.decomposition import tucker

import sktensorcomp as stc
from sktensorcomp._utils import _arrays
from sktensorcomp.core import Vocabulary
from sktensorcomp.verbs._matrices import compress

NOUNS = [f"noun{i}" for i in range(60)]
STEPS_2014 = [
    stc.DistributionalVerbMatrix,
    partial(stc.LogisticVerbMatrix, random_state=0),
]


def fitted(corpus, K=8, method="frobenius_add", step=stc.TuckerCoreBuilder, **params):
    table = stc.WordTable(NOUNS, np.random.default_rng(0).random((60, K)))
    steps = stc.WordLookup(table), step(**params)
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


@pytest.mark.parametrize("step", [stc.TuckerCoreBuilder, *STEPS_2014])
@pytest.mark.parametrize("rank", [0, -1, 1.5, "half", (2, 2), (2, 0.5, 2), np.nan])
def test_a_bad_rank_is_refused(corpus, step, rank):
    with pytest.raises(ValueError, match="rank must be"):
        fitted(corpus, step=step, rank=rank)


@pytest.mark.parametrize("step", STEPS_2014)
@pytest.mark.parametrize("shape", [(12, 3, 3), (4, 8, 2)])
def test_the_2014_steps_are_compressed_alike(corpus, step, shape, monkeypatch):
    monkeypatch.setattr(_arrays, "_VALUES_PER_BATCH", 5 * 8 * 8)
    whole = fitted(corpus, step=step)[1].verb_matrices_
    lengths = np.linalg.norm(whole, axis=(1, 2), keepdims=True)
    expected = tensorly.tucker_to_tensor(tucker(whole / lengths, shape, n_iter_max=0))
    found = fitted(corpus, step=step, rank=shape)[1]
    assert found.model_.core.shape == shape
    assert_allclose(found.verb_matrices_, expected * lengths, atol=1e-8)


def test_compressed_logistic_verbs_classify_and_are_saved(corpus, tmp_path):
    model = stc.SVOVectorizer.polajnar_2014(corpus, 6, verbs__rank=0.5).fit()
    classifier, X = model.pipeline_[:-1], corpus.triples.filter(verb="verb0")
    S, O = map(classifier.transform(X).vectors, ("subject", "object"))
    expected = np.vecdot(S @ classifier[-1].verb_matrices_[0], O)
    assert_allclose(classifier.decision_function(X), expected, atol=1e-4)
    assert classifier.score(X, expected > 0) == 1
    stc.save_model(model, tmp_path / "model")
    assert_allclose(stc.load_model(tmp_path / "model").transform(X), model.transform(X))


@pytest.mark.parametrize("step", STEPS_2014)
def test_a_pickle_from_before_rank_is_cloned_and_refitted(corpus, step):
    model = fitted(corpus, step=step)
    expected = model.transform(corpus.triples)
    del model[1].rank
    old = pickle.loads(pickle.dumps(model))
    for each in (clone(old), old):
        assert_allclose(each.fit_transform(corpus.triples), expected)


@pytest.mark.parametrize("shape", [(200, 9, 9), (20, 30, 30)])
def test_compressing_makes_no_copy_of_the_matrices(shape, monkeypatch):
    monkeypatch.setattr(_arrays, "_VALUES_PER_BATCH", 10_000)
    # Wide, so that the SVD's workspace, which SciPy 1.18 shows, is small beside them.
    matrices = np.random.default_rng(0).random((200, 100, 100))
    tracemalloc.start()
    compress(Vocabulary(map(str, range(200))), matrices, shape)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < matrices.nbytes / 2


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
