import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sktensorcomp.words._klnmf_solver import (
    _add_numerators,
    _multiply_rows,
    _padded,
    _quotients,
)

dtypes = st.sampled_from([np.float32, np.float64])
seeds = st.integers(0, 1000)


def problem(seed, dtype, n_components, density):
    rng = np.random.default_rng(seed)
    X = rng.random((7, 23)) * (rng.random((7, 23)) < density)
    W, basis = (0.1 + rng.random((n, n_components)) for n in X.shape)
    return X.astype(dtype), W.astype(dtype), basis.astype(dtype)


@given(seeds, dtypes, st.integers(1, 70), st.floats(0, 1), st.integers(1, 30))
def test_add_numerators_equals_numpy(seed, dtype, n_components, density, block):
    X, W, basis = problem(seed, dtype, n_components, density)
    csr, rows = sparse.csr_array(X), np.array([0, 2, 3, 6])
    numerators, ratios = np.zeros_like(W), np.zeros_like(csr.data)
    arrays = csr.indptr, csr.indices, csr.data
    _add_numerators(*arrays, rows, W, basis, numerators, ratios, block, dtype(1e-19))

    plain = np.zeros_like(X)
    plain[rows] = (X / (W @ basis.T))[rows]
    assert_allclose(ratios, plain[X > 0], rtol=1e-5)
    assert_allclose(numerators, plain @ basis, rtol=1e-5)


@given(seeds, dtypes, st.sampled_from([(0, 1, 0), (0.9, 2, 0.01), (0.5, 4, 0.2)]))
def test_multiply_rows_equals_numpy(seed, dtype, pace):
    momentum, max_boost, floor = pace
    X, W, basis = problem(seed, dtype, 11, density=1)
    numerators, totals = (X / (W @ basis.T)) @ basis * 5, basis.sum(axis=0)
    steps = np.random.default_rng(seed).lognormal(size=W.shape).astype(dtype)

    plain, row_sums = numerators / totals, (W * numerators).sum(axis=1, keepdims=True)
    boost = np.clip(plain * (1 + momentum * (steps - 1)), 1 / max_boost, max_boost)
    expected_steps = plain * np.where((plain > 1) == (steps > 1), boost, 1)
    expected = np.maximum(W * expected_steps, floor * row_sums / totals)
    expected *= row_sums / (expected @ totals)[:, None]

    out, rows = np.empty_like(W), np.arange(len(W))
    _multiply_rows(rows, W, numerators, totals, steps, out, *map(dtype, pace))
    assert_allclose(steps, expected_steps, rtol=1e-5)
    assert_allclose(out, expected, rtol=1e-5)


def test_negligible_entries_become_zero():
    W, ones = np.array([[1, 1e-160, 1e-10]]), np.ones((1, 3))
    out = np.empty_like(W)
    _multiply_rows(np.arange(1), W, ones, ones[0], ones.copy(), out, 0.0, 1.0, 0.0)
    assert_allclose(out, [[1, 0, 1e-10]])


@given(seeds, dtypes, st.floats(0, 1))
def test_dense_and_sparse_blocks_agree(seed, dtype, density):
    X, W, basis = problem(seed, dtype, 5, density)
    arguments = np.arange(len(X)), _padded(W, dtype), _padded(basis, dtype)
    ratios, numerators = _quotients(sparse.csr_array(X), *arguments)
    dense_ratios, dense_numerators = _quotients(X, *arguments)
    assert_allclose(ratios, dense_ratios[X.ravel() > 0], rtol=1e-5)
    assert_allclose(numerators, dense_numerators, rtol=1e-5)


@pytest.mark.parametrize(("dtype", "width"), [(np.float32, 32), (np.float64, 24)])
def test_padded_rows_are_whole_cache_lines(dtype, width):
    copy = _padded(np.ones((3, 20)), dtype)
    assert_array_equal(copy, np.pad(np.ones((3, 20)), [(0, 0), (0, width - 20)]))
    assert copy.ctypes.data % 64 == 0


def test_multiply_rows_does_not_depend_on_where_its_arrays_lie():
    W, numerators, totals = np.random.default_rng(0).random((3, 4, 16), np.float32)
    scalars, results = np.float32([0, 1, 0]), set()
    for size in range(16, 80, 2):
        # Every other block is freed, so the kernel's scratch can land beside one.
        for block in [np.empty(size, np.float32) for _ in range(100)][::2]:
            block[:16] = totals[0]
            steps, out = np.ones_like(W), np.empty_like(W)
            _multiply_rows(
                np.arange(4), W, numerators, block[:16], steps, out, *scalars
            )
            results.add(out.tobytes())
    assert len(results) == 1
