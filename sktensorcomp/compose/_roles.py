"""The compositions of role vectors: ``roles`` and ``contextual``.

docs/default-model.md and docs/pretrained.md have their formulas and reasons.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._utils import kernel, rescaled_rows, sum_blocks, unit_rows, worth_compiling
from ..base import Block
from ..core import ARGUMENTS, SLOTS, UNKNOWN_ID, Phrases

# Saved models rely on these, so other values need another method.
_NOUN_AXES, _CONTEXTUAL_NOUN_AXES = 60, 64
_UNKNOWN_LENGTH = 1e-3  # the mean of centred vectors has no direction worth stretching
_SATURATION = 0.8
_COSINE_SLOPE, _PLAUSIBILITY_SCALE = 3.0, 10.0
_SUBJECT_WEIGHT, _VERB_WEIGHT = 0.55, 1.8  # beside the object

_OVERLAID = np.array([(0, True)] * len(SLOTS))


def role_blocks(P: Phrases) -> dict[str, Block]:
    """Describe the blocks of ``roles``."""
    table = P.word_table
    words, fillers = table.noun_rows, P.verb_model.noun_space(table)
    role, noun = (fillers.shape[1],), (min(fillers.shape[1], _NOUN_AXES),)
    return {
        "topic": Block((words.shape[1],), 1.0, dict.fromkeys(ARGUMENTS, words)),
        "subject_role": Block(role, 0.7, {"subject": fillers}),
        "object_role": Block(role, 1.0, {"object": fillers}),
        **{slot: Block(noun, 0.5, {slot: fillers}) for slot in ARGUMENTS},
        **{f"{s}_fit": Block((1,), 0.3, {s: "<fit to the role>"}) for s in ARGUMENTS},
    }


def roles(P: Phrases) -> dict[str, np.ndarray]:
    """Compute the blocks, before they are weighted. Absent nouns give zeros."""
    parts = {"topic": _topic(P)}
    fillers = P.without_false_agents()  # those count towards the topic alone
    for slot in ARGUMENTS:
        vectors, nouns, fits = P.verb_model.fill_role(fillers, slot)
        parts[f"{slot}_role"], parts[f"{slot}_fit"] = vectors, fits
        parts[slot] = nouns[:, :_NOUN_AXES]
    return parts


def _topic(P: Phrases) -> np.ndarray:
    """Add up the unit vectors. Verbs are centred, so an unknown one is zero."""
    table = P.word_table
    slots = SLOTS if table.verbs else ARGUMENTS
    words = tuple(P.vectors(slot, absent=0) for slot in slots)
    lengths = np.where([_has_vector(P, s) for s in slots], 1.0, _UNKNOWN_LENGTH)
    if table.verbs:
        np.subtract(words[1], table.mean_verb, out=words[1])
        lengths[1] = lengths[1] == 1
    total = np.empty_like(words[0])
    sum_blocks(total, np.arange(len(P)), words, lengths, _OVERLAID, False)
    return total


def _has_vector(P: Phrases, slot: str) -> np.ndarray:
    is_known = (P.ids(slot) != UNKNOWN_ID) | P.flags("weighted", slot)
    return is_known | P.slots(slot).has_stand_ins


def contextual_blocks(P: Phrases) -> dict[str, Block]:
    """Describe the blocks of ``contextual``, which have a length of about one."""
    table = P.word_table
    K, R = table.n_columns, P.verb_model.noun_space(table).shape[1]

    # The axes are whitened or turned at random, so no one of them names a kind of noun.
    def block(size: int, weight: float, label: str, slots: tuple = ARGUMENTS) -> Block:
        return Block((size,), weight, dict.fromkeys(slots, label), rescaled=False)

    return {
        "topic": block(K, 1.0, "<sum of the words>"),
        "roles": block(R, 1.6, "<the verb's sense here>"),
        "product": block(3 * K, 0.95, "<verb times arguments>"),
        **{
            s: block(min(R, _CONTEXTUAL_NOUN_AXES), 0.3, "<kind of noun>", (s,))
            for s in ARGUMENTS
        },
        "affinities": block(3, 0.3, "<affinity of two slots>"),
        "fits": block(3, 0.3, "<fit to the verb>"),
    }


def contextual(P: Phrases) -> dict[str, np.ndarray]:
    """Compute the blocks, before they are weighted. Absent nouns add nothing."""
    vectors = {slot: P.vectors(slot, absent=0) for slot in SLOTS}
    compute = compiled_word_blocks if worth_compiling(len(P)) else word_blocks
    words = compute(*vectors.values())
    parts = {"topic": words.topic, "product": words.product}
    parts["affinities"] = np.tanh(_COSINE_SLOPE * words.cosines)

    # False agents count towards the above alone.
    fillers, fits = replace(P, slot_vectors=vectors).without_false_agents(), []
    roles: Any = 0
    for slot, length in zip(ARGUMENTS, words.lengths.T, strict=True):
        role, nouns, fit = P.verb_model.fill_role(fillers, slot)
        # A role with little evidence stays short, and so says little.
        evidence = np.sqrt(np.vecdot(role, role))
        length = length * (evidence / (evidence + 1)) ** _SATURATION
        roles += rescaled_rows(role, length)
        parts[slot] = rescaled_rows(nouns[:, :_CONTEXTUAL_NOUN_AXES], 1)
        fits.append(fit)
    fits.append(np.tanh(P.verb_model.plausibility(fillers) / _PLAUSIBILITY_SCALE))
    return parts | {"roles": roles, "fits": np.stack(fits, axis=1)}


class WordBlocks(NamedTuple):
    topic: np.ndarray
    product: np.ndarray
    cosines: np.ndarray  # of s and v, v and o, and s and o
    lengths: np.ndarray  # of the weighted subject, and of the object


def word_blocks(s: np.ndarray, v: np.ndarray, o: np.ndarray) -> WordBlocks:
    """Compute the blocks that need only the word vectors, in NumPy."""
    s = _SUBJECT_WEIGHT * s
    topic = unit_rows(s + o + _VERB_WEIGHT * v)
    # Wrapped diagonals of an outer product keep its cosines on average. The sum
    # survives a swap of the two nouns, and the difference changes its sign.
    diagonals = (o + s, 1), (o + s, 2), (o - s, 3)
    product = np.hstack([v * np.roll(x, -offset, axis=1) for x, offset in diagonals])
    lengths = np.sqrt(np.stack([np.vecdot(s, s), np.vecdot(o, o)], axis=1))
    s, v, o = (unit_rows(each.copy()) for each in (s, v, o))
    cosines = np.stack([np.vecdot(s, v), np.vecdot(v, o), np.vecdot(s, o)], axis=1)
    return WordBlocks(topic, unit_rows(product), cosines, lengths)


def compiled_word_blocks(s: np.ndarray, v: np.ndarray, o: np.ndarray) -> WordBlocks:
    """Compute the same, in one pass over each phrase."""
    n, K = s.shape
    blocks = WordBlocks(*(np.empty((n, width), s.dtype) for width in (K, 3 * K, 3, 2)))
    _fill_blocks(s, v, o, *blocks)
    return blocks


@kernel
def _fill_blocks(
    S: np.ndarray,
    V: np.ndarray,
    O: np.ndarray,
    topics: np.ndarray,
    products: np.ndarray,
    cosines: np.ndarray,
    lengths: np.ndarray,
) -> None:
    real, K, largest = S.dtype.type, S.shape[1], np.finfo(S.dtype).max

    def dot(a: np.ndarray, b: np.ndarray) -> float:
        total = 0.0  # in float64, where tiny factors do not underflow
        for k in range(len(a)):
            total += np.float64(a[k]) * np.float64(b[k])
        return total

    def inverse_root(square: float) -> float:
        return 1 / np.sqrt(square) if square > 0 else 0.0

    def to_unit(row: np.ndarray) -> None:
        scale = real(min(inverse_root(dot(row, row)), largest))
        for k in range(len(row)):
            row[k] *= scale

    def diagonal(out: np.ndarray, v: np.ndarray, x: np.ndarray, offset: int) -> None:
        shifted = x[offset:]
        for k in range(len(shifted)):
            out[k] = v[k] * shifted[k]
        for k in range(len(shifted), len(v)):
            out[k] = v[k] * x[(k + offset) % len(v)]

    s, sums, differences = np.empty_like(S[0]), np.empty_like(S[0]), np.empty_like(S[0])
    for i in range(len(S)):
        v, o = V[i], O[i]
        for k in range(K):
            s[k] = real(_SUBJECT_WEIGHT) * S[i, k]
            sums[k], differences[k] = o[k] + s[k], o[k] - s[k]
        for k in range(K):
            topics[i, k] = sums[k] + real(_VERB_WEIGHT) * v[k]
        diagonal(products[i], v, sums, 1)
        diagonal(products[i, K:], v, sums, 2)
        diagonal(products[i, 2 * K :], v, differences, 3)
        to_unit(topics[i])
        to_unit(products[i])
        ss, vv, oo = dot(s, s), dot(v, v), dot(o, o)
        lengths[i, 0], lengths[i, 1] = np.sqrt(ss), np.sqrt(oo)
        cosines[i, 0] = dot(s, v) * inverse_root(ss * vv)
        cosines[i, 1] = dot(v, o) * inverse_root(vv * oo)
        cosines[i, 2] = dot(s, o) * inverse_root(ss * oo)
