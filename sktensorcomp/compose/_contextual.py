"""The ``contextual`` composition. docs/pretrained.md has its formulas and reasons."""

from typing import Any

import numpy as np

from .._utils import unit_rows
from ..base import Block
from ..core import ARGUMENTS, SLOTS, Phrases, without_false_agents, word_table

# Saved models rely on these, so other values need another method.
_SUBJECT_WEIGHT, _VERB_WEIGHT = 0.55, 1.8  # beside the object
_NOUN_AXES = 64
_SATURATION = 0.8
_COSINE_SLOPE, _PLAUSIBILITY_SCALE = 3.0, 10.0


def contextual_blocks(P: Phrases) -> dict[str, Block]:
    """The blocks, each of which comes with a length of about one, or less."""
    assert P.verb_model is not None
    words, fillers = word_table(P).noun_rows, P.verb_model.fillers
    fillers = words if fillers is None else fillers
    (K,), (R,) = words.shape[1:], fillers.shape[1:]

    def block(
        size: int, weight: float, loadings: object, slots: tuple = ARGUMENTS
    ) -> Block:
        return Block((size,), weight, dict.fromkeys(slots, loadings), rescaled=False)

    return {
        "topic": block(K, 1.0, "<sum of the words>"),
        "roles": block(R, 1.6, fillers),
        "product": block(3 * K, 0.95, "<verb times arguments>"),
        **{s: block(min(R, _NOUN_AXES), 0.3, fillers, (s,)) for s in ARGUMENTS},
        "affinities": block(3, 0.3, "<affinity of two slots>"),
        "fits": block(3, 0.3, "<fit to the verb>"),
    }


def contextual(P: Phrases) -> dict[str, np.ndarray]:
    """The blocks' values, before they are weighted. Absent nouns add nothing."""
    assert P.verb_model is not None
    s, v, o = (P.vectors(slot, absent=0) for slot in SLOTS)
    s = _SUBJECT_WEIGHT * s
    # The sum survives a swap of the two nouns, and the difference changes its sign.
    product = np.hstack([*_diagonals(v, o + s, 1, 2), *_diagonals(v, o - s, 3)])
    parts = {
        "topic": unit_rows(s + o + _VERB_WEIGHT * v),
        "product": unit_rows(product),
    }
    lengths = _lengths(s), _lengths(o)
    s, v, o = map(unit_rows, (s, v, o))
    cosines = np.stack([np.vecdot(s, v), np.vecdot(v, o), np.vecdot(s, o)], axis=1)
    parts["affinities"] = np.tanh(_COSINE_SLOPE * cosines)

    fillers, fits = without_false_agents(P), []  # those count towards the above alone
    roles: Any = 0
    for slot, length in zip(ARGUMENTS, lengths, strict=True):
        role, nouns, fit = P.verb_model.fill_role(fillers, slot)
        # A role with little evidence stays short, and so says little.
        evidence = _lengths(role)
        roles += unit_rows(role) * (length * (evidence / (evidence + 1)) ** _SATURATION)
        parts[slot] = unit_rows(nouns[:, :_NOUN_AXES].copy())
        fits.append(fit)
    fits.append(np.tanh(P.verb_model.plausibility(fillers) / _PLAUSIBILITY_SCALE))
    return parts | {"roles": roles, "fits": np.stack(fits, axis=1)}


def _diagonals(A: np.ndarray, B: np.ndarray, *offsets: int) -> list[np.ndarray]:
    """Wrapped diagonals of each ``outer(a, b)``, which keep its cosines on average."""
    return [A * np.roll(B, -offset, axis=1) for offset in offsets]


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(rows, rows))[:, None]
