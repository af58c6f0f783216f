"""Projecting a verb x subject x object tensor onto given factors."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import assert_all_finite, check_array
from tensorly.tenalg import mode_dot, multi_mode_dot

from ..._utils import batches, progress, thread_pool
from ...base import check_matrices_fit
from ._backend import on_numpy
from ._kernel import contract_sparsely

_FREE_MULTIPLY_ADDS = 2**22  # about what the calls for one more slab cost

# Ranges of verbs, and a function from one of them to that part of the core.
Slabs = tuple[list[slice], Callable[[slice], np.ndarray]]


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
    first contracted to small dense slabs, each over a few verbs' own nouns only.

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

    factors = [rows.astype(dtype, copy=False) for rows in (subjects, objects)]
    slabs = _sparse_slabs if sparse.issparse(tensor) else _dense_slabs
    ranges, project = slabs(tensor, *factors)
    core = np.zeros(shape, dtype)
    with (
        progress("Verb matrices", len(ranges), verbose) as advance,
        thread_pool(n_jobs) as run,
    ):

        def fill(some_verbs: slice) -> None:
            core[some_verbs] = project(some_verbs)
            advance(1)

        run(fill, ranges)
    if verb_factors is None:
        return core
    return on_numpy(mode_dot, core, verbs, mode=0, transpose=True)


def _dense_slabs(X: np.ndarray, S: np.ndarray, O: np.ndarray) -> Slabs:
    def project(verbs: slice) -> np.ndarray:
        slab = X[verbs].astype(S.dtype, copy=False)
        return on_numpy(multi_mode_dot, slab, [S.T, O.T], modes=[1, 2])

    return batches(len(X), max(S.shape) * max(O.shape)), project


def _sparse_slabs(X: sparse.coo_array, S: np.ndarray, O: np.ndarray) -> Slabs:
    is_sorted = (np.diff(X.coords[0]) >= 0).all()
    order = slice(None) if is_sorted else np.argsort(X.coords[0], kind="stable")
    cells = [np.ascontiguousarray(axis[order]) for axis in X.coords]
    cells.append(X.data[order].astype(S.dtype))
    starts = np.searchsorted(cells[0], np.arange(X.shape[0] + 1)).tolist()

    def project(verbs: slice) -> np.ndarray:
        own = (values[starts[verbs.start] : starts[verbs.stop]] for values in cells)
        left, slab = contract_sparsely(*own, S, O)
        return on_numpy(mode_dot, slab.transpose(1, 0, 2), left.T, mode=1)

    return list(_runs_of_verbs(starts, S.shape[1] * O.shape[1])), project


def _runs_of_verbs(starts: list[int], matrix_size: int) -> Iterator[slice]:
    """Verbs with cells, together for as long as their slab's zeros cost little."""
    first = last = -1
    for verb in np.flatnonzero(np.diff(starts)).tolist():
        work = (verb + 1 - first) * (starts[verb + 1] - starts[first]) * matrix_size
        if first < 0 or work > _FREE_MULTIPLY_ADDS:
            if first >= 0:
                yield slice(first, last + 1)
            first = verb
        last = verb
    if first >= 0:
        yield slice(first, last + 1)


def _check_tensor(X: Any) -> Any:
    """A dense array or a ``coo_array``."""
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
