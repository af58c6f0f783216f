"""Checks on parameters, memory and optional dependencies."""

import math
from collections.abc import Collection
from importlib import import_module
from numbers import Real
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from ._limits import available_memory

_SCALARS = str | bool | np.bool_ | None
_ALWAYS_FITS = 2**24  # bytes; spares small calls the system query


def check_option(value: Any, name: str, options: Collection[Any]) -> None:
    """Refuse a parameter that is not one of ``options``."""
    if not isinstance(value, _SCALARS) or value not in options:
        choices = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {choices}; got {value!r}.")


def check_number(
    value: Any, name: str, *, above: float = -math.inf, at_least: float = -math.inf
) -> None:
    """Refuse a parameter that is not a finite number in range, NaN included."""
    check_scalar(value, name, Real, min_val=at_least)
    if not above < value < math.inf:
        bound = f" and above {above}" * (above > -math.inf)
        raise ValueError(f"{name} must be finite{bound}; got {value!r}.")


def check_fitted(estimator: Any, attribute: str) -> None:
    """``check_is_fitted``, which alone would take a tenth of a call on one phrase."""
    if attribute not in vars(estimator):
        check_is_fitted(estimator, attribute)


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """One weight for each row; ones for None."""
    weights = np.asarray(1 if sample_weight is None else sample_weight, np.float64)
    if weights.shape not in ((), (n_rows,)):
        raise ValueError(
            f"sample_weight has shape {weights.shape}. Give one weight for each of "
            f"the {n_rows:,} rows."
        )
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight must be finite and non-negative.")
    return np.broadcast_to(weights, n_rows)


def check_fits_in_memory(
    shape: tuple[int, ...], dtype: DTypeLike, what: str, way_out: str
) -> None:
    """Refuse an array that cannot fit, before it is allocated."""
    size = math.prod(map(int, shape)) * np.dtype(dtype).itemsize
    if size > _ALWAYS_FITS and size > (available := available_memory()):
        raise MemoryError(
            f"{what} ({' x '.join(f'{side:,}' for side in shape)}) would take "
            f"{size / 1e9:,.1f} GB, but {available / 1e9:,.1f} GB of memory is "
            f"available. {way_out}"
        )


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs {module}, from the {extra!r} extra. Install it with "
            f'`pip install ".[{extra}]"` in a clone of sktensorcomp.'
        ) from error


def check_judgements(y: Any, n_rows: int) -> np.ndarray:
    """One finite rating or label for each row."""
    try:
        target = np.asarray(y, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"y must hold ratings, or labels as 1 and 0 ({error}). Convert them."
        ) from None
    if target.shape != (n_rows,):
        raise ValueError(
            f"Expected a rating or label for each of {n_rows:,} rows, got y of shape "
            f"{target.shape}."
        )
    if not np.isfinite(target).all():
        raise ValueError(
            f"The rating or label in row {np.isfinite(target).argmin()} is missing or "
            "not finite. Correct it or drop the row."
        )
    return target
