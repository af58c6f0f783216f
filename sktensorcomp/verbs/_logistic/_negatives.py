"""Implausible examples for one verb (section 2.2 of Polajnar et al. 2014)."""

import numpy as np

from ..._utils import is_among
from ...base import FrequencyBuckets

_NOUNS_PER_BLOCK = 64  # whose peers' vectors fit in the cache


def sample_negatives(
    positives: np.ndarray,
    attested: np.ndarray,
    nouns: np.ndarray,
    lengths: np.ndarray,
    buckets: FrequencyBuckets,
    mode: str,
    rng: np.random.Generator,
) -> np.ndarray:
    """Up to one (subject, object) for each positive, none of them attested.

    Each positive offers three: with its subject, its object or both replaced by a
    noun of the same frequency, either the most dissimilar or a random one. ``lengths``
    are those of the ``nouns``.
    """
    subjects, objects = positives.T
    new_subjects, new_objects = (
        _dissimilar(role, nouns, lengths, buckets)
        if mode == "dissimilar"
        else _random(role, buckets, rng)
        for role in (subjects, objects)
    )
    n = np.int64(len(nouns))
    pool = np.unique(
        [
            new_subjects * n + objects,
            subjects * n + new_objects,
            new_subjects * n + new_objects,
        ]
    )
    pool = pool[~is_among(pool, np.sort(attested[:, 0] * n + attested[:, 1]))]
    return np.stack(np.divmod(rng.permutation(pool)[: len(positives)], n), axis=1)


def _dissimilar(
    role: np.ndarray, nouns: np.ndarray, lengths: np.ndarray, buckets: FrequencyBuckets
) -> np.ndarray:
    """The peer least like the average of each noun and the role's centroid."""
    distinct, inverse, repeats = np.unique(
        role, return_inverse=True, return_counts=True
    )
    vectors, peers = nouns[distinct], buckets.peers(distinct)
    targets = vectors + (repeats / len(role)).astype(nouns.dtype) @ vectors
    cosines = np.empty(peers.shape, nouns.dtype)
    for start in range(0, len(peers), _NOUNS_PER_BLOCK):
        block = slice(start, start + _NOUNS_PER_BLOCK)
        cosines[block] = (nouns[peers[block]] @ targets[block, :, None])[:, :, 0]
    cosines /= np.where(lengths[peers], lengths[peers], 1)
    cosines[peers == distinct[:, None]] = np.inf
    return peers[np.arange(len(peers)), cosines.argmin(axis=1)][inverse]


def _random(
    role: np.ndarray, buckets: FrequencyBuckets, rng: np.random.Generator
) -> np.ndarray:
    peers = buckets.peers(role)
    draws = rng.random(peers.shape) + (peers == role[:, None])
    return peers[np.arange(len(peers)), draws.argmin(axis=1)]
