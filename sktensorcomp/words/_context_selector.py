"""Keeping each word's strongest contexts."""

from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_scalar

from ._cellwise import CellwiseStep


class ContextSelector(CellwiseStep):
    """Keep the largest values of each row and set the rest to zero.

    Parameters
    ----------
    n_contexts : int, default=70
        How many values each row keeps. Ties go to the earlier column.

    Attributes
    ----------
    table_ : WordTable
        The thinned words, if fitted on phrases.
    n_features_in_ : int
        The number of columns in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they had any.

    See Also
    --------
    TTestWeighter : The weighting that comes before it in the 2014 model.

    References
    ----------
    Tamara Polajnar and Stephen Clark, 2014. *Improving Distributional Semantic Vectors
    through Context Selection and Normalisation.* EACL.

    Examples
    --------
    >>> from sktensorcomp import ContextSelector
    >>> ContextSelector(2).fit_transform([[5, 1, 3], [0, 2, 1]])
    array([[5., 0., 3.],
           [0., 2., 1.]])
    """

    def __init__(self, n_contexts: int = 70) -> None:
        self.n_contexts = n_contexts

    def fit_rows(self, X: Any, y: Any = None) -> None:
        check_scalar(self.n_contexts, "n_contexts", Integral, min_val=1)
        self._check_matrix(X, reset=True)

    def _rewrite(self, rows: sparse.csr_array) -> np.ndarray:
        kept = np.zeros_like(rows.data)
        for start, stop in pairwise(rows.indptr):
            values = rows.data[start:stop]
            # The zeros that are not stored rank above any negative value.
            n_zeros, n_positive = rows.shape[1] - len(values), (values > 0).sum()
            n_kept = max(min(self.n_contexts, n_positive), self.n_contexts - n_zeros)
            top = _largest(values, min(n_kept, len(values)))
            kept[start + top] = values[top]
        return kept


def _largest(values: np.ndarray, n: int) -> np.ndarray:
    if n == 0:
        return np.empty(0, np.intp)
    threshold = np.partition(values, -n)[-n]
    above, tied = (
        np.flatnonzero(values > threshold),
        np.flatnonzero(values == threshold),
    )
    return np.concatenate([above, tied[: n - len(above)]])
