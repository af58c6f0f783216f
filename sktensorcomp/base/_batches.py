"""Applying a composition to many phrases, a batch at a time."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._utils import check_fits_in_memory, thread_pool
from ..core import Phrases
from ._blocks import Block, join_blocks, weights_of

if TYPE_CHECKING:
    from ._composition import BaseComposition

_FEATURES_PER_BATCH = 2**19  # small enough for the cache, large enough to free the GIL
_BATCHES_WORTH_THREADS = 2
_BULK = 20_000  # phrases, which repay the start of numba
_BULK_BATCH_FACTOR = 3  # fewer calls, in memory that is then small beside the features


def empty_features(shape: tuple[int, int], dtype: Any) -> np.ndarray:
    """The output, unless memory cannot hold it."""
    check_fits_in_memory(
        shape,
        dtype,
        "The features",
        "Transform fewer phrases at a time, or use a method with fewer features, "
        "such as 'frobenius_add'. PhraseSimilarity compares any number of pairs.",
    )
    return np.empty(shape, dtype)


def fill_features(
    features: np.ndarray,
    rows: np.ndarray,
    phrases: Phrases,
    composition: "BaseComposition",
    blocks: Mapping[str, Block],
    finish: Callable[[np.ndarray, np.ndarray, Phrases], None],
) -> None:
    """Compose the phrases into ``features[rows]``, and ``finish`` each batch there."""
    in_bulk = phrases.in_bulk or len(features) >= _BULK
    if in_bulk:
        phrases = replace(phrases, in_bulk=True)
    normalize = composition.normalize
    weights = weights_of(blocks, composition.block_weights_)

    def fill(some: np.ndarray) -> None:
        batch = phrases[some] if len(phrases) > 1 else phrases
        parts = composition.compose(batch)
        join_blocks(features, rows[some], parts, blocks, weights, normalize, in_bulk)
        del parts  # before `finish` needs memory
        finish(features, rows[some], batch)

    verbs = phrases.codes["verb"] if phrases.verb_model is None else phrases.ids("verb")
    order = np.argsort(verbs, kind="stable")  # few verbs a batch
    n_features = _FEATURES_PER_BATCH * (_BULK_BATCH_FACTOR if len(rows) >= _BULK else 1)
    size = max(n_features // features.shape[1], 1)
    batches = [order[first : first + size] for first in range(0, len(order), size)]
    if len(rows) * features.shape[1] < _BATCHES_WORTH_THREADS * _FEATURES_PER_BATCH:
        list(map(fill, batches))
    else:
        with thread_pool(composition.n_jobs) as run:
            run(fill, batches)
