"""Non-negative matrix factorisation under the Kullback-Leibler divergence."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted

from .._utils import check_fits_in_memory, check_number, check_option, thread_pool
from ._base import FLOATS, MatrixStep
from ._klnmf_solver import PLANS, factorize, project

Factors = tuple[np.ndarray, np.ndarray]

_VERY_SPARSE = 0.02  # such data has many poor optima, and its SVD costs little
_LARGE_WORK = 250_000_000  # nonzeros times components; less takes about a second
_ROWS_PER_COMPONENT = 20  # a sample with fewer would be overfitted
_SAMPLE_STEP, _SAMPLE_ITERATIONS = 3, 20


class KLNMF(MatrixStep):
    """Latent factors by non-negative matrix factorisation with the KL divergence.

    Finds non-negative ``W`` and ``H`` that minimise the generalised Kullback-Leibler
    divergence of ``X`` from ``W @ H``. Time and memory follow the nonzeros of ``X``.

    Parameters
    ----------
    n_components : int, default=100
        Number of latent factors. It may exceed the sides of ``X``.
    init : {"auto", "random", "nndsvd", "custom"}, default="auto"
        The start: random components; the non-negative parts of singular vectors, with
        small random values for their zeros; or the ``W`` and ``H`` given to ``fit``.
        ``"auto"`` is ``"nndsvd"`` if under 2% of ``X`` is nonzero, else ``"random"``.
    solver : {"accelerated", "mu"}, default="accelerated"
        ``"mu"`` is Lee and Seung's multiplicative update, as in scikit-learn.
        ``"accelerated"`` adds momentum to it and lets vanished entries grow back, so
        it needs far fewer iterations. Neither raises the loss.
    max_iter : int, default=200
        Most iterations in ``fit``.
    tol : float, default=None
        ``fit`` stops once ten iterations lower the loss by less than this share of
        it, or of its distance from the loss of one component if that is smaller.
        None is 1e-2 for ``"accelerated"`` and 1e-3 for ``"mu"``; 0 never stops early.
        With None, a large ``X`` may be fitted in stages: see the notes.
    random_state : int, RandomState instance or None, default=None
        Seeds the start.
    n_jobs : int, default=None
        Number of threads; None is as many as BLAS may use. It never changes a result.
    verbose : bool, default=False
        Show a progress bar on standard error.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        ``H``, scaled so that the training ``W`` has columns of equal sum (or of zeros,
        for a component that no row uses), and rows whose mean squared length is one.
        With ``init="custom"`` it is not rescaled.
    n_components_ : int
        Number of latent factors.
    n_iter_ : int
        Number of iterations run.
    loss_curve_ : ndarray of shape (n_iter,)
        The KL divergence after each iteration.
    reconstruction_err_ : float
        As in scikit-learn, the square root of twice the KL divergence of the training
        data from its reconstruction.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if ``X`` had string names.
    table_ : WordTable
        The words' factors, after a fit on phrases.

    See Also
    --------
    WhitenedSVD : Signed axes, as in the default model.
    sktensorcomp.inspection.LossCurveDisplay : Plots ``loss_curve_``.

    Notes
    -----
    ``transform`` solves each row on its own until it has converged, whatever
    ``solver``, ``max_iter`` and ``tol`` are. ``fit_transform(X)`` is
    ``fit(X).transform(X)``, except with ``init="custom"``, where it is the last
    iteration's ``W``, as in scikit-learn.

    With the default ``init``, ``solver`` and ``tol``, a large ``X`` is fitted in two
    stages: on a third of the rows, which ``n_iter_`` does not count, and then on all
    of them, with a ``tol`` of 0.05. ``transform`` then stops sooner too. That takes
    about half the time, for a loss up to about 1% higher; any ``tol`` turns it off.
    Large means that nonzeros times components reach a quarter of a billion, that at
    least 2% of ``X`` is nonzero, and that its mass is spread as over 20 equal rows for
    each component.

    References
    ----------
    - "mu": Daniel D. Lee and H. Sebastian Seung, 2000. *Algorithms for Non-negative
      Matrix Factorization.* NIPS.
    - "nndsvd": Christos Boutsidis and Efstratios Gallopoulos, 2008. *SVD Based
      Initialization: A Head Start for Nonnegative Matrix Factorization.* Pattern
      Recognition 41(4).
    - Its use for nouns: Tim Van de Cruys, Thierry Poibeau and Anna Korhonen, 2013. *A
      Tensor-based Factorization Model of Semantic Compositionality.* NAACL-HLT.

    Examples
    --------
    Rows are *cat*, *dog*, *bus* and *car*; columns are *fur*, *tail*, *road* and
    *wheel*. The animals share one factor, and the vehicles the other.

    >>> from sktensorcomp import KLNMF
    >>> counts = [[6, 3, 0, 0], [4, 2, 0, 0], [0, 0, 1, 2], [0, 0, 4, 8]]
    >>> model = KLNMF(2, random_state=0)
    >>> W = model.fit_transform(counts)
    >>> W.round(1)
    array([[1.1, 0. ],
           [0.7, 0. ],
           [0. , 0.4],
           [0. , 1.5]])
    >>> model.inverse_transform(W[:1]).round()
    array([[6., 3., 0., 0.]])
    """

    _positive_only = True

    def __init__(
        self,
        n_components: int = 100,
        *,
        init: str = "auto",
        solver: str = "accelerated",
        max_iter: int = 200,
        tol: float | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.init = init
        self.solver = solver
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    # H is kept as rows that sum to one, and their sums. Rescaling it then cannot change
    # a bit of what `transform` solves, so `fit_transform` need not solve twice.
    @property
    def components_(self) -> np.ndarray:
        """The factor ``H``, of shape (n_components, n_features)."""
        check_is_fitted(self)
        H = self._profiles * self._masses[:, None]
        return _without_denormals(H, self._profiles.dtype)

    @components_.setter
    def components_(self, H: np.ndarray) -> None:
        masses = H.sum(axis=1, dtype=np.float64)
        self._masses = np.where(masses > 0, masses, 1.0)
        self._profiles = _without_denormals(H / self._masses[:, None], H.dtype)
        self.n_components_ = len(H)

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """Reconstruct rows from their factors.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_components)
            Factors, as from ``transform``.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            ``X @ components_``.
        """
        H = self.components_
        W = check_array(X, accept_sparse="csr", dtype=FLOATS)
        if W.shape[1] != len(H):
            raise ValueError(
                f"X has {W.shape[1]} columns, but KLNMF has {len(H)} components. "
                "Pass the output of transform."
            )
        shape, dtype = (W.shape[0], H.shape[1]), np.result_type(W.dtype, H.dtype)
        check_fits_in_memory(shape, dtype, "The reconstruction", "Pass fewer rows.")
        return W @ H

    def fit_rows(self, X: Any, y: Any = None, **start: Any) -> None:
        self.fit_transform_rows(X, **start)

    def fit_transform_rows(  # type: ignore[override]
        self,
        X: Any,
        y: Any = None,
        W: ArrayLike | None = None,
        H: ArrayLike | None = None,
    ) -> np.ndarray:
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        check_option(self.init, "init", ("auto", "random", "nndsvd", "custom"))
        check_option(self.solver, "solver", ("accelerated", "mu"))
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        X = self._check_counts(X, self.n_components, reset=True)
        W, self.components_ = self._factorize(X, *self._start(X, W, H))
        loss = self.loss_curve_[-1]
        if self.init != "custom":
            W, loss = self._project(X)
            sums = W.sum(axis=0)
            self._masses = np.where(sums > 0, sums, self._masses)
            # Columns that sum to one have entries whose products vanish in float32.
            shares = W / self._masses
            self._masses *= np.sqrt(np.vecdot(shares, shares).mean()) or 1.0
            W /= self._masses
        self.reconstruction_err_ = float(np.sqrt(2 * loss))
        return _without_denormals(W, X.dtype)

    def transform_rows(self, X: Any) -> np.ndarray:
        X = self._check_counts(X, self.n_components_, reset=False)
        W, _ = self._project(X)
        W /= self._masses
        return _without_denormals(W, X.dtype)

    def _check_counts(self, X: Any, n_components: int, reset: bool) -> sparse.csr_array:
        X = self._check_csr(X, reset=reset)
        if max(X.nnz, *X.shape) < 2**31:  # one index type, so one compilation
            X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
        # Beside each factor the solver holds two later versions and its momentum.
        shape = (4, sum(X.shape), n_components)
        check_fits_in_memory(shape, X.dtype, "KLNMF's factors", "Lower n_components.")
        return X

    def _start(self, X: sparse.csr_array, W: Any, H: Any) -> Factors:
        if self.init == "custom":
            return (
                _check_factor(W, "W", (X.shape[0], self.n_components), X.dtype),
                _check_factor(H, "H", (self.n_components, X.shape[1]), X.dtype),
            )
        if W is not None or H is not None:
            raise ValueError("W and H are a start only with init='custom'.")
        use_svd = _is_very_sparse(X) if self.init == "auto" else self.init == "nndsvd"
        start = _svd_start if use_svd else _random_start
        return start(X, self.n_components, check_random_state(self.random_state))

    def _factorize(self, X: sparse.csr_array, W: np.ndarray, H: np.ndarray) -> Factors:
        is_default = (self.init, self.solver, self.tol) == ("auto", "accelerated", None)
        is_staged = is_default and _suits_stages(X, self.n_components)
        self._plan_name = "staged" if is_staged else self.solver
        plan = PLANS[self._plan_name]
        tol = plan.tol if self.tol is None else self.tol
        check_number(tol, "tol", at_least=0)
        if is_staged:
            H = _fit_on_sample(X, W, H, self.n_jobs)
        W, H, self.loss_curve_, converged = factorize(
            X, W, H, plan, self.max_iter, tol, self.n_jobs, self.verbose
        )
        self.n_iter_ = len(self.loss_curve_)
        if tol > 0 and not converged:
            warnings.warn(
                f"KLNMF was still improving after max_iter={self.max_iter} iterations. "
                "Raise max_iter or tol.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return W, H

    def _project(self, X: sparse.csr_array) -> tuple[np.ndarray, float]:
        plan = PLANS[self._plan_name]
        W, loss, converged = project(X, self._profiles, plan, self.n_jobs, self.verbose)
        if not converged.all():
            warnings.warn(
                f"KLNMF's factors for {np.sum(~converged):,} rows did not converge. "
                "Lower n_components, since some components are nearly alike.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return W, loss


def _random_start(X: sparse.csr_array, n_components: int, rng: Any) -> Factors:
    """Give each row equal shares of random components, whatever the rows' order."""
    H = rng.standard_exponential((n_components, X.shape[1]))
    H /= H.sum(axis=1, keepdims=True)
    sums = X.sum(axis=1, dtype=np.float64)
    scale = np.sqrt(sums.mean()) or 1.0
    W = np.repeat(sums[:, None] / (n_components * scale), n_components, axis=1)
    return W.astype(X.dtype), (H * scale).astype(X.dtype)


def _svd_start(X: sparse.csr_array, n_components: int, rng: Any) -> Factors:
    """Take the larger one-signed part of each pair of singular vectors (NNDSVD).

    A little of the random start fills the zeros, which no multiplier could move, and
    the components for which X has no singular vector.
    """
    W, H = (0.1 * factor for factor in _random_start(X, n_components, rng))
    peak = X.data.max(initial=0) or 1.0
    rank = min(n_components, *X.shape)
    with thread_pool(1):  # or the rounding would depend on the number of BLAS threads
        U, values, Vt = randomized_svd(X / peak, rank, n_iter=2, random_state=rng)
    for k, (u, value, v) in enumerate(zip(U.T, values, Vt, strict=True)):
        parts = [(np.maximum(sign * u, 0), np.maximum(sign * v, 0)) for sign in (1, -1)]
        u, v = max(parts, key=lambda part: (part[0] @ part[0]) * (part[1] @ part[1]))
        W[:, k] += np.sqrt(value) * np.sqrt(peak) * u
        H[k] += np.sqrt(value) * np.sqrt(peak) * v
    return W, H


def _check_factor(factor: Any, name: str, shape: tuple, dtype: DTypeLike) -> np.ndarray:
    if factor is None:
        raise ValueError(f"init='custom' needs {name}: call fit(X, W=..., H=...).")
    array = check_array(factor, dtype=dtype, ensure_non_negative=True, input_name=name)
    if array.shape != shape:
        raise ValueError(
            f"{name} has shape {array.shape}, but X and n_components call for {shape}."
        )
    if not array.any():
        raise ValueError(f"{name} is all zeros. Start from positive values.")
    return array


def _is_very_sparse(X: sparse.csr_array) -> bool:
    return X.nnz < _VERY_SPARSE * X.shape[0] * X.shape[1]


def _suits_stages(X: sparse.csr_array, n_components: int) -> bool:
    """Tell whether there is much work, and a sample of the rows can stand for all."""
    if X.nnz * n_components < _LARGE_WORK or _is_very_sparse(X):
        return False
    # In raw counts, a few rows hold most of the mass.
    shares = (sums := X.sum(axis=1, dtype=np.float64)) / sums.sum()
    return bool(1 / (shares @ shares) >= _ROWS_PER_COMPONENT * n_components)


def _fit_on_sample(
    X: sparse.csr_array, W: np.ndarray, H: np.ndarray, n_jobs: int | None
) -> np.ndarray:
    """Fit H to some rows. They are picked by their sums, whatever their order."""
    by_sum = np.argsort(-X.sum(axis=1, dtype=np.float64), kind="stable")
    rows, plan = np.sort(by_sum[::_SAMPLE_STEP]), PLANS["accelerated"]
    _, fitted, *_ = factorize(X[rows], W[rows], H, plan, _SAMPLE_ITERATIONS, 0, n_jobs)
    # A column that the sample lacks has become zero, and no multiplier could move it.
    return np.where(fitted.any(axis=0), fitted, H)


def _without_denormals(array: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """Cast a non-negative array, with zero for what is too small for ``dtype``."""
    array = array.astype(dtype, order="C")
    array[array < np.finfo(array.dtype).tiny] = 0
    return array
