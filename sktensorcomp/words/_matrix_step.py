"""What the built-in word steps ask of a matrix."""

from typing import Any

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from .._utils import upcast_integers
from ..base import BaseWordStep

FLOATS = [np.float64, np.float32]


class MatrixStep(BaseWordStep):
    """Takes dense or sparse numbers, and keeps their precision."""

    _positive_only = False

    def _check_matrix(self, X: Any, *, reset: bool) -> Any:
        X = upcast_integers(X)
        return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=FLOATS)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = self._positive_only
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
