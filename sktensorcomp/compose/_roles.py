"""The ``roles`` composition: a topic, two role vectors, the nouns and their fit."""

import numpy as np

from .._utils import add_parts
from ..base import Block
from ..core import (
    ARGUMENTS,
    SLOTS,
    UNKNOWN_ID,
    Phrases,
    is_blended,
    without_false_agents,
    word_table,
    words_for,
)

_NOUN_AXES = 60
_UNKNOWN_LENGTH = 1e-3  # the mean of centred vectors has no direction worth stretching
_OVERLAID = np.array([(0, True)] * len(SLOTS))


def role_blocks(P: Phrases) -> dict[str, Block]:
    """The blocks. docs/default-model.md says how their weights were chosen."""
    assert P.verb_model is not None
    table = word_table(P)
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
    """The blocks' values, before they are weighted. Absent nouns give zeros."""
    assert P.verb_model is not None
    parts = {"topic": _topic(P)}
    fillers = without_false_agents(P)  # those count towards the topic alone
    for slot in ARGUMENTS:
        vectors, nouns, fits = P.verb_model.fill_role(fillers, slot)
        parts[f"{slot}_role"], parts[f"{slot}_fit"] = vectors, fits
        parts[slot] = nouns[:, :_NOUN_AXES]
    return parts


def _topic(P: Phrases) -> np.ndarray:
    """The sum of unit vectors. Verbs are centred, so an unknown one is zero."""
    table = word_table(P)
    slots = SLOTS if table.verbs else ARGUMENTS
    words = tuple(P.vectors(slot, absent=0) for slot in slots)
    lengths = np.where([_has_vector(P, s) for s in slots], 1.0, _UNKNOWN_LENGTH)
    if table.verbs:
        np.subtract(words[1], table.mean_verb, out=words[1])
        lengths[1] = lengths[1] == 1
    total = np.empty_like(words[0])
    add_parts(total, np.arange(len(P)), words, lengths, _OVERLAID, False)
    return total


def _has_vector(P: Phrases, slot: str) -> np.ndarray:
    words = words_for(P, slot)
    return (P.ids(slot) != UNKNOWN_ID) | words.filled | is_blended(words, P.codes[slot])
