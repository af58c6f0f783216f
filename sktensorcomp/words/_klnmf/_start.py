"""Starting factors for KL-NMF."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.extmath import randomized_svd


def is_very_sparse(X: sparse.csr_array) -> bool:
    return X.nnz < 0.02 * X.shape[0] * X.shape[1]


def auto_start(
    X: sparse.csr_array, n_components: int, rng: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Very sparse data has many poor optima, and there the SVD costs little."""
    return (svd_start if is_very_sparse(X) else random_start)(X, n_components, rng)


def random_start(
    X: sparse.csr_array, n_components: int, rng: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Random components, of which every row has equal shares.

    The order of the rows then plays no part.
    """
    H = rng.standard_exponential((n_components, X.shape[1]))
    H /= H.sum(axis=1, keepdims=True)
    sums = X.sum(axis=1, dtype=np.float64)
    scale = np.sqrt(sums.mean()) or 1.0
    W = np.repeat(sums[:, None] / (n_components * scale), n_components, axis=1)
    return W.astype(X.dtype), (H * scale).astype(X.dtype)


def svd_start(
    X: sparse.csr_array, n_components: int, rng: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """The larger one-signed part of each pair of singular vectors (NNDSVD).

    A little of the random start fills the zeros, which no multiplier could move, and
    the components for which X has no singular vector.
    """
    W, H = (0.1 * factor for factor in random_start(X, n_components, rng))
    peak = X.data.max(initial=0) or 1.0
    U, values, Vt = randomized_svd(
        X / peak, min(n_components, *X.shape), n_iter=2, random_state=rng
    )
    for k, (u, value, v) in enumerate(zip(U.T, values, Vt, strict=True)):
        parts = [(np.maximum(sign * u, 0), np.maximum(sign * v, 0)) for sign in (1, -1)]
        u, v = max(parts, key=lambda part: (part[0] @ part[0]) * (part[1] @ part[1]))
        W[:, k] += np.sqrt(value) * np.sqrt(peak) * u
        H[k] += np.sqrt(value) * np.sqrt(peak) * v
    return W, H


def custom_start(
    X: sparse.csr_array, n_components: int, W: ArrayLike | None, H: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray]:
    """Check the user's own factors."""
    n_rows, n_columns = X.shape
    return (
        _check_factor(W, "W", (n_rows, n_components), X.dtype),
        _check_factor(H, "H", (n_components, n_columns), X.dtype),
    )


def _check_factor(
    factor: ArrayLike | None, name: str, shape: tuple[int, int], dtype: np.dtype
) -> np.ndarray:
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
