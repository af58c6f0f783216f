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
    found = np.empty(neighbors.shape[1] + 3, np.uint32)
    weights = np.empty(len(found), out.dtype)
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
        # Gathered with no branch, since none could be predicted.
        n_found = 0
        for j in range(neighbors.shape[1]):
            found[n_found] = neighbor = neighbors[noun, j]
            weights[n_found] = weight = weight_of[neighbor] * closeness[noun, j]
            n_found += weight != 0
        # Four at a time, so that their rows come from memory together.
        found[n_found : n_found + 3], weights[n_found : n_found + 3] = 0, 0
        for j in range(0, n_found, 4):
            a, b, c, d = found[j], found[j + 1], found[j + 2], found[j + 3]
            u, v, w, x = weights[j], weights[j + 1], weights[j + 2], weights[j + 3]
            for k in range(out.shape[1]):
                out[i, k] += (
                    u * fillers[a, k]
                    + v * fillers[b, k]
                    + w * fillers[c, k]
                    + x * fillers[d, k]
                )
