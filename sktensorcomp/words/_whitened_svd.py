"""The word vectors of the default model."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar
from sklearn.utils.extmath import randomized_svd, svd_flip

from .._utils import batches, progress, thread_pool
from ._base import MatrixStep

_AUTO_COMPONENTS = 300
NEGLIGIBLE = 1e-5  # of the largest variance; float32 cannot tell less from zero


class WhitenedSVD(MatrixStep):
    """Project rows onto their leading singular vectors, and standardise each axis.

    This is ``TruncatedSVD`` followed by ``StandardScaler``, except that it keeps no
    more axes than the matrix has.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The most axes to keep. "auto" is a tenth of the matrix's shorter side, from 4
        to 300, since whitening the weak axes of a small matrix only magnifies noise.
    random_state : int, RandomState or None, default=None
        Seeds the randomised solver.
    n_jobs : int, default=None
        The number of threads that project the rows; the solver uses one. None is as
        many as BLAS may use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The singular vectors, the strongest first.
    mean_, scale_ : ndarray of shape (n_components,)
        The mean and standard deviation of the training rows on each.
    n_components_ : int
        How many axes were kept.
    table_ : WordTable
        The words' vectors, if fitted on phrases.
    n_features_in_ : int
        The number of columns in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they had any.

    See Also
    --------
    KLNMF : Non-negative factors, which read as topics.

    References
    ----------
    The solver: Nathan Halko, Per-Gunnar Martinsson and Joel A. Tropp, 2011. *Finding
    Structure with Randomness: Probabilistic Algorithms for Constructing Approximate
    Matrix Decompositions.* SIAM Review 53(2).

    Examples
    --------
    Rows are *cat*, *dog*, *bus* and *car*; columns are *fur*, *tail*, *road* and
    *wheel*. The strongest axis parts the animals from the vehicles.

    >>> from sktensorcomp import WhitenedSVD
    >>> counts = [[6, 3, 0, 0], [5, 5, 0, 0], [0, 0, 1, 2], [0, 0, 2, 2]]
    >>> axis = WhitenedSVD(1, random_state=0).fit_transform(counts).ravel()
    >>> (axis * axis[0]).round()  # 1 is the cat's side
    array([ 1.,  1., -1., -1.])
    """

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit_rows(self, X: Any, y: Any = None) -> None:
        self.fit_transform_rows(X)

    def fit_transform_rows(self, X: Any, y: Any = None) -> np.ndarray:  # type: ignore[override]
        X = self._check_matrix(X, reset=True)
        if self.n_components == "auto":
            rank = supported_rank(X.shape, _AUTO_COMPONENTS)
        else:
            rank = check_scalar(self.n_components, "n_components", Integral, min_val=1)
        with progress("SVD", None, self.verbose):
            self.components_ = singular_axes(X, rank, self.random_state).T
        self.n_components_ = len(self.components_)
        projected = self._project(X)
        self.mean_ = projected.mean(axis=0, dtype=np.float64)
        spread = projected.std(axis=0, dtype=np.float64)
        constant = spread <= 1e-4 * np.abs(self.mean_)  # all that varies is rounding
        self.scale_ = np.where(constant, 1.0, spread)
        return self._standardize(projected)

    def transform_rows(self, X: Any) -> np.ndarray:
        return self._standardize(self._project(self._check_matrix(X, reset=False)))

    def _project(self, X: Any) -> np.ndarray:
        axes = self.components_.T.astype(X.dtype, copy=False)
        with thread_pool(self.n_jobs) as run:
            return np.vstack(run(lambda rows: X[rows] @ axes, batches(*X.shape)))

    def _standardize(self, projected: np.ndarray) -> np.ndarray:
        projected -= self.mean_
        projected /= self.scale_
        return projected


def supported_rank(shape: tuple[int, ...], most: int) -> int:
    """Return how many axes of a matrix to whiten, up to ``most``.

    Whitening all the axes of a small matrix would make its rows equidistant.
    """
    return min(most, max(min(shape) // 10, 4))


def singular_axes(X: Any, rank: int, random_state: Any) -> np.ndarray:
    """Return from one to ``rank`` leading right singular vectors, as columns."""
    with thread_pool(1):  # or the rounding would depend on the number of BLAS threads
        _, values, axes = randomized_svd(
            X, min(rank, *X.shape), n_iter=4, transpose=False, random_state=random_state
        )
    rank = int(np.sum(values > NEGLIGIBLE**0.5 * values[0])) or 1
    _, axes = svd_flip(None, axes[:rank], u_based_decision=False)  # as TruncatedSVD
    return np.ascontiguousarray(axes.T)
