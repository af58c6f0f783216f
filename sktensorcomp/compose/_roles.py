"""The compositions of role vectors that add their arguments: roles and contextual."""

from dataclasses import replace

import numpy as np

from .._utils import unit_rows
from ..base import Block
from ..core import ARGUMENTS, SLOTS, UNKNOWN_ID, Phrases
from ._facts import context, fact_blocks

# Saved models rely on these, so other values need another method.
_NOUN_AXES, _CONTEXTUAL_NOUN_AXES = 60, 64
_UNKNOWN_LENGTH = 1e-3  # the mean of centred vectors has no direction worth stretching
_SATURATION = 1.0, 0.8
_SUBJECT_WEIGHT, _VERB_WEIGHT = 0.55, 1.8  # beside the object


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
    return np.sum([*map(unit_rows, words, lengths)], axis=0)


def _has_vector(P: Phrases, slot: str) -> np.ndarray:
    is_known = (P.ids(slot) != UNKNOWN_ID) | P.flags("weighted", slot)
    return is_known | P.slots(slot).has_stand_ins


def contextual_blocks(P: Phrases) -> dict[str, Block]:
    """Describe the blocks of ``contextual``, which have a length of about one."""
    blocks, K = fact_blocks(P), P.word_table.n_columns
    label = dict.fromkeys(ARGUMENTS, "<verb times arguments>")
    blocks["product"] = Block((3 * K,), None, label, rescaled=False)
    size = min(blocks["roles"].shape[0], _CONTEXTUAL_NOUN_AXES)
    blocks |= {slot: blocks[slot]._replace(shape=(size,)) for slot in ARGUMENTS}
    weights = {"topic": 1.0, "roles": 1.6, "product": 0.95}
    weights |= dict.fromkeys((*ARGUMENTS, "affinities", "fits"), 0.3)
    return {name: blocks[name]._replace(weight=w) for name, w in weights.items()}


def contextual(P: Phrases) -> dict[str, np.ndarray]:
    """Compute the blocks, before they are weighted. Absent nouns add nothing."""
    vectors = {slot: P.vectors(slot, absent=0) for slot in SLOTS}
    s, v, o = vectors.values()
    s = _SUBJECT_WEIGHT * s
    # The sum survives a swap of the two nouns, and the difference changes its sign.
    diagonals = (o + s, 1), (o + s, 2), (o - s, 3)
    product = np.hstack([v * np.roll(x, -offset, axis=1) for x, offset in diagonals])
    return context(
        replace(P, slot_vectors=vectors), s, v, o, _SATURATION, _CONTEXTUAL_NOUN_AXES
    ) | {
        "topic": unit_rows(s + o + _VERB_WEIGHT * v),
        "product": unit_rows(product),
    }
