"""Word steps that reweight the nonzero cells of a matrix."""

from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import assert_all_finite, check_scalar

from .._utils import check_number, check_option, upcast_integers
from ._base import MatrixStep

_CELLS_PER_BLOCK = 2**17  # keeps float64 temporaries in cache
_ROUNDING = 1e-12  # a smaller PMI is independence, blurred by floating point


class CellwiseStep(MatrixStep):
    """Give the nonzero cells new values, a block of rows at a time."""

    def _rewrite(self, rows: sparse.csr_array) -> np.ndarray:
        """Return the new values of some rows, which are in float64."""
        raise NotImplementedError

    def transform_rows(self, X: Any) -> Any:
        result = self._check_csr(X, reset=False).copy()
        starts = result.indptr.searchsorted(np.arange(0, result.nnz, _CELLS_PER_BLOCK))
        for start, stop in pairwise(np.unique([*starts, result.shape[0]])):
            cells = slice(result.indptr[start], result.indptr[stop])
            result.data[cells] = self._rewrite(result[start:stop].astype(np.float64))
        result.eliminate_zeros()
        if not sparse.issparse(X):
            return result.toarray()
        return sparse.csr_matrix(result) if sparse.isspmatrix(X) else result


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
        if getattr(X, "ndim", None) == 3:
            tensor = self._check_tensor(X)
            totals = [_axis_totals(tensor, axis) for axis in (1, 2)]
            self.n_features_in_ = tensor.shape[1]
        else:
            totals = [_column_totals(self._check_csr(X, reset=True))]
        self.total_ = float(totals[0].sum())
        smoothed = [counts**self.smoothing for counts in totals]
        self.marginals_ = [counts / (counts.sum() or 1) for counts in smoothed]

    def transform_rows(self, X: Any) -> Any:
        if len(self.marginals_) == 1 and getattr(X, "ndim", None) != 3:
            return super().transform_rows(X)
        fitted_shape = tuple(map(len, self.marginals_))
        if np.shape(X)[1:] != fitted_shape:
            raise ValueError(
                f"X has shape {np.shape(X)}, but PMIWeighter was fitted on rows of "
                f"shape {fitted_shape}. Fit it on this array."
            )
        tensor = self._check_tensor(X)
        rows, second, third = tensor.coords
        expected = _axis_totals(tensor, 0)[rows]
        expected *= self.marginals_[0][second]
        expected *= self.marginals_[1][third]
        tensor.data[:] = self._pmi(tensor.data, expected)
        tensor.eliminate_zeros()
        return tensor if sparse.issparse(X) else tensor.toarray()

    def _rewrite(self, rows: sparse.csr_array) -> np.ndarray:
        expected = _row_totals(rows) * self.marginals_[0][rows.indices]
        return self._pmi(rows.data, expected)

    def _pmi(self, counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """Weight nonzero counts, given the counts that independence predicts."""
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

    def _check_tensor(self, X: Any) -> sparse.coo_array:
        """Return a float copy with no duplicate and no stored zero."""
        tensor = upcast_integers(sparse.coo_array(X, copy=True))
        assert_all_finite(tensor.data, input_name="X")
        self._check_signs(tensor.data)
        cells = np.ravel_multi_index(tensor.coords, tensor.shape)
        if not (cells[1:] > cells[:-1]).all():  # else spare the slow sort
            tensor.sum_duplicates()
        tensor.eliminate_zeros()
        return tensor


class TTestWeighter(CellwiseStep):
    """Weight counts by ``(p(w, c) - p(w) p(c)) / sqrt(p(w) p(c))``.

    Zero counts stay zero, which keeps a sparse matrix sparse; the formula would make
    them slightly negative. The context counts come from ``fit``, so a row's output
    does not depend on its batch.

    Attributes
    ----------
    context_counts_ : ndarray of shape (n_features,)
        The column sums in ``fit``.
    table_ : WordTable
        The weighted words, if fitted on phrases.
    n_features_in_ : int
        The number of columns in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they had any.

    See Also
    --------
    PMIWeighter : The weighting of the default and the 2013 model.
    ContextSelector : Keeps each word's highest weights.

    References
    ----------
    - James R. Curran, 2004. *From Distributional to Semantic Similarity.* PhD thesis,
      University of Edinburgh.
    - Tamara Polajnar and Stephen Clark, 2014. *Improving Distributional Semantic
      Vectors through Context Selection and Normalisation.* EACL.

    Examples
    --------
    Rows are *cat* and *dog*; columns are *purr* and *bark*.

    >>> from sktensorcomp import TTestWeighter
    >>> TTestWeighter().fit_transform([[3, 1], [1, 3]])
    array([[ 0.25, -0.25],
           [-0.25,  0.25]])
    """

    _positive_only = True

    def fit_rows(self, X: Any, y: Any = None) -> None:
        self.context_counts_ = _column_totals(self._check_csr(X, reset=True))

    def _rewrite(self, rows: sparse.csr_array) -> np.ndarray:
        total = self.context_counts_.sum() or 1.0
        chance = _row_totals(rows) * self.context_counts_[rows.indices] / total**2
        excess = rows.data / total - chance
        return excess / np.sqrt(np.where(chance > 0, chance, np.inf))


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
            top = np.argsort(-values, kind="stable")[:n_kept]
            kept[start + top] = values[top]
        return kept


def _row_totals(X: sparse.csr_array) -> np.ndarray:
    """Return, for each stored cell, the sum of its row."""
    return np.repeat(X.sum(axis=1), np.diff(X.indptr))


def _column_totals(X: sparse.csr_array) -> np.ndarray:
    return X.T @ np.ones(X.shape[0])  # unlike sum, this adds in float64


def _axis_totals(tensor: sparse.coo_array, axis: int) -> np.ndarray:
    # SciPy's sum over two axes would allocate their whole product.
    totals = np.bincount(tensor.coords[axis], tensor.data, tensor.shape[axis])
    return totals.astype(np.float64, copy=False)
