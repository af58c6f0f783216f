"""The hot loops of the exact logistic solver, on the lower half of a Gram matrix.

That half is packed row after row, so row i starts at ``i * (i + 1) // 2``.
"""

import numpy as np

from ..._utils import kernel


@kernel
def gather_products(
    packed: np.ndarray,
    start: int,
    stop: int,
    first: np.ndarray,
    first_ids: np.ndarray,
    second: np.ndarray,
    second_ids: np.ndarray,
) -> None:
    """Fill some rows with products of an entry of ``first`` and one of ``second``.

    The ids give each example's row and column in both, except that the rows of
    ``first`` begin at ``first_ids[start]``.
    """
    for i in range(start, stop):
        first_row = first[first_ids[i] - first_ids[start]]
        second_row, row = second[second_ids[i]], packed[i * (i + 1) // 2 :]
        for j in range(i + 1):
            row[j] = first_row[first_ids[j]] * second_row[second_ids[j]]


@kernel
def symmetric_product(packed: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Multiply a vector by the symmetric matrix whose lower half is given."""
    out = np.zeros_like(vector)

    def finish_row(i: int, start: int, total: float) -> None:
        row = packed[i * (i + 1) // 2 :]
        for j in range(start, i):
            total += row[j] * vector[j]
            out[j] += row[j] * vector[i]
        out[i] += total + row[i] * vector[i]

    zero, n_odd_rows = vector.dtype.type(0), len(vector) % 4
    for i in range(n_odd_rows):
        finish_row(i, 0, zero)
    for i in range(n_odd_rows, len(vector), 4):  # four rows share a pass over `out`
        a = packed[i * (i + 1) // 2 :]
        b, c, d = a[i + 1 :], a[2 * i + 3 :], a[3 * i + 6 :]
        va, vb, vc, vd = vector[i], vector[i + 1], vector[i + 2], vector[i + 3]
        ta = tb = tc = td = zero
        for j in range(i):
            x = vector[j]
            ta, tb, tc, td = ta + a[j] * x, tb + b[j] * x, tc + c[j] * x, td + d[j] * x
            out[j] += a[j] * va + b[j] * vb + c[j] * vc + d[j] * vd
        for offset, total in enumerate((ta, tb, tc, td)):
            finish_row(i + offset, i, total)
    return out
