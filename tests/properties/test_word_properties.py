"""What holds for every word step, on any matrix of counts."""

import drawn
import numpy as np
import pytest
from drawn import assert_close, dense
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

import sktensorcomp as stc

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NON_NEGATIVE = [
    *map(stc.PMIWeighter, ("plain", "normalized", "local")),
    stc.PMIWeighter(smoothing=0.75, shift=0.5),
    stc.ContextSelector(2),
    stc.KLNMF(3, max_iter=8, tol=0, random_state=0),
]
SIGNED = [stc.PMIWeighter(positive=False), stc.TTestWeighter()]
STEPS = st.sampled_from([*NON_NEGATIVE, *SIGNED, stc.WhitenedSVD(2, random_state=0)])


def scale_of(step, X, weights):
    """Local PMI multiplies the rounding of a logarithm by the count."""
    is_local = getattr(step, "variant", None) == "local"
    return max(np.abs(weights).max(), X.max() * is_local, 1)


@settings(max_examples=100)
@given(STEPS, drawn.counts(2), drawn.BATCH_SIZES)
def test_shapes_signs_and_a_row_alone(step, counts, batch_size):
    X, cells = counts
    before = cells.copy()
    with drawn.small_batches(batch_size):
        rows = dense((fitted := clone(step)).fit_transform(cells))
    assert rows.shape == (len(X), len(fitted.get_feature_names_out()))
    assert rows.dtype == (np.float32 if cells.dtype == np.float32 else np.float64)
    assert np.isfinite(rows).all()
    assert step not in NON_NEGATIVE or rows.min() >= 0
    assert step not in NON_NEGATIVE + SIGNED or not rows[~X.any(axis=1)].any()
    assert np.array_equal(before.astype(float).toarray(), cells.astype(float).toarray())
    alone = [dense(fitted.transform(row[None].astype(rows.dtype))) for row in X]
    assert_close(np.vstack(alone), rows, np.float32, scale_of(step, X, rows))


@settings(max_examples=100)
@given(
    st.sampled_from(NON_NEGATIVE[:-1] + SIGNED),
    drawn.counts(2),
    drawn.MATRIX_FORMATS,
    drawn.RNGS,
)
def test_format_repeated_cells_and_row_order_change_no_weight(step, counts, form, rng):
    X, cells = counts
    expected, order = clone(step).fit_transform(X), rng.permutation(len(X))
    scale = scale_of(step, X, expected)
    assert_close(dense(clone(step).fit_transform(cells)), expected, cells.dtype, scale)
    shuffled = clone(step).fit_transform(form(X[order]))
    assert_close(dense(shuffled), expected[order], np.float64, scale)
