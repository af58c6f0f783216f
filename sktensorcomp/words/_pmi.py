"""Pointwise mutual information for matrices and three-way tensors."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import assert_all_finite

from .._utils import check_number, check_option, upcast_integers
from ._cellwise import (
    CellwiseStep,
    check_counts,
    column_totals,
    row_total_of_cells,
)

_ROUNDING = 1e-12  # a smaller PMI is independence, blurred by floating point


class PMIWeighter(CellwiseStep):
    """Weight counts by pointwise mutual information, positive by default.

    A cell becomes ``log p(c | w) / p(c)``. The context probabilities come from
    ``fit``, so a row's output does not depend on its batch. Zero counts, and
    contexts that ``fit`` never saw, give zero.

    A three-way array, dense or ``coo_array``, is weighted by
    ``log p(x, y, z) / (p(x) p(y) p(z))``, eq. 10 of Van de Cruys et al. 2013.

    Parameters
    ----------
    variant : {"plain", "normalized", "local"}, default="plain"
        "normalized" divides by ``-log p(w, c)`` (twice that for three ways), so that
        1 is perfect association. "local" multiplies by the count.
    positive : bool, default=True
        Whether negative values become zero.
    shift : float, default=0.0
        Subtracted from the PMI. ``log(k)`` mimics k negative samples.
    smoothing : float, default=1.0
        The power to which context counts are raised. Below 1, rare contexts weigh
        less.

    Attributes
    ----------
    marginals_ : list of ndarray
        The smoothed probabilities along each axis after the first.
    total_ : float
        The sum of the counts in ``fit``.
    table_ : WordTable
        The weighted words, if fitted on phrases.
    n_features_in_ : int
        The number of columns in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they had any.

    See Also
    --------
    TTestWeighter : The 2014 model's weighting.

    References
    ----------
    - PMI: Kenneth W. Church and Patrick Hanks, 1990. *Word Association Norms, Mutual
      Information, and Lexicography.* Computational Linguistics 16(1).
    - "normalized": Gerlof Bouma, 2009. *Normalized (Pointwise) Mutual Information in
      Collocation Extraction.* GSCL.
    - "local": S. Evert, 2005. *The Statistics of Word Cooccurrences: Word Pairs and
      Collocations.* PhD thesis, University of Stuttgart.
    - ``shift``: Omer Levy and Yoav Goldberg, 2014. *Neural Word Embedding as Implicit
      Matrix Factorization.* NIPS.
    - ``smoothing``: Omer Levy, Yoav Goldberg and Ido Dagan, 2015. *Improving
      Distributional Similarity with Lessons Learned from Word Embeddings.* TACL 3.
    - Three ways: Tim Van de Cruys, 2011. *Two Multivariate Generalizations of Pointwise
      Mutual Information.* Workshop on Distributional Semantics and Compositionality.
    - Its use on triples: Tim Van de Cruys, Thierry Poibeau and Anna Korhonen, 2013. *A
      Tensor-based Factorization Model of Semantic Compositionality.* NAACL-HLT.

    Examples
    --------
    Rows are *cat* and *dog*; columns are *the*, *purr* and *bark*. A context that both
    words have equally says nothing, however frequent it is.

    >>> from sktensorcomp import PMIWeighter
    >>> PMIWeighter().fit_transform([[8, 2, 0], [8, 0, 2]]).round(2)
    array([[0.  , 0.69, 0.  ],
           [0.  , 0.  , 0.69]])
    """

    _positive_only = True

    def __init__(
        self,
        variant: str = "plain",
        *,
        positive: bool = True,
        shift: float = 0.0,
        smoothing: float = 1.0,
    ) -> None:
        self.variant = variant
        self.positive = positive
        self.shift = shift
        self.smoothing = smoothing

    def fit_rows(self, X: Any, y: Any = None) -> None:
        check_option(self.variant, "variant", ("plain", "normalized", "local"))
        check_option(self.positive, "positive", (True, False))
        check_number(self.shift, "shift")
        check_number(self.smoothing, "smoothing", above=0)
        if _is_three_way(X):
            tensor = _check_tensor(X)
            totals = [_axis_totals(tensor, axis) for axis in (1, 2)]
            self.n_features_in_ = tensor.shape[1]
        else:
            totals = [column_totals(self._check_matrix(X, reset=True))]
        self.total_ = float(totals[0].sum())
        smoothed = [counts**self.smoothing for counts in totals]
        self.marginals_ = [counts / (counts.sum() or 1) for counts in smoothed]

    def transform_rows(self, X: Any) -> Any:
        if len(self.marginals_) == 1 and not _is_three_way(X):
            return super().transform_rows(X)
        fitted_shape = tuple(map(len, self.marginals_))
        if np.shape(X)[1:] != fitted_shape:
            raise ValueError(
                f"X has shape {np.shape(X)}, but PMIWeighter was fitted on rows of "
                f"shape {fitted_shape}. Fit it on this array."
            )
        tensor = _check_tensor(X)
        rows, second, third = tensor.coords
        expected = _axis_totals(tensor, 0)[rows]
        expected *= self.marginals_[0][second]
        expected *= self.marginals_[1][third]
        tensor.data[:] = self._pmi(tensor.data, expected)
        tensor.eliminate_zeros()
        return tensor if sparse.issparse(X) else tensor.toarray()

    def _rewrite(self, rows: sparse.csr_array) -> np.ndarray:
        expected = row_total_of_cells(rows) * self.marginals_[0][rows.indices]
        return self._pmi(rows.data, expected)

    def _pmi(self, counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """Weights of nonzero counts, given the counts that independence predicts."""
        seen = expected > 0
        pmi = np.divide(counts, expected, out=np.ones_like(expected), where=seen)
        np.log(pmi, out=pmi)
        pmi -= self.shift
        pmi *= seen & ((pmi if self.positive else np.abs(pmi)) > _ROUNDING)
        if self.variant == "local":
            pmi *= counts
        elif self.variant == "normalized" and self.total_ > 0:
            limit = len(self.marginals_) * np.log(self.total_ / counts.astype(float))
            # A new row may hold more than the fitted total: cap it at 1.
            pmi /= np.maximum(limit, np.maximum(pmi, _ROUNDING))
            np.maximum(pmi, -1, out=pmi)
        return pmi


def _is_three_way(X: Any) -> bool:
    return getattr(X, "ndim", None) == 3


def _check_tensor(X: Any) -> sparse.coo_array:
    """A float copy with no duplicate and no stored zero."""
    tensor = upcast_integers(sparse.coo_array(X, copy=True))
    assert_all_finite(tensor.data, input_name="X")
    check_counts(tensor.data, "PMIWeighter")
    cells = np.ravel_multi_index(tensor.coords, tensor.shape)
    if not (cells[1:] > cells[:-1]).all():  # summing duplicates sorts, which is slow
        tensor.sum_duplicates()
    tensor.eliminate_zeros()
    return tensor


def _axis_totals(tensor: sparse.coo_array, axis: int) -> np.ndarray:
    # SciPy's sum over two axes would allocate their whole product.
    totals = np.bincount(tensor.coords[axis], tensor.data, tensor.shape[axis])
    return totals.astype(np.float64, copy=False)
