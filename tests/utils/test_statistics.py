import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from sktensorcomp._utils import spearman

ROWS = st.tuples(st.integers(-3, 3), st.integers(1, 7), st.integers(0, 4))


@settings(max_examples=60)
@given(st.lists(ROWS))
def test_weighted_rho_is_scipys_on_repeated_rows(rows):
    rows = np.array([*rows, (-1, 5, 1), (2, 3, 2)])  # so that neither side is constant
    scores, ratings, weights = rows.T
    expected = spearmanr(scores.repeat(weights), ratings.repeat(weights)).statistic
    assert spearman(scores, ratings, weights) == pytest.approx(expected)


@pytest.mark.parametrize("weights", [None, np.ones(4)])
@pytest.mark.filterwarnings("error")
def test_rho_by_hand_and_of_a_constant(weights):
    scores, ratings = np.array([[0.1, 0.2, 5, 9], [1, 3, 2, 7]])
    assert spearman(scores, ratings, weights) == pytest.approx(1 - 6 * 2 / (4 * 15))
    assert np.isnan(spearman(scores, np.ones(4), weights))
    assert np.isnan(spearman(np.ones(4), ratings, weights))
