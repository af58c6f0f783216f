"""The tTest weighting of the 2014 paper's noun vectors."""

from typing import Any

import numpy as np
from scipy import sparse

from ._cellwise import CellwiseStep, column_totals, row_total_of_cells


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
        self.context_counts_ = column_totals(self._check_matrix(X, reset=True))

    def _rewrite(self, rows: sparse.csr_array) -> np.ndarray:
        total = self.context_counts_.sum() or 1.0
        chance = (
            row_total_of_cells(rows) * self.context_counts_[rows.indices] / total**2
        )
        excess = rows.data / total - chance
        return np.divide(
            excess, np.sqrt(chance), out=np.zeros_like(excess), where=chance > 0
        )
