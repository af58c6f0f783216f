"""The ``contextual`` composition. docs/pretrained.md has its formulas and reasons."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._utils import rescaled_rows
from ..base import Block
from ..core import ARGUMENTS, SLOTS, Phrases, without_false_agents, word_table
from ._word_blocks import compiled_word_blocks, word_blocks

# Saved models rely on these, so other values need another method.
_NOUN_AXES = 64
_SATURATION = 0.8
_COSINE_SLOPE, _PLAUSIBILITY_SCALE = 3.0, 10.0


def contextual_blocks(P: Phrases) -> dict[str, Block]:
    """The blocks, each of which comes with a length of about one, or less."""
    assert P.verb_model is not None
    table = word_table(P)
    K, R = table.n_columns, P.verb_model.noun_space(table).shape[1]

    # The axes are whitened or turned at random, so no one of them names a kind of noun.
    def block(size: int, weight: float, label: str, slots: tuple = ARGUMENTS) -> Block:
        return Block((size,), weight, dict.fromkeys(slots, label), rescaled=False)

    return {
        "topic": block(K, 1.0, "<sum of the words>"),
        "roles": block(R, 1.6, "<the verb's sense here>"),
        "product": block(3 * K, 0.95, "<verb times arguments>"),
        **{
            s: block(min(R, _NOUN_AXES), 0.3, "<kind of noun>", (s,)) for s in ARGUMENTS
        },
        "affinities": block(3, 0.3, "<affinity of two slots>"),
        "fits": block(3, 0.3, "<fit to the verb>"),
    }


def contextual(P: Phrases) -> dict[str, np.ndarray]:
    """The blocks' values, before they are weighted. Absent nouns add nothing."""
    assert P.verb_model is not None
    vectors = {slot: P.vectors(slot, absent=0) for slot in SLOTS}
    words = (compiled_word_blocks if P.in_bulk else word_blocks)(*vectors.values())
    parts = {"topic": words.topic, "product": words.product}
    parts["affinities"] = np.tanh(_COSINE_SLOPE * words.cosines)

    # False agents count towards the above alone.
    fillers, fits = without_false_agents(replace(P, slot_vectors=vectors)), []
    roles: Any = 0
    for slot, length in zip(ARGUMENTS, words.lengths.T, strict=True):
        role, nouns, fit = P.verb_model.fill_role(fillers, slot)
        # A role with little evidence stays short, and so says little.
        evidence = np.sqrt(np.vecdot(role, role))
        length = length * (evidence / (evidence + 1)) ** _SATURATION
        roles += rescaled_rows(role, length, P.in_bulk)
        parts[slot] = rescaled_rows(nouns[:, :_NOUN_AXES], 1, P.in_bulk)
        fits.append(fit)
    fits.append(np.tanh(P.verb_model.plausibility(fillers) / _PLAUSIBILITY_SCALE))
    return parts | {"roles": roles, "fits": np.stack(fits, axis=1)}
