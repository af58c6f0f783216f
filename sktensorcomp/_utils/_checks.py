"""Checks on parameters and optional dependencies."""

import math
from collections.abc import Collection
from importlib import import_module
from numbers import Real
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.utils import check_scalar


def check_option(value: Any, name: str, options: Collection[Any]) -> None:
    """Refuse a parameter that is not one of ``options``."""
    if not isinstance(value, str | bool | np.bool_ | None) or value not in options:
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


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Return one weight for each row, or ones for None."""
    weights = np.asarray(1 if sample_weight is None else sample_weight, np.float64)
    if weights.shape not in ((), (n_rows,)):
        raise ValueError(
            f"sample_weight has shape {weights.shape}. Give one weight for each of "
            f"the {n_rows:,} rows."
        )
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight must be finite and non-negative.")
    return np.broadcast_to(weights, n_rows)


def check_judgements(y: Any, n_rows: int) -> np.ndarray:
    """Return one finite rating or label for each row."""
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


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs {module}, from the {extra!r} extra. Install it with "
            f'`pip install ".[{extra}]"` in a clone of sktensorcomp.'
        ) from error
