"""Negation and a predicate's other words, as directions among any method's features.

A verb's matrix cannot say that a phrase is denied, nor tell *to* from *from* where the
corpus has only *go*. A fixed direction for each can, and is the same for every verb.
"""

from functools import lru_cache
from itertools import chain

import numpy as np
from scipy import sparse

from .._utils import hashed_integers, number_distinct, unit_rows
from ..base import BaseComposition, read_ids
from ..core import UNKNOWN_ID, Phrases, Vocabulary, false_agents, reading_of

# Their lengths, beside the row's own.
_FLAGS = {"<negation>": 0.6, "<no agent>": 0.3}
_OTHER_WORDS = 0.3
_FEATURES_PER_MARK = 32


def add_marks(
    composer: BaseComposition, features: np.ndarray, rows: np.ndarray, phrases: Phrases
) -> None:
    """Mark ``features[rows]``, which are those of the phrases, in place."""
    verb_ids, normalize = read_ids(composer, phrases)["verb"], composer.normalize
    has_own = phrases.verbs.filled and (verb_ids == UNKNOWN_ID).any()
    if not (phrases.verbs.readings or has_own or phrases.nouns.readings):
        return
    flags = {"<negation>": phrases.negated, "<no agent>": false_agents(phrases)}
    codes, first, repeats = np.unique(
        phrases.codes["verb"], return_index=True, return_inverse=True
    )
    words = [
        _other_words(phrases.verbs, code, is_unknown)
        for code, is_unknown in zip(
            codes.tolist(), (verb_ids[first] == UNKNOWN_ID).tolist(), strict=True
        )
    ]
    has_words = np.fromiter(map(bool, words), bool)
    marked = np.flatnonzero(np.any([*flags.values(), has_words[repeats]], 0))
    if len(marked) == 0:
        return
    width = features.shape[1]
    marks = _word_marks(words, width)[repeats[marked]].astype(features.dtype).toarray()
    for name, flag in flags.items():
        positions, values = _direction(name, width)
        marks[np.flatnonzero(flag[marked])[:, None], positions] += _FLAGS[name] * values
    own = features[rows[marked]]
    if not normalize:  # which would have made each row's length one, or left it zero
        marks *= np.linalg.norm(own.astype(float), axis=1, keepdims=True)
    own += marks
    features[rows[marked]] = unit_rows(own) if normalize else own


def _other_words(verbs: Vocabulary, code: int, is_unknown: bool) -> tuple[str, ...]:
    """The words of a predicate that its verb's matrix says nothing of."""
    reading = reading_of(verbs.readings[code]) if verbs.readings else None
    words = reading.sense.rest if reading and reading.sense else ()
    if not verbs.filled:
        return words
    # Or else all unknown verbs would be the mean matrix.
    own = [verbs[code]] if is_unknown else []
    return tuple(dict.fromkeys((*words, *own, *(reading.unknown if reading else ()))))


def _word_marks(words: list[tuple[str, ...]], width: int) -> sparse.csr_array:
    """For each predicate its words' directions, added up with falling weights."""
    distinct, columns = number_distinct(chain.from_iterable(words))
    if not distinct:
        return sparse.csr_array((len(words), width))
    starts = np.cumsum([0, *map(len, words)])
    ranks = np.arange(len(columns)) - starts[:-1].repeat(np.diff(starts))
    weights = sparse.csr_array(
        (1 / (1 + ranks), columns, starts), (len(words), len(distinct))
    )
    positions, values = zip(
        *[_direction(word, width) for word in distinct], strict=True
    )
    cells = (
        np.concatenate(values),
        np.concatenate(positions),
        np.cumsum([0, *map(len, values)]),
    )
    marks = weights @ sparse.csr_array(cells, (len(distinct), width))
    rows = np.arange(len(words)).repeat(np.diff(marks.indptr))
    marks.data *= _OTHER_WORDS / np.sqrt(np.bincount(rows, marks.data**2))[rows]
    return marks


@lru_cache(2**14)
def _direction(word: str, width: int) -> tuple[np.ndarray, np.ndarray]:
    """A few features and positive values, so that NMF's features stay positive."""
    picks, sizes = hashed_integers(word, 2 * _FEATURES_PER_MARK).reshape(2, -1)
    n = min(_FEATURES_PER_MARK, max(width // 4, 1))
    positions, first = np.unique(picks[:n] % width, return_index=True)
    values = 0.5 + sizes[first] / 2**32
    return positions, values / np.linalg.norm(values)
