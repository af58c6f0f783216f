"""Named runs of features, and how they join into rows."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .._utils import add_parts, unit_rows
from ..core import ARGUMENTS, WordTable


class Block(NamedTuple):
    """A run of features, as :meth:`BaseComposition.blocks` describes it.

    Attributes
    ----------
    shape : tuple of int
        Its shape for one phrase. Two axes are the subject's and the object's.
    weight : float or None
        Its default weight.
    loadings : dict
        For the subject, the object or both: every noun's row on the block's axes, by
        which an explanation names a feature; or a label for the block as a whole.
    rescaled : bool
        Whether a weight is the length that its rows get, and not only a factor.

    Examples
    --------
    >>> from sktensorcomp.base import BaseComposition, Block, check_step
    >>> class Nouns(BaseComposition):
    ...     def compose(self, P):
    ...         return {"who": P.vectors("subject"), "what": P.vectors("object")}
    ...     def blocks(self, P):
    ...         shape = (P.table.n_columns,)
    ...         return {"who": Block(shape, 0.5, {}), "what": Block(shape, 1.0, {})}
    >>> check_step(Nouns())
    """

    shape: tuple[int, ...]
    weight: float | None
    loadings: Mapping[str, Any]
    rescaled: bool = True


def word_block(name: str, shape: tuple[int, ...], table: WordTable) -> Block:
    """A block whose axes are taken for the words' if they are as long."""
    on_word_axes = shape in ((table.n_columns,), (table.n_columns,) * 2)
    loadings = table.noun_rows if on_word_axes else f"<{name}>"
    return Block(shape or (1,), None, dict.fromkeys(ARGUMENTS, loadings))


def weights_of(
    blocks: Mapping[str, Block], chosen: Mapping[str, float]
) -> dict[str, float]:
    """The chosen weights, or else the blocks' own."""
    weights = {name: chosen.get(name, block.weight) for name, block in blocks.items()}
    return {name: float(w) for name, w in weights.items() if w is not None}


def feature_names(shapes: Mapping[str, tuple[int, ...]]) -> np.ndarray:
    """Each block's name with each position in it."""
    names = [
        name + "_".join(map(str, position))
        for name, shape in shapes.items()
        for position in np.ndindex(shape)
    ]
    return np.array(names, dtype=object)


def join_blocks(
    features: np.ndarray,
    rows: np.ndarray,
    parts: Any,
    blocks: Mapping[str, Block],
    weights: Mapping[str, float],
    normalize: bool,
    in_bulk: bool,
) -> None:
    """Weight the parts that a formula gave, and write them to ``features[rows]``."""
    flat, layout, n, start = [], [], len(rows), 0
    for name, block in blocks.items():
        part = np.asarray(parts[name] if isinstance(parts, Mapping) else parts)
        if part.shape[:1] != (n,) or part.size != n * math.prod(block.shape):
            raise ValueError(
                f"The block {name!r} has shape {part.shape} for {n} phrases. Give each "
                "phrase a row of the same shape, in a dense array or a dict of them."
            )
        flat.append(np.ascontiguousarray(part.reshape(n, -1), features.dtype))
        layout.append((start, name in weights and part.ndim > 1 and block.rescaled))
        start += flat[-1].shape[1]
    if (in_bulk and len(flat) > 1) or any(rescaled for _, rescaled in layout):
        flat = [part if part.flags.writeable else part.copy() for part in flat]
        each = np.array([[weights.get(name, 1.0)] for name in blocks]).repeat(n, axis=1)
        add_parts(features, rows, tuple(flat), each, np.array(layout), bool(normalize))
    else:  # which spares a few phrases numba's start
        joined = np.hstack(flat)
        if weights:
            factors = np.array([weights.get(name, 1) for name in blocks], joined.dtype)
            joined *= factors.repeat([part.shape[1] for part in flat])
        features[rows] = unit_rows(joined) if normalize else joined
