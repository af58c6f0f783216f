"""Non-negative matrix factorisation under the Kullback-Leibler divergence."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from ..._utils import (
    check_fits_in_memory,
    check_number,
    check_option,
    progress,
    thread_pool,
)
from .._matrix_step import FLOATS, MatrixStep
from ._blocks import as_csr, without_denormals
from ._plans import PLANS, sampled_start, suits_stages
from ._projection import project
from ._solver import Factorization, factorize
from ._start import auto_start, custom_start, random_start, svd_start

_STARTS = {"auto": auto_start, "random": random_start, "nndsvd": svd_start}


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
        return without_denormals(H, self._profiles.dtype)

    @components_.setter
    def components_(self, H: np.ndarray) -> None:
        masses = H.sum(axis=1, dtype=np.float64)
        self._masses = np.where(masses > 0, masses, 1.0)
        self._profiles = without_denormals(H / self._masses[:, None], H.dtype)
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
        X = self._check_counts(X, self.n_components, reset=True)
        result = self._factorize(X, W, H)
        self.components_ = result.H
        self.loss_curve_, self.n_iter_ = result.losses, len(result.losses)
        if self.init == "custom":
            factors, loss = result.W, result.losses[-1]
        else:
            factors, loss = self._project(X)
            sums = factors.sum(axis=0)
            self._masses = np.where(sums > 0, sums, self._masses)
            # Columns that sum to one have entries whose products vanish in float32.
            shares = factors / self._masses
            self._masses *= np.sqrt(np.vecdot(shares, shares).mean()) or 1.0
            factors /= self._masses
        self.reconstruction_err_ = float(np.sqrt(2 * loss))
        return without_denormals(factors, X.dtype)

    def transform_rows(self, X: Any) -> np.ndarray:
        X = self._check_counts(X, self.n_components_, reset=False)
        factors, _ = self._project(X)
        factors /= self._masses
        return without_denormals(factors, X.dtype)

    def _check_counts(self, X: Any, n_components: int, reset: bool) -> sparse.csr_array:
        X = as_csr(self._check_matrix(X, reset=reset))
        if X.data.min(initial=0) < 0:
            raise ValueError(
                "Negative values in data passed to KLNMF. It takes counts or other "
                "non-negative weights, such as PMIWeighter's default, positive PMI."
            )
        # Beside each factor the solver holds two later versions and its momentum.
        shape = (4, sum(X.shape), n_components)
        check_fits_in_memory(shape, X.dtype, "KLNMF's factors", "Lower n_components.")
        return X

    def _factorize(
        self, X: sparse.csr_array, W: ArrayLike | None, H: ArrayLike | None
    ) -> Factorization:
        check_option(self.init, "init", [*_STARTS, "custom"])
        check_option(self.solver, "solver", ("accelerated", "mu"))
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        is_default = (self.init, self.solver, self.tol) == ("auto", "accelerated", None)
        is_staged = is_default and suits_stages(X, self.n_components)
        plan = PLANS[plan_name := "staged" if is_staged else self.solver]
        tol = plan.tol if self.tol is None else self.tol
        check_number(tol, "tol", at_least=0)
        if self.init != "custom" and (W is not None or H is not None):
            raise ValueError("W and H are a start only with init='custom'.")
        with (
            thread_pool(self.n_jobs) as run,
            progress("Factorising", self.max_iter, self.verbose) as advance,
        ):
            if self.init == "custom":
                start = custom_start(X, self.n_components, W, H)
            else:
                rng = check_random_state(self.random_state)
                start = _STARTS[self.init](X, self.n_components, rng)
            if is_staged:
                start = sampled_start(X, *start, run)
            result = factorize(
                X,
                *start,
                floors=plan.floors,
                max_iter=self.max_iter,
                tol=tol,
                run=run,
                advance=advance,
            )
        self._plan_name = plan_name
        if tol > 0 and not result.converged:
            warnings.warn(
                f"KLNMF was still improving after max_iter={self.max_iter} iterations. "
                "Raise max_iter or tol.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return result

    def _project(self, X: sparse.csr_array) -> tuple[np.ndarray, float]:
        precision = PLANS[self._plan_name].precision
        with (
            thread_pool(self.n_jobs) as run,
            progress("Solving rows", X.shape[0], self.verbose) as advance,
        ):
            factors, loss, n_left = project(X, self._profiles, precision, run, advance)
        if n_left:
            warnings.warn(
                f"KLNMF's factors for {n_left:,} rows did not converge. Lower "
                "n_components, since some components are nearly alike.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return factors, loss
