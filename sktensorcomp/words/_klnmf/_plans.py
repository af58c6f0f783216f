"""The solvers' settings, and the fit in two stages that a large matrix gets."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._utils import Run
from ._projection import Precision
from ._solver import Floors, factorize
from ._start import is_very_sparse

_SAMPLE_STEP, _SAMPLE_ITERATIONS = 3, 20
_ROWS_PER_COMPONENT = 20  # a sample with fewer is merely learned by heart
_LARGE_WORK = 250_000_000  # nonzeros times components; less takes about a second


class Plan(NamedTuple):
    """A solver's settings, for ``fit`` and for ``transform``."""

    floors: Floors | None
    tol: float
    precision: Precision


_FINE = Precision(tol=1e-4, max_multiplier=1.01, max_boost=1.5)
PLANS = {
    "accelerated": Plan(Floors(0.4, 1e-9), 1e-2, _FINE),
    "staged": Plan(Floors(0.05, 1e-4), 5e-2, Precision(5e-3, 1.05, 2.0)),
    "mu": Plan(None, 1e-3, _FINE),
}


def suits_stages(X: sparse.csr_array, n_components: int) -> bool:
    """Whether there is much work, and a sample of the rows can stand for them all."""
    if X.nnz * n_components < _LARGE_WORK or is_very_sparse(X):
        return False
    # In raw counts, a few rows hold most of the mass.
    shares = (sums := X.sum(axis=1, dtype=np.float64)) / sums.sum()
    return bool(1 / (shares @ shares) >= _ROWS_PER_COMPONENT * n_components)


def sampled_start(
    X: sparse.csr_array, W: np.ndarray, H: np.ndarray, run: Run
) -> tuple[np.ndarray, np.ndarray]:
    """The same W, and an H that has been fitted to some of the rows.

    They are picked by their sums, so that their order in X matters only for ties.
    """
    by_sum = np.argsort(-X.sum(axis=1, dtype=np.float64), kind="stable")
    rows = np.sort(by_sum[::_SAMPLE_STEP])
    fitted = factorize(
        X[rows],
        W[rows],
        H,
        floors=PLANS["accelerated"].floors,
        max_iter=_SAMPLE_ITERATIONS,
        tol=0,
        run=run,
        advance=lambda _: None,
    )
    # A column that the sample lacks has become zero, and no multiplier could move it.
    return W, np.where(fitted.H.any(axis=0), fitted.H, H)
