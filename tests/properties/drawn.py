"""Hypothesis strategies for awkward matrices, tensors and corpora."""

from contextlib import ExitStack
from typing import NamedTuple
from unittest import mock

import numpy as np
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

from sktensorcomp import ABSENT, WordTable

FLOATS = st.sampled_from([np.float32, np.float64])
COUNT_TYPES = st.sampled_from([np.float32, np.float64, np.int64, np.uint8])
MATRIX_FORMATS = st.sampled_from(
    [
        *(sparse.coo_array, sparse.csr_array, sparse.csc_array, sparse.lil_array),
        *(sparse.dok_array, sparse.bsr_array, sparse.csr_matrix, sparse.coo_matrix),
    ]
)
# A generator draws the sizes evenly, and fills them with values that have no ties.
RNGS = st.integers(0, 2**16).map(np.random.default_rng)
COUNTS = st.sampled_from([1, 1, 2, 5, 0, 0.25, 2**20, 2**40])


def assert_close(found, expected, dtype, scale=None):
    """Within the precision of ``dtype``, relative to the largest value."""
    scale = np.abs(expected).max(initial=0) if scale is None else scale
    assert np.shape(found) == np.shape(expected)
    assert np.isfinite(found).all()
    assert_allclose(found, expected, 0, scale * (1e-9 if dtype == np.float64 else 2e-4))


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def small_batches(size):
    """Make every loop over batches take several turns, in threads where it can."""
    stack = ExitStack()
    for name in (
        "_utils._arrays._VALUES_PER_BATCH",
        "base._steps._VALUES_PER_BATCH",
        "words._weighting._CELLS_PER_BLOCK",
    ):
        stack.enter_context(mock.patch(f"sktensorcomp.{name}", size))
    return stack


BATCH_SIZES = st.sampled_from([2**22, 40, 1])


@st.composite
def counts(draw, ndim):
    """A dense array of counts in float64, and its cells: shuffled, some repeated."""
    rng, dtype = draw(RNGS), draw(COUNT_TYPES)
    # Hypothesis favours one row and no cells, whose weights are all zero.
    shape = tuple(rng.choice([1, *[2, 3, 4, 5, 6, 7] * 3], ndim).tolist())
    n_cells = rng.choice([*[3 * np.prod(shape), np.prod(shape), 5] * 6, 1, 0])
    largest = 255 if dtype == np.uint8 else draw(st.sampled_from([9, 2**20, 2**40]))
    values = np.floor(largest ** rng.random(n_cells)).astype(dtype)
    values *= rng.random(n_cells) < 0.9  # stored zeros
    coords = tuple(rng.integers(side, size=n_cells) for side in shape)
    values *= ~np.isin(coords[0], draw(st.lists(st.integers(0, 6), max_size=2)))
    X = np.zeros(shape)
    np.add.at(X, coords, values)
    return X, sparse.coo_array((values, coords), shape=shape)


class Problem(NamedTuple):
    table: WordTable
    rows: list  # counted phrases, with repeats, zero counts, ABSENT and unknown words
    probes: list


@st.composite
def problems(draw):
    rng, dtype = draw(RNGS), draw(FLOATS)
    nouns, verbs = (
        [f"{part}{i}" for i in rng.permutation(1 + rng.integers(most))]
        for part, most in (("noun", 8), ("verb", 4))
    )
    vectors = rng.random((len(nouns) + len(verbs), rng.integers(1, 6))) + 0.05
    vectors[draw(st.lists(st.integers(0, len(vectors) - 1), max_size=1))] = 0
    vectors = draw(st.sampled_from([np.array, sparse.csr_array]))(vectors.astype(dtype))
    table = WordTable(nouns, vectors[: len(nouns)], verbs, vectors[len(nouns) :])

    def phrases(n):
        arguments = [*nouns * 4, ABSENT, "unknown"]
        slots = arguments, [*verbs * 4, "unknown"], arguments
        return [
            tuple(slot[rng.integers(len(slot))] for slot in slots) for _ in range(n)
        ]

    weights = draw(st.lists(COUNTS, min_size=1, max_size=4))
    rows = [(*p, rng.choice(weights)) for p in phrases(rng.integers(40))]
    rows += rows[: draw(st.integers(0, 3))]
    rows.append((nouns[0], verbs[0], nouns[-1], 1))
    return Problem(table, rows, [*phrases(12), (ABSENT, verbs[0], ABSENT)])
