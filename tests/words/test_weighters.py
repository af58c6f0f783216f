import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sktensorcomp import ContextSelector, PMIWeighter, TTestWeighter
from sktensorcomp.words import _weighting

pytestmark = pytest.mark.filterwarnings("error")

A = np.array([[4, 0, 1], [0, 3, 2], [1, 1, 0], [2, 0, 5]])
STEPS = [PMIWeighter(), TTestWeighter(), ContextSelector(2)]


def counts(ndim):
    shapes = array_shapes(min_dims=ndim, max_dims=ndim, max_side=6)
    return arrays(np.int64, shapes, elements=st.integers(0, 9)).filter(np.any)


def plain_pmi(X, smoothing=1.0):
    p = X / X.sum()
    chance = 1.0
    for axis in range(X.ndim):
        marginal = p.sum(tuple(set(range(X.ndim)) - {axis}), keepdims=True)
        marginal = marginal ** (smoothing if axis else 1)
        chance = chance * marginal / marginal.sum()
    return np.log(np.divide(p, chance, out=np.ones(X.shape), where=X > 0))


@given(counts(2) | counts(3))
def test_ppmi_is_the_formula_clipped_at_zero(X):
    dense = PMIWeighter().fit_transform(X)
    assert dense.min() >= 0
    assert_allclose(dense, np.maximum(plain_pmi(X), 0), atol=1e-11)
    assert_array_equal(
        PMIWeighter().fit_transform(sparse.coo_array(X)).toarray(), dense
    )


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"positive": False}, plain_pmi(A)),
        ({"shift": 0.3}, np.maximum(plain_pmi(A) - 0.3, 0)),
        ({"smoothing": 0.75}, np.maximum(plain_pmi(A, 0.75), 0)),
        ({"variant": "local"}, A * np.maximum(plain_pmi(A), 0)),
        (
            {"variant": "normalized", "positive": False},
            plain_pmi(A) / -np.log(np.maximum(A, 1) / A.sum()),
        ),
    ],
)
def test_pmi_variants(params, expected):
    assert_allclose(PMIWeighter(**params).fit_transform(A), expected)


@pytest.mark.parametrize(
    "X", [[[2, 0], [0, 2], [0, 0]], np.diag([60000, 60000]).astype(np.int32)]
)
def test_pmi_of_a_diagonal(X):
    assert_allclose(
        PMIWeighter().fit_transform(sparse.csr_array(X)).data, [np.log(2)] * 2
    )


@pytest.mark.parametrize("X", [np.ones((2, 2)), np.outer([3, 7, 11], [1, 13, 17])])
def test_independence_stores_nothing(X):
    assert PMIWeighter().fit_transform(sparse.csr_array(X)).nnz == 0


@pytest.mark.parametrize("ndim", [2, 3])
def test_narrow_duplicates_do_not_overflow(ndim):
    X = sparse.coo_array((np.uint8([200, 100, 50]), ([0, 0, 1],) * ndim))
    weighter = PMIWeighter().fit(X)
    assert weighter.total_ == 350
    assert X.nnz == 3


def test_a_huge_tensor_with_one_entry_is_never_dense():
    X = sparse.coo_array(([2.0], ([0], [1], [2])), shape=(1000, 50_000, 50_000))
    assert PMIWeighter().fit_transform(X).shape == X.shape


def test_a_context_that_fit_never_saw_gives_zero():
    for step in (PMIWeighter(shift=-1), TTestWeighter()):
        assert step.fit([[1, 0], [2, 0]]).transform([[1, 5]])[0, 1] == 0


@given(counts(2))
def test_ttest_is_the_formula_on_observed_cells(X):
    p = X / X.sum()
    chance = np.outer(p.sum(1), p.sum(0))
    expected = np.divide(
        p - chance, np.sqrt(chance), out=np.zeros(X.shape), where=X > 0
    )
    assert_allclose(TTestWeighter().fit_transform(X), expected, atol=1e-12)


@given(counts(2), st.integers(0, 5), st.integers(1, 7))
def test_selection_is_a_stable_sort(X, offset, n):
    X = X - offset
    rank = np.argsort(np.argsort(-X, axis=1, kind="stable"), axis=1)
    assert_array_equal(ContextSelector(n).fit_transform(X), X * (rank < n))


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    "layout", [sparse.csr_matrix, sparse.csc_array, sparse.lil_array]
)
def test_layout_batch_and_block_size_do_not_matter(step, layout, monkeypatch):
    X = np.vstack([[0, 0, 0], A, [0, 0, 0]])
    expected = step.fit_transform(X)
    monkeypatch.setattr(_weighting, "_CELLS_PER_BLOCK", 3)
    assert_allclose(step.fit_transform(layout(X)).toarray(), expected)
    assert_allclose(step.transform(X[2:3].astype(np.float32)), expected[2:3], rtol=1e-6)
    assert not step.transform(X[:1]).any()


@pytest.mark.parametrize("step", STEPS)
def test_read_only_input_with_a_stored_zero(step):
    X = sparse.csr_array(A.astype(float))
    X.data[0] = 0
    for array in (X.data, X.indices, X.indptr):
        array.flags.writeable = False
    assert_allclose(step.fit_transform(X).toarray(), step.fit_transform(X.toarray()))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, -1]], "Negative"),
        (-np.ones((1, 1, 1)), "Negative"),
        ([[np.inf]], "infinity"),
    ],
)
def test_bad_counts(X, message):
    with pytest.raises(ValueError, match=message):
        PMIWeighter().fit(X)


def test_a_tensor_of_another_shape():
    with pytest.raises(ValueError, match="fitted on rows of shape"):
        PMIWeighter().fit(A).transform(np.ones((2, 3, 3)))
