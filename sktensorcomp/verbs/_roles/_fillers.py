"""Describing nouns as fillers of roles, and finding each one's neighbors."""

import numpy as np
from scipy import sparse

from ..._utils import batches, progress, thread_pool, unit_rows
from ...words import PMIWeighter, principal_axes, supported_rank, top_axes

_SMOOTHING = 0.75
_VERB_AXES = 200


def smoothed_ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Positive PMI that does not favour rare columns."""
    weighter = PMIWeighter(smoothing=_SMOOTHING).set_output(transform="default")
    return weighter.fit_transform(counts)


def by_their_verbs(
    counts: sparse.csr_array,
    rng: np.random.RandomState,
    n_jobs: int | None,
    verbose: bool,
) -> np.ndarray:
    """Unit rows from the nouns' counts in each verb's roles alone."""
    by_verbs = smoothed_ppmi(counts)
    # Halfway to unit length: frequent nouns shape the axes without drowning the rest.
    squares = (by_verbs * by_verbs).sum(axis=1)
    by_verbs.data /= np.repeat(squares, np.diff(by_verbs.indptr)) ** 0.25
    rank = supported_rank(by_verbs.shape, _VERB_AXES)
    singular_vectors = by_verbs @ top_axes(by_verbs, rank, rng, n_jobs, verbose)
    unit_rows(singular_vectors.T)
    return unit_rows(singular_vectors)


def describe_nouns(
    words: np.ndarray,
    counts: sparse.csr_array,
    rng: np.random.RandomState,
    n_jobs: int | None,
    verbose: bool,
) -> np.ndarray:
    """Unit rows from the nouns' word vectors and their noun x slot counts.

    The two descriptions weigh the same. The result is whitened, with its strongest
    axis first.
    """
    both = np.hstack([words, by_their_verbs(counts, rng, n_jobs, verbose)])
    weights = np.sqrt(counts.sum(axis=1) + 1)
    weights /= weights.sum()
    both -= weights @ both
    rank = supported_rank((2 * len(both),), both.shape[1])
    variances, axes = principal_axes((both.T * weights) @ both, rank)
    return unit_rows(both @ (axes / np.sqrt(np.maximum(variances, 1e-12))))


def nearest_nouns(
    nouns: np.ndarray, candidates: np.ndarray, k: int, n_jobs: int | None, verbose: bool
) -> tuple[np.ndarray, np.ndarray]:
    """For each unit row, the ids and cosines of its ``k`` nearest candidates."""
    k, vectors = min(k, len(candidates)), nouns[candidates]
    ids = np.empty((len(nouns), k), np.int32)
    cosines = np.empty((len(nouns), k), nouns.dtype)
    with (
        progress("Similar nouns", len(nouns), verbose) as advance,
        thread_pool(n_jobs) as run,
    ):

        def search(rows: slice) -> None:
            block = nouns[rows] @ vectors.T
            top = np.sort(np.argpartition(block, -k, axis=1)[:, -k:], axis=1)
            ids[rows] = candidates[top]
            cosines[rows] = np.take_along_axis(block, top, axis=1)
            advance(len(block))

        run(search, batches(len(nouns), len(candidates)))
    return ids, cosines


def typical_fillers(weights: sparse.csr_array, fillers: np.ndarray) -> np.ndarray:
    """Each slot's mean filler, less what all verbs have in common in that role."""
    typical = unit_rows(weights @ fillers)
    for role in (typical[::2], typical[1::2]):
        filled = role.any(axis=1)
        if filled.sum() > 1:
            role[filled] -= role[filled].mean(axis=0)
    return unit_rows(typical)
