"""Negation and a predicate's other words, as directions among any method's features.

A verb's matrix cannot say that a phrase is denied, nor tell *to* from *from* where the
corpus has only *go*. A fixed direction for each can, and is the same for every verb.
"""

from functools import lru_cache

import numpy as np

from .._utils import group_rows, hashed_integers, unit_rows
from ..core import UNKNOWN_ID, Phrases, false_agents, reading_of

# Their lengths, beside the row's own.
_FLAGS = {"<negation>": 0.6, "<no agent>": 0.3}
_OTHER_WORDS = 0.3
_FEATURES_PER_MARK = 32


def add_marks(
    features: np.ndarray,
    rows: np.ndarray,
    phrases: Phrases,
    verb_ids: np.ndarray,
    normalize: bool,
) -> None:
    """Mark ``features[rows]``, which are those of the phrases, in place."""
    verbs, width = phrases.verbs, features.shape[1]
    flags = {"<negation>": phrases.negated, "<no agent>": false_agents(phrases)}
    codes = phrases.codes["verb"]
    words_of = {}
    for code, same in group_rows(codes):
        reading = reading_of(verbs.readings[code]) if verbs.readings else None
        words = reading.sense.rest if reading and reading.sense else ()
        if verbs.filled:  # or else all unknown verbs would be the mean matrix
            own = [verbs[code]] if verb_ids[same][0] == UNKNOWN_ID else []
            unknown = reading.unknown if reading else ()
            words = tuple(dict.fromkeys((*words, *own, *unknown)))
        if words:
            words_of[code] = words
    marked = np.flatnonzero(
        np.any([*flags.values(), np.isin(codes, list(words_of))], 0)
    )
    if len(marked) == 0:
        return
    marks = np.zeros((len(marked), width), features.dtype)
    for code, same in group_rows(codes[marked]):
        for rank, word in enumerate(words_of.get(code, ())):
            positions, values = _direction(word, width)
            marks[np.arange(len(marked))[same, None], positions] += values / (1 + rank)
    unit_rows(marks)
    marks *= _OTHER_WORDS
    for name, flag in flags.items():
        positions, values = _direction(name, width)
        marks[np.flatnonzero(flag[marked])[:, None], positions] += _FLAGS[name] * values
    own = features[rows[marked]]
    if normalize:  # which has made each row's length one, or left it zero
        features[rows[marked]] = unit_rows(own + marks)
    else:
        lengths = np.linalg.norm(own.astype(float), axis=1, keepdims=True)
        features[rows[marked]] = own + marks * lengths


@lru_cache(4096)
def _direction(word: str, width: int) -> tuple[np.ndarray, np.ndarray]:
    """A few features and positive values, so that NMF's features stay positive."""
    picks, sizes = hashed_integers(word, 2 * _FEATURES_PER_MARK).reshape(2, -1)
    n = min(_FEATURES_PER_MARK, max(width // 4, 1))
    positions, first = np.unique(picks[:n] % width, return_index=True)
    values = 0.5 + sizes[first] / 2**32
    return positions, values / np.linalg.norm(values)
