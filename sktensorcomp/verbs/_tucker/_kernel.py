"""The sparse half of the projection."""

import numpy as np

from ..._utils import kernel


@kernel
def contract_sparsely(
    verbs: np.ndarray,
    subjects: np.ndarray,
    objects: np.ndarray,
    weights: np.ndarray,
    S: np.ndarray,
    O: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A short matrix and a slab whose product is the core of a run of verbs.

    That is ``left.T @ slab[:, v] = sum(w * outer(S[s], O[o]))``, with verbs counted
    from the first. Triples with one subject share a row, and so do a verb's triples
    with one object. A triple that can join no row starts one for its commoner noun.
    """

    def add(total: np.ndarray, weight: float, row: np.ndarray) -> None:
        for k in range(len(row)):
            total[k] += weight * row[k]

    n_as_subject, n_as_object = np.zeros(len(S), np.int32), np.zeros(len(O), np.int32)
    for i in range(len(weights)):
        n_as_subject[subjects[i]] += 1
        n_as_object[objects[i]] += 1

    subject_row = np.full(len(S), -1, np.int32)
    object_row = np.full(len(O), -1, np.int32)
    row_by_object = np.empty(len(weights), np.int32)
    starters, first_row_of_verb = [0][:0], 0
    for i in range(len(weights)):
        s, o = subjects[i], objects[i]
        if i > 0 and verbs[i] != verbs[i - 1]:
            first_row_of_verb = len(starters)
        if subject_row[s] < 0 and object_row[o] < first_row_of_verb:
            if n_as_subject[s] >= n_as_object[o]:
                subject_row[s] = len(starters)
            else:
                object_row[o] = len(starters)
            starters.append(i)
        row_by_object[i] = object_row[o]

    left = np.zeros((len(starters), S.shape[1]), S.dtype)
    slab = np.zeros((len(starters), verbs[-1] - verbs[0] + 1, O.shape[1]), O.dtype)
    one = S.dtype.type(1)
    for row, i in enumerate(starters):
        if subject_row[subjects[i]] == row:
            add(left[row], one, S[subjects[i]])
        else:
            add(slab[row, verbs[i] - verbs[0]], one, O[objects[i]])
    for i in range(len(weights)):
        s, o = subjects[i], objects[i]
        if subject_row[s] >= 0:
            add(slab[subject_row[s], verbs[i] - verbs[0]], weights[i], O[o])
        else:
            add(left[row_by_object[i]], weights[i], S[s])
    return left, slab
