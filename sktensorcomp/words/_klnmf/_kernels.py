"""The two hot loops of KL-NMF.

Both update the rows of one factor, ``W``, given the other, ``basis``, which has a row
for each column of X. With X transposed they update H. No row's result depends on the
other rows, to the last bit.
"""

import numpy as np

from ..._utils import kernel


@kernel
def add_numerators(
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
        """Its position and column, unsigned to spare the checks for negative ones."""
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
def multiply_rows(
    rows: np.ndarray,
    W: np.ndarray,
    numerators: np.ndarray,
    totals: np.ndarray,
    steps: np.ndarray,
    out: np.ndarray,
    momentum: float,
    max_boost: float,
    floor: float,
    negligible: float,
) -> None:
    """Write a multiplicative update of some rows of ``W`` to ``out``.

    Lee and Seung's multiplier is ``numerators / totals``. An entry that moves the way
    it did last time takes that multiplier once more, along with ``momentum`` of its
    last step, which ``steps`` records; ``max_boost`` bounds this extra. No component's
    share of a row falls below ``floor``, so it can grow back, and a ``negligible`` one
    becomes zero before it can be denormal. With ``max_boost=1`` and ``floor=0`` this is
    the plain update.
    """
    zero, one = W.dtype.type(0), W.dtype.type(1)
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
