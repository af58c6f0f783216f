"""Projecting a verb x subject x object tensor onto given factors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import assert_all_finite, check_array
from tensorly.tenalg import mode_dot

from .._utils import group_rows, kernel, progress, thread_pool
from ..base import check_matrices_fit
from ._matrices import on_numpy


def tucker_core(
    X: Any,
    subject_factors: ArrayLike,
    object_factors: ArrayLike | None = None,
    verb_factors: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> np.ndarray:
    """Multiply a tensor by the transposed factors along each mode.

    This is eq. 7 of Van de Cruys et al. 2013. With orthonormal factors it is the core
    of a Tucker decomposition. The n-mode products are TensorLy's. A sparse tensor is
    first contracted to small dense matrices, each over one verb's own nouns only.

    Parameters
    ----------
    X : {array-like, sparse array} of shape (n_verbs, n_subjects, n_objects)
        Dense, a SciPy ``coo_array`` or a pydata ``sparse.COO``.
    subject_factors : array-like of shape (n_subjects, K)
        The core is float32 if all the factors are, and float64 otherwise.
    object_factors : array-like of shape (n_objects, L), default=None
        By default the subject factors.
    verb_factors : array-like of shape (n_verbs, J), default=None
        By default each verb keeps its own slice.
    n_jobs : int, default=None
        The number of threads. None is as many as BLAS may use.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    ndarray of shape (n_verbs or J, K, L)

    See Also
    --------
    TuckerCoreBuilder : The same product as a verb step.

    References
    ----------
    - Tim Van de Cruys, Thierry Poibeau and Anna Korhonen, 2013. *A Tensor-based
      Factorization Model of Semantic Compositionality.* NAACL-HLT.
    - Ledyard R. Tucker, 1966. *Some Mathematical Notes on Three-mode Factor Analysis.*
      Psychometrika 31(3).
    - Jean Kossaifi, Yannis Panagakis, Anima Anandkumar and Maja Pantic, 2019.
      *TensorLy: Tensor Learning in Python.* JMLR 20(26).

    Examples
    --------
    The nouns are *cat*, *rat* and *corn*, with one factor for animals and one for food.
    The only verb is *eat*: a cat ate a rat once, and a rat ate corn four times.

    >>> from sktensorcomp import tucker_core
    >>> eat = [[0, 1, 0], [0, 0, 4], [0, 0, 0]]
    >>> tucker_core([eat], [[1, 0], [1, 0], [0, 1]])
    array([[[1., 4.],
            [0., 0.]]])
    """
    tensor = _check_tensor(X)
    if object_factors is None:
        object_factors = subject_factors
    subjects = _check_factors(subject_factors, "subject_factors", tensor.shape, 1)
    objects = _check_factors(object_factors, "object_factors", tensor.shape, 2)
    dtype = np.result_type(subjects, objects)
    shape = (tensor.shape[0], subjects.shape[1], objects.shape[1])
    check_matrices_fit(shape, dtype)
    if verb_factors is not None:
        verbs = _check_factors(verb_factors, "verb_factors", tensor.shape, 0)
        check_matrices_fit((shape[0] + verbs.shape[1], *shape[1:]), dtype)

    S, O = subjects.astype(dtype, copy=False), objects.astype(dtype, copy=False)
    core, is_sparse = np.zeros(shape, dtype), sparse.issparse(tensor)
    slices = group_rows(tensor.coords[0]) if is_sparse else list(enumerate(tensor))

    def project(verb: int, cells: Any) -> None:
        if is_sparse:
            nouns = (np.ascontiguousarray(axis[cells]) for axis in tensor.coords[1:])
            weights = tensor.data[cells].astype(dtype)
            left, right = contract_sparsely(*nouns, weights, S, O)
        else:
            left, right = S, cells.astype(dtype, copy=False) @ O
        core[verb] = on_numpy(mode_dot, right, left.T, mode=0)
        advance(1)

    with (
        progress("Verb matrices", len(slices), verbose) as advance,
        thread_pool(n_jobs) as run,
    ):
        run(lambda each: project(*each), slices)
    if verb_factors is None:
        return core
    return on_numpy(mode_dot, core, verbs, mode=0, transpose=True)


def _check_tensor(X: Any) -> Any:
    """Return a dense array or a ``coo_array``."""
    is_sparse = hasattr(X, "coords") or sparse.issparse(X)
    if not is_sparse and getattr(X, "dtype", None) != np.float32:
        X = np.asarray(X, np.float64)
    if X.ndim != 3:
        raise ValueError(
            f"X must have the three axes verb, subject and object; got shape {X.shape}."
        )
    if is_sparse:
        X = sparse.coo_array((X.data, tuple(X.coords)), shape=X.shape)
    assert_all_finite(X.data if is_sparse else X, input_name="X")
    return X if is_sparse else np.asarray(X)


def _check_factors(
    factors: ArrayLike, name: str, shape: tuple[int, ...], axis: int
) -> np.ndarray:
    matrix = check_array(
        factors, dtype=[np.float64, np.float32], order="C", input_name=name
    )
    if len(matrix) != shape[axis]:
        raise ValueError(
            f"{name} has shape {matrix.shape}, but X has shape {shape}. It needs "
            f"{shape[axis]} rows, one for each index of axis {axis}."
        )
    return matrix


@kernel
def contract_sparsely(
    subjects: np.ndarray,
    objects: np.ndarray,
    weights: np.ndarray,
    S: np.ndarray,
    O: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Write ``sum(weight * outer(S[s], O[o]))`` as ``left.T @ right``, with few rows.

    Pairs with one subject share a row, and so do pairs with one object. A pair that can
    join no row starts one for its commoner noun.
    """

    def add(total: np.ndarray, weight: float, row: np.ndarray) -> None:
        for k in range(len(row)):
            total[k] += weight * row[k]

    n_as_subject, n_as_object = np.zeros(len(S), np.int32), np.zeros(len(O), np.int32)
    for i in range(len(weights)):
        n_as_subject[subjects[i]] += 1
        n_as_object[objects[i]] += 1

    subject_row = np.full(len(S), -1, np.int32)
    object_row = np.full(len(O), -1, np.int32)
    starters = [0][:0]  # an empty list whose type numba can infer
    for i in range(len(weights)):
        s, o = subjects[i], objects[i]
        if subject_row[s] < 0 and object_row[o] < 0:
            if n_as_subject[s] >= n_as_object[o]:
                subject_row[s] = len(starters)
            else:
                object_row[o] = len(starters)
            starters.append(i)

    left = np.zeros((len(starters), S.shape[1]), S.dtype)
    right = np.zeros((len(starters), O.shape[1]), O.dtype)
    for row, i in enumerate(starters):
        if subject_row[subjects[i]] == row:
            add(left[row], S.dtype.type(1), S[subjects[i]])
        else:
            add(right[row], O.dtype.type(1), O[objects[i]])
    for i in range(len(weights)):
        s, o = subjects[i], objects[i]
        if subject_row[s] >= 0:
            add(right[subject_row[s]], weights[i], O[o])
        else:
            add(left[object_row[o]], weights[i], S[s])
    return left, right
