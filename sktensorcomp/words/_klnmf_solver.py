"""Multiplicative updates for KL-NMF, plain or accelerated, and their kernels.

An update changes the rows of one factor, ``W``, given the other, ``basis``, which has a
row for each column of X. With X transposed it changes H. No row's result depends on the
other rows, to the last bit.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from scipy.special import xlogy

from .._utils import Run, kernel, progress, thread_pool

_BLOCK_ROWS = 256  # one task; if it followed n_jobs, so would the rounding
_BLAS_DENSITY = 0.5  # from here on, multiplying the zeros too is faster
_CACHE_BYTES, _LINE_BYTES = 2**18, 64  # half of a small L2 cache, and one of its lines
_WINDOW = 10  # iterations over which progress is judged
_MOMENTUM, _MAX_BOOST, _FLOOR_DECAY = 0.8, 3.0, 0.82
_ROW_MOMENTUM, _ROW_FLOOR, _ROW_MAX_ITER = 0.7, 1e-10, 10_000  # in `project`


class Plan(NamedTuple):
    """A solver's settings: three for ``factorize``, and three for ``project``."""

    tol: float
    first_floor: float  # a component's least share, over an equal one; 0 is plain "mu"
    last_floor: float
    row_tol: float = 1e-4  # on the share of a row that one more update would move
    max_multiplier: float = 1.01  # at a row's optimum, none is above 1
    row_boost: float = 1.5  # a larger one starts faster, and ends slower


PLANS = {
    "mu": Plan(1e-3, 0, 0),
    "accelerated": Plan(1e-2, 0.4, 1e-9),
    "staged": Plan(5e-2, 0.05, 1e-4, row_tol=5e-3, max_multiplier=1.05, row_boost=2.0),
}


def factorize(
    X: sparse.csr_array,
    W: np.ndarray,
    H: np.ndarray,
    plan: Plan,
    max_iter: int,
    tol: float,
    n_jobs: int | None,
    verbose: bool = False,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """Lower the KL divergence of X from ``W @ H``, starting at the given factors.

    Return W, H, each iteration's loss, and whether it had stopped falling.
    """
    K, is_accelerated = len(H), plan.first_floor > 0
    # Work on entries of at most 1, far from overflow; a power of two rounds nothing.
    unit = 2.0 ** -(-int(np.frexp(X.data.max(initial=0))[1]) // 2)
    total = X.data.sum(dtype=np.float64) / unit / unit
    baseline, rounding = _rank_one_loss(X) / unit / unit, np.finfo(X.dtype).eps * total
    W, Ht = _padded(W / unit, X.dtype), _padded(H.T / unit, X.dtype)
    rows, columns = _Updater(X, unit, W), _Updater(X.T.tocsr(), unit, Ht)
    boost, floor = _MAX_BOOST if is_accelerated else 1.0, plan.first_floor / K

    with thread_pool(n_jobs) as run, progress("Factorising", max_iter, verbose) as tick:
        next_W, loss = rows.update(W, Ht, boost, floor, run)
        losses, stalled = [loss - total], False
        for _ in range(max_iter):
            next_Ht, _ = columns.update(Ht, next_W, boost, floor, run, with_loss=False)
            # The pass that updates W again also yields the loss of this iteration.
            later_W, loss = rows.update(next_W, next_Ht, boost, floor, run)
            if is_accelerated and loss - total > losses[-1] + rounding:
                # The loss rose: undo the step, and move closer to the plain update.
                boost, floor = boost**0.5, floor / 10
                rows.steps[:] = columns.steps[:] = 1
                next_W, loss = rows.update(W, Ht, boost, floor, run)
            else:
                W, Ht, next_W = next_W, next_Ht, later_W
            losses.append(loss - total)
            tick(1)
            if tol > 0 and len(losses) > _WINDOW:
                # A random start has a plateau near the baseline; do not stop there.
                scale = min(losses[-1], abs(baseline - losses[-1]))
                scale = max(scale, 1e-3 * total)  # an exact fit never stops halving it
                stalled = losses[-1 - _WINDOW] - losses[-1] <= tol * scale
            if floor > plan.last_floor / K:  # it biases the result, so lower it first
                floor *= 0.1 if stalled else _FLOOR_DECAY
            elif stalled:
                break
    curve = np.maximum(losses[1:], 0) * unit * unit
    return W[:, :K] * unit, Ht[:, :K].T * unit, curve, stalled


class _Updater:
    """Update W given the rows of X, or H transposed given its columns."""

    def __init__(self, X: sparse.csr_array, unit: float, like: np.ndarray) -> None:
        self.steps = np.ones_like(like)
        self.blocks = []
        for start in range(0, X.shape[0], _BLOCK_ROWS):
            block = X[rows := slice(start, start + _BLOCK_ROWS)]
            block.data = block.data / unit / unit
            is_dense = block.nnz > _BLAS_DENSITY * block.shape[0] * block.shape[1]
            self.blocks.append((rows, block.toarray() if is_dense else block))

    def update(
        self,
        W: np.ndarray,
        basis: np.ndarray,
        boost: float,
        floor: float,
        run: Run,
        with_loss: bool = True,
    ) -> tuple[np.ndarray, float]:
        """Return the next ``W``, and the present one's loss plus the sum of X."""
        exact_totals = basis.sum(axis=0, dtype=np.float64)
        totals, out = exact_totals.astype(W.dtype), _padded_zeros(W.shape, W.dtype)
        rates = np.array([_MOMENTUM, boost, floor], W.dtype)

        def update_block(block: tuple[slice, Any]) -> float:
            rows, X = block
            every, old, steps = np.arange(X.shape[0]), W[rows], self.steps[rows]
            ratios, numerators = _quotients(X, every, old, basis)
            _multiply_rows(every, old, numerators, totals, steps, out[rows], *rates)
            if not with_loss:
                return 0.0
            fitted_sum = old.sum(axis=0, dtype=np.float64) @ exact_totals
            return _log_ratio_sum(X, ratios) + float(fitted_sum)

        return out, sum(run(update_block, self.blocks))


def project(
    X: sparse.csr_array, H: np.ndarray, plan: Plan, n_jobs: int | None, verbose: bool
) -> tuple[np.ndarray, float, np.ndarray]:
    """Find the best W for a fixed H, whose rows each sum to one or to zero.

    Return W in float64, the loss, and whether each row converged.
    """
    n_rows, K, basis = X.shape[0], len(H), _padded(H.T, X.dtype)
    basis[basis < np.sqrt(np.finfo(X.dtype).tiny)] = 0
    W, converged = np.empty((n_rows, K)), np.empty(n_rows, bool)
    totals = basis.any(axis=0).astype(X.dtype)

    def project_block(start: int) -> float:
        block = X[rows := slice(start, start + _BLOCK_ROWS)]
        sums = block.astype(np.float64).sum(axis=1)
        weights = np.repeat(sums, np.diff(block.indptr))
        block.data = (block.data / weights).astype(X.dtype)
        shares = _padded(np.tile(totals / K, (len(sums), 1)), X.dtype)
        converged[rows] = _solve_shares(block, shares, basis, totals, plan)
        W[rows] = shares[:, :K] * sums[:, None]
        ratios, _ = _quotients(block, np.arange(len(sums)), shares, basis)
        block.data = block.data * weights
        tick(len(sums))
        return _log_ratio_sum(block, ratios.astype(float)) + W[rows].sum() - sums.sum()

    with thread_pool(n_jobs) as run, progress("Solving rows", n_rows, verbose) as tick:
        loss = sum(run(project_block, range(0, n_rows, _BLOCK_ROWS)))
    return W, max(loss, 0.0), converged


def _solve_shares(
    X: Any, shares: np.ndarray, basis: np.ndarray, totals: np.ndarray, plan: Plan
) -> np.ndarray:
    """Solve rows that sum to one, in place. Return whether each converged."""
    updated, steps = np.empty_like(shares), np.ones_like(shares)
    rows, earlier = np.arange(len(shares)), np.ones_like(shares)
    rates = np.array([_ROW_MOMENTUM, plan.row_boost, _ROW_FLOOR], shares.dtype)
    for _ in range(_ROW_MAX_ITER):
        _, multipliers = _quotients(X, rows, shares, basis)
        _multiply_rows(rows, shares, multipliers, totals, steps, updated, *rates)
        old, new, multipliers = shares[rows], updated[rows], multipliers[rows]
        done = (old * np.abs(multipliers - 1)).sum(axis=1) <= plan.row_tol
        done &= multipliers.max(axis=1) <= plan.max_multiplier
        # End on a plain update, which cannot overshoot. A small share that shrinks
        # twice is vanishing, since one that some column needs settles at once.
        shrinkage = 1 - np.maximum(multipliers[done], earlier[done])
        vanishing = (shrinkage > 0.01) & (old[done] < 0.01 * shrinkage)
        new[done] = np.where(vanishing, 0, old[done] * multipliers[done])
        shares[rows], rows, earlier = new, rows[~done], multipliers[~done]
        if not len(rows):
            break
    return ~np.isin(np.arange(len(shares)), rows)


def _rank_one_loss(X: sparse.csr_array) -> float:
    """Compute the loss of the best single component: the product of the sums."""
    X = X.astype(np.float64)
    entries, rows, columns, total = (
        xlogy(sums, sums).sum() for sums in (X.data, X.sum(1), X.sum(0), X.sum())
    )
    return entries - rows - columns + total


def _quotients(
    X: Any, rows: np.ndarray, W: np.ndarray, basis: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return ``X / (W @ basis.T)`` at the stored cells, and that times ``basis``.

    Only ``rows`` are computed in a sparse block, all rows in a dense one.
    """
    tiny = np.sqrt(np.finfo(W.dtype).tiny)  # X is at most 1, so sums cannot overflow
    if not sparse.issparse(X):
        ratios = W @ basis.T
        ratios += tiny
        np.divide(X, ratios, out=ratios)
        return ratios.ravel(), ratios @ basis
    ratios = np.empty_like(X.data)
    numerators = _padded_zeros(W.shape, W.dtype)
    # Each pass over the rows should find some nonzeros in each, however sparse X is.
    n_passes = max(X.nnz // (8 * len(W)), 1)
    block = max(_CACHE_BYTES // basis[0].nbytes, len(basis) // n_passes, 1)
    _add_numerators(
        X.indptr, X.indices, X.data, rows, W, basis, numerators, ratios, block, tiny
    )
    return ratios, numerators


def _log_ratio_sum(X: Any, ratios: np.ndarray) -> float:
    """Add up ``X * log(ratios)``, overwriting ``ratios``."""
    ratios += np.finfo(ratios.dtype).tiny
    np.log(ratios, out=ratios)
    ratios *= X.data if sparse.issparse(X) else X.ravel()
    return float(ratios.sum())


def _padded_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Allocate zeros, with rows widened to whole cache lines."""
    line = _LINE_BYTES // np.dtype(dtype).itemsize
    n_rows, width = shape[0], -(-shape[1] // line) * line
    buffer = np.zeros(n_rows * width + line, dtype)
    start = -buffer.ctypes.data % _LINE_BYTES // buffer.itemsize
    return buffer[start : start + n_rows * width].reshape(n_rows, width)


def _padded(factor: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    copy = _padded_zeros(factor.shape, dtype)
    copy[:, : factor.shape[1]] = factor
    return copy


@kernel
def _add_numerators(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    rows: np.ndarray,
    W: np.ndarray,
    basis: np.ndarray,
    numerators: np.ndarray,
    ratios: np.ndarray,
    block: int,
    tiny: float,
) -> None:
    """Add ``(X / (W @ basis.T)) @ basis`` to ``numerators``, in some rows of a CSR X.

    The quotients go to ``ratios``, beside ``data``. The rows take turns on ``block``
    columns at a time, so that this part of ``basis`` stays in cache. Four nonzeros go
    together, to share the loads of ``W`` and ``numerators``.
    """

    def cell(p: int) -> tuple[np.uint64, np.uint64]:
        """Return its position and column, unsigned to spare checks of the sign."""
        return np.uint64(p), np.uint64(indices[np.uint64(p)])

    zero = W.dtype.type(0)
    cursors = indptr.copy()
    for block_end in range(block, len(basis) + block, block):
        for i in rows:
            p, last = cursors[i], indptr[i + 1] - 1
            while p <= last and indices[p] < block_end:
                # A row's last group is filled up with repeats of weight zero.
                (p0, j0), (p1, j1) = cell(p), cell(min(p + 1, last))
                (p2, j2), (p3, j3) = cell(min(p + 2, last)), cell(min(p + 3, last))
                fit0 = fit1 = fit2 = fit3 = zero
                for k in range(W.shape[1]):
                    fit0 += W[i, k] * basis[j0, k]
                    fit1 += W[i, k] * basis[j1, k]
                    fit2 += W[i, k] * basis[j2, k]
                    fit3 += W[i, k] * basis[j3, k]
                ratios[p0] = r0 = data[p0] / max(fit0, tiny)
                ratios[p1] = r1 = data[p1] / max(fit1, tiny)
                ratios[p2] = r2 = data[p2] / max(fit2, tiny)
                ratios[p3] = r3 = data[p3] / max(fit3, tiny)
                r1 = r1 if p1 > p0 else zero
                r2 = r2 if p2 > p1 else zero
                r3 = r3 if p3 > p2 else zero
                for k in range(W.shape[1]):
                    numerators[i, k] += (
                        r0 * basis[j0, k]
                        + r1 * basis[j1, k]
                        + r2 * basis[j2, k]
                        + r3 * basis[j3, k]
                    )
                p += 4
            cursors[i] = p


@kernel
def _multiply_rows(
    rows: np.ndarray,
    W: np.ndarray,
    numerators: np.ndarray,
    totals: np.ndarray,
    steps: np.ndarray,
    out: np.ndarray,
    momentum: float,
    max_boost: float,
    floor: float,
) -> None:
    """Write a multiplicative update of some rows of ``W`` to ``out``.

    Lee and Seung's multiplier is ``numerators / totals``. An entry that moves the way
    it did last time takes that multiplier once more, along with ``momentum`` of its
    last step, which ``steps`` records; ``max_boost`` bounds this extra. No component's
    share of a row falls below ``floor``, so it can grow back, and a negligible one
    becomes zero before it can be denormal. With ``max_boost=1`` and ``floor=0`` this is
    the plain update.
    """
    zero, one = W.dtype.type(0), W.dtype.type(1)
    negligible = W.dtype.type(1e4 * np.sqrt(np.finfo(W.dtype).tiny))
    # In place: a loop over two arrays rounds otherwise when they lie close in memory.
    inverses = totals.copy()
    for k in range(len(totals)):
        inverses[k] = one / inverses[k] if inverses[k] > 0 else zero
    for i in rows:
        row_sum = new_sum = zero
        for k in range(len(totals)):
            row_sum += W[i, k] * numerators[i, k]
        for k in range(len(totals)):
            plain, last = numerators[i, k] * inverses[k], steps[i, k] - one
            boost = plain * (one + momentum * last)
            boost = min(max(boost, one / max_boost), max_boost)
            steps[i, k] = plain * boost if (plain - one) * last > 0 else plain
            out[i, k] = max(W[i, k] * steps[i, k], floor * row_sum * inverses[k])
            new_sum += out[i, k] * totals[k]
        # The best scale of a row is known: its reconstruction sums to what it does.
        scale = row_sum / new_sum if new_sum > 0 else zero
        for k in range(len(totals)):
            kept = out[i, k] * totals[k] > negligible * new_sum
            out[i, k] = out[i, k] * scale if kept else zero
