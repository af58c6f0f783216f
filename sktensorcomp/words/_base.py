"""Validation of the matrices that the built-in word steps take."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from .._utils import upcast_integers
from ..base import BaseWordStep

FLOATS = [np.float64, np.float32]


class MatrixStep(BaseWordStep):
    """Take dense or sparse numbers, and keep their precision."""

    _positive_only = False

    def _check_matrix(self, X: Any, *, reset: bool) -> Any:
        X = upcast_integers(X)
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=FLOATS)

    def _check_csr(self, X: Any, *, reset: bool) -> sparse.csr_array:
        """Return ``X`` as sorted CSR, with no duplicate and no stored zero."""
        X = sparse.csr_array(self._check_matrix(X, reset=reset))
        if not (X.has_canonical_format and X.data.all()):
            X = X.copy()
            X.sum_duplicates()
            X.eliminate_zeros()
        self._check_signs(X.data)
        return X

    def _check_signs(self, values: np.ndarray) -> None:
        if self._positive_only and values.min(initial=0) < 0:
            raise ValueError(
                f"Negative values in data passed to {type(self).__name__}, which takes "
                "counts or weights such as PMIWeighter's. Put it before steps that "
                "give negative values, and leave it out for word vectors."
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = self._positive_only
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
