"""The formulas that combine a verb with its subject and its object."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._utils import group_rows, unit_rows
from ..base import Block
from ..core import ARGUMENTS, SLOTS, Phrases
from ._contextual import contextual, contextual_blocks
from ._roles import role_blocks, roles


class Formula(NamedTuple):
    """A formula, and what it needs and gives."""

    compose: Callable[[Phrases], Any]
    verb_as: str = "matrix"
    n_axes: int = 1  # each of length K
    slots: tuple[str, ...] = SLOTS
    product_of: tuple[str, ...] = ARGUMENTS  # scaling these only scales the result
    scale_free: Callable[[Phrases], Any] | None = None  # the same, up to its length
    blocks: Callable[[Phrases], dict[str, Block]] | None = None  # if several


def _outer(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return A[:, :, None] * B[:, None, :]


def _relational(P: Phrases) -> np.ndarray:
    Z, model = _outer(P.vectors("subject"), P.vectors("object")), P.verb_model
    assert model is not None
    for verb, rows in group_rows(P.ids("verb")):
        Z[rows] *= model.matrix(verb) if verb >= 0 else model.mean_matrix
    return Z


def _verb_object(P: Phrases) -> np.ndarray:
    return P.apply_verb("object")


def _copy_subject(P: Phrases) -> np.ndarray:
    return P.vectors("subject") * _verb_object(P)


def _copy_object(P: Phrases) -> np.ndarray:
    return P.apply_verb("subject") * P.vectors("object")


def _of_copies(product: Callable[..., np.ndarray], n_axes: int) -> Formula:
    """V occurs twice in these, so a tiny V would underflow."""
    return Formula(
        lambda P: product(_copy_subject(P), _copy_object(P)),
        n_axes=n_axes,
        scale_free=lambda P: product(
            unit_rows(_copy_subject(P)), unit_rows(_copy_object(P))
        ),
    )


def _add(P: Phrases) -> np.ndarray:
    s, v, o = (P.vectors(slot, absent=0) for slot in SLOTS)
    return s + v + o


def _multiply(P: Phrases) -> np.ndarray:
    s, v, o = map(P.vectors, SLOTS)
    return s * v * o


def _kronecker(P: Phrases) -> np.ndarray:
    s, v, o = map(P.vectors, SLOTS)
    return _outer(s * v, o * v)


FORMULAS = {
    "roles": Formula(roles, "roles", product_of=(), blocks=role_blocks),
    "contextual": Formula(contextual, "roles", product_of=(), blocks=contextual_blocks),
    "relational": Formula(_relational, n_axes=2),
    "copy_object": Formula(_copy_object),
    "copy_subject": Formula(_copy_subject),
    "frobenius_add": Formula(lambda P: _copy_subject(P) + _copy_object(P)),
    "frobenius_multiply": _of_copies(np.multiply, 1),
    "frobenius_outer": _of_copies(_outer, 2),
    "verb_object": Formula(
        _verb_object, slots=("verb", "object"), product_of=("object",)
    ),
    "add": Formula(_add, "vector", product_of=()),
    "multiply": Formula(_multiply, "vector", product_of=SLOTS),
    "kronecker": Formula(_kronecker, "vector", n_axes=2, product_of=SLOTS),
    "verb": Formula(
        lambda P: P.vectors("verb"), "vector", slots=("verb",), product_of=()
    ),
}
