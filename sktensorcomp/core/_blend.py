"""The vectors of strings that are not one row of a table."""

from collections.abc import Sequence
from itertools import chain, count
from typing import Any

import numpy as np
from scipy import sparse

from .._utils import dense_floats, derived, recent, unit_rows
from ._mixture import NO_MIXTURE, mixture_matrix
from ._reading import Reading, reading_of
from ._vocabulary import Vocabulary

_LARGEST_MOVE = 0.8  # all the modifiers together, beside a head of length one
_ONE_WORD = Reading("")

# A matrix for the nouns, and perhaps for the other parts, each with what would scale
# its rows to unit length.
Space = Sequence[tuple[Any, np.ndarray]]


def blend(
    vectors: np.ndarray, words: Vocabulary, codes: np.ndarray, space: Space
) -> np.ndarray:
    """Move the heads' vectors, in place, as the strings at ``codes`` were read."""
    if len(rows := np.flatnonzero(is_blended(words, codes))):
        _, first, repeats = np.unique(
            codes[rows], return_index=True, return_inverse=True
        )
        distinct = rows[first]
        moved = _blends(words).vectors(vectors[distinct], codes[distinct], space)
        vectors[rows] = moved[repeats]
    return vectors


def is_blended(words: Vocabulary, codes: np.ndarray) -> np.ndarray:
    """Which strings have a vector whether or not their head has a row."""
    if not words.readings:
        return np.zeros(len(codes), dtype=bool)
    return _blends(words).is_blended[codes]


def _blends(words: Vocabulary) -> "_Blends":
    return derived(words, "blends", lambda: _Blends(words.readings))


class _Blends:
    """Strings as sums of tokens, which are far fewer, and tokens as sums of rows."""

    def __init__(self, readings: Sequence[Reading | None]) -> None:
        each = [reading_of(r) or _ONE_WORD for r in (*readings, None)]  # and ABSENT
        heads, moves = [r.head for r in each], [r.modifiers for r in each]
        modifiers = list(chain.from_iterable(moves))
        tokens = dict.fromkeys(chain([NO_MIXTURE], heads, modifiers))
        number = dict(zip(tokens, count())).__getitem__
        self._tokens = mixture_matrix(list(tokens))
        self._heads = np.fromiter(map(number, heads), np.int32)
        cells = (
            np.fromiter(chain.from_iterable([r.weights for r in each]), np.float32),
            np.fromiter(map(number, modifiers), np.int32),
            starts := np.cumsum([0, *map(len, moves)]),
        )
        self._moves = sparse.csr_array(cells, (len(each), len(tokens)))
        self.is_blended = (self._heads > 0) | (np.diff(starts) > 0)

    def vectors(self, own: np.ndarray, codes: np.ndarray, space: Space) -> np.ndarray:
        """Each head's direction plus its modifiers', at the head's length."""
        tokens = recent(
            self,
            "spaces",
            id(space[0][0]),  # which stays its own, since the tokens hold the matrix
            lambda: _TokenVectors(self._tokens, space, own.dtype),
        )
        heads, weights = self._heads[codes], self._moves[codes]
        tokens.compute(np.concatenate([heads, weights.indices]))
        lengths, led = _to_unit(own), heads > 0
        own[led] = tokens.directions[heads[led]]
        lengths[led] = tokens.lengths[heads[led]]
        moves = weights @ tokens.directions
        moves *= _LARGEST_MOVE / np.maximum(_lengths(moves), _LARGEST_MOVE)[:, None]
        own += moves
        unit_rows(own)
        own *= lengths[:, None]
        return own


class _TokenVectors:
    """The tokens' unit vectors in a space, and the mean length of their rows.

    Each is computed by the first batch to need it, so that threads share the work.
    """

    def __init__(self, tokens: sparse.csr_array, space: Space, dtype: Any) -> None:
        n_tokens, start = tokens.shape[0], 0
        self._parts, sums, totals = [], np.zeros(n_tokens), np.zeros(n_tokens)
        for matrix, inverses in space:
            weights = tokens[:, start : start + len(inverses)].astype(dtype, copy=False)
            weights.resize(n_tokens, len(inverses))
            totals += weights @ (inverses > 0)
            sums += weights @ (1 / np.where(inverses > 0, inverses, np.inf))
            weights.data = weights.data * inverses[weights.indices]
            self._parts.append((weights, matrix))
            start += len(inverses)
        self.lengths = sums / np.where(totals > 0, totals, 1)
        self.directions = np.empty((n_tokens, space[0][0].shape[1]), dtype)
        self._is_computed = np.zeros(n_tokens, dtype=bool)

    def compute(self, tokens: np.ndarray) -> None:
        if len(new := np.unique(tokens[~self._is_computed[tokens]])):
            sums = sum(weights[new] @ matrix for weights, matrix in self._parts)
            self.directions[new] = unit_rows(dense_floats(sums))
            self._is_computed[new] = True


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(rows, rows))


def _to_unit(rows: np.ndarray) -> np.ndarray:
    """Scale rows to unit length, and return what it was, without squaring tiny ones."""
    before = rows.copy()
    return np.vecdot(before, unit_rows(rows))
