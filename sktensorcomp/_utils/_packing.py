"""Arrays by name, as files hold them: under prefixes, and quantized to int8."""

from collections.abc import Mapping
from typing import Any

import numpy as np

_LARGEST_CODE = 127
_STEP_BITS = np.uint32(0xFFFFFF00)  # leaves a product with any code exact in float32
_WORTH_PACKING = 4096  # values


def prefixed(prefix: str, contents: Mapping[str, Any]) -> dict[str, Any]:
    """Name each value ``prefix.name``."""
    return {f"{prefix}.{name}": value for name, value in contents.items()}


def unprefixed(prefix: str, contents: Mapping[str, Any]) -> dict[str, Any]:
    """Undo ``prefixed``, and leave out all other names."""
    names = (name for name in contents if name.startswith(f"{prefix}."))
    return {name[len(prefix) + 1 :]: contents[name] for name in names}


def quantized(array: np.ndarray) -> np.ndarray:
    """Round to the values of int8, with one scale for each row."""
    codes, steps = _split(array.astype(np.float32))
    return codes * steps


def packed(contents: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each quantized array by ``name.codes`` and ``name.steps``.

    Those are its int8 values and each row's scale, whose product is the array.
    """
    result = dict(contents)
    for name, value in contents.items():
        if not (
            isinstance(value, np.ndarray)
            and value.dtype == np.float32
            and value.size >= _WORTH_PACKING
        ):
            continue
        # A fitted array fails at its first row, so trying costs it nothing.
        if _exactly(value[(0,) * (value.ndim - 1)]) and (parts := _exactly(value)):
            del result[name]
            result[f"{name}.codes"], result[f"{name}.steps"] = parts
    return result


def unpacked(contents: Mapping[str, Any]) -> dict[str, Any]:
    """Undo ``packed``."""
    result = dict(contents)
    for name in (n.removesuffix(".codes") for n in contents if n.endswith(".codes")):
        result[name] = result.pop(f"{name}.codes") * result.pop(f"{name}.steps")
    return result


def _split(array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the int8 codes, and each row's scale."""
    steps = np.abs(array).max(axis=-1, keepdims=True) / np.float32(_LARGEST_CODE)
    steps = (steps.view(np.uint32) & _STEP_BITS).view(np.float32)
    with np.errstate(invalid="ignore"):  # NaN and infinity then fail the comparison
        return np.rint(array / np.where(steps, steps, 1)).astype(np.int8), steps


def _exactly(array: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    codes, steps = _split(array)
    with np.errstate(invalid="ignore"):
        return (codes, steps) if np.array_equal(codes * steps, array) else None
