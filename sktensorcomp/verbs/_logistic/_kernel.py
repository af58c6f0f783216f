"""The hot loops of the exact logistic solver, on the lower half of a Gram matrix."""

import numpy as np

from ..._utils import kernel


@kernel
def gather_products(
    first: np.ndarray, first_ids: np.ndarray, second: np.ndarray, second_ids: np.ndarray
) -> np.ndarray:
    """``first[first_ids][:, first_ids]`` times the same of ``second``.

    Only the lower triangle is returned, row after row.
    """
    n = len(first_ids)
    packed = np.empty(n * (n + 1) // 2, first.dtype)
    for i in range(n):
        first_row, second_row = first[first_ids[i]], second[second_ids[i]]
        row = packed[i * (i + 1) // 2 :]
        for j in range(i + 1):
            row[j] = first_row[first_ids[j]] * second_row[second_ids[j]]
    return packed


@kernel
def symmetric_product(packed: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Multiply a vector by the symmetric matrix whose lower triangle is given."""
    out = np.zeros_like(vector)
    for i in range(len(vector)):
        row, weight = packed[i * (i + 1) // 2 :], vector[i]
        total = row[i] * weight
        for j in range(i):
            total += row[j] * vector[j]
            out[j] += row[j] * weight
        out[i] += total
    return out
