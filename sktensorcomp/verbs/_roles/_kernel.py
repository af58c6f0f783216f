"""The hot loop of role vectors."""

import numpy as np

from ..._utils import kernel


@kernel
def add_attested_neighbors(
    out: np.ndarray,
    slots: np.ndarray,
    nouns: np.ndarray,
    fillers: np.ndarray,
    neighbors: np.ndarray,
    closeness: np.ndarray,
    slot_starts: np.ndarray,
    slot_nouns: np.ndarray,
    slot_weights: np.ndarray,
) -> None:
    """Add ``closeness * weight in the slot * filler`` for each neighbour of a noun.

    Rows with a negative noun are skipped. Equal slots should be adjacent, as
    each change of slot spreads its weights out again.
    """
    weight_of = np.zeros(len(fillers), slot_weights.dtype)
    current, start, stop = -1, 0, 0
    for i in range(len(out)):
        slot, noun = slots[i], nouns[i]
        if noun < 0:
            continue
        if slot != current:
            for cell in range(start, stop):
                weight_of[slot_nouns[cell]] = 0
            current, start, stop = slot, slot_starts[slot], slot_starts[slot + 1]
            for cell in range(start, stop):
                weight_of[slot_nouns[cell]] = slot_weights[cell]
        for j in range(neighbors.shape[1]):
            neighbor = neighbors[noun, j]
            weight = weight_of[neighbor] * closeness[noun, j]
            if weight != 0:
                for axis in range(out.shape[1]):
                    out[i, axis] += weight * fillers[neighbor, axis]
