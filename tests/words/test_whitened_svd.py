import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import scale

from sktensorcomp import WhitenedSVD
from sktensorcomp._utils import _arrays

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(80, 60)) * 0.7 ** np.arange(60) @ RNG.normal(size=(60, 60))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array, sparse.csc_matrix])
def test_it_is_the_standardised_exact_svd(layout):
    expected = scale(np.linalg.svd(X)[0][:, :5])
    found = WhitenedSVD(5, random_state=0).fit_transform(layout(X))
    assert_allclose(found * np.sign(found[0] * expected[0]), expected, atol=1e-8)


def test_threads_do_not_matter(monkeypatch):
    monkeypatch.setattr(_arrays, "_VALUES_PER_BATCH", 500)
    one, two = (WhitenedSVD(random_state=0, n_jobs=n).fit_transform(X) for n in (1, 2))
    assert one.shape == (80, 6)
    assert_array_equal(one, two)


@pytest.mark.parametrize(
    ("matrix", "rank"), [(X[:, :2] @ X[:2], 2), (X[:1], 1), (np.zeros((3, 3)), 1)]
)
def test_it_keeps_no_more_axes_than_there_are(matrix, rank):
    found = WhitenedSVD(300, random_state=0).fit_transform(matrix)
    assert found.shape[1] == rank
    assert np.isfinite(found).all()
