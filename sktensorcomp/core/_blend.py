"""The vectors of strings that are not one row of a table."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from .._utils import derived, recent, unit_rows
from ._reading import Mixture, Reading, reading_of
from ._vocabulary import Vocabulary

_LARGEST_MOVE = 0.8  # all the modifiers together, beside a head of length one


def blend(
    vectors: np.ndarray, words: Vocabulary, codes: np.ndarray, space: Sequence[Any]
) -> np.ndarray:
    """Move the heads' vectors, in place, as the strings at ``codes`` were read.

    ``space`` is a matrix of rows for the nouns, and perhaps for the other parts.
    """
    if words.readings:
        blends = _blends(words)
        if len(rows := np.flatnonzero(blends.is_blended[codes])):
            vectors[rows] = blends.vectors(vectors[rows], codes[rows], space)
    return vectors


def is_blended(words: Vocabulary, codes: np.ndarray) -> np.ndarray:
    """Which strings have a vector whether or not their head has a row."""
    if not words.readings:
        return np.zeros(len(codes), dtype=bool)
    return _blends(words).is_blended[codes]


def _blends(words: Vocabulary) -> "_Blends":
    readings = words.readings
    return derived(words, "blends", lambda: _Blends(list(map(reading_of, readings))))


class _Blends:
    """Strings as sums of tokens, and tokens as sums of rows.

    Only the tokens' vectors are kept, since there are far fewer of them.
    """

    def __init__(self, readings: list[Reading | None]) -> None:
        tokens: dict[int, tuple[int, Mixture]] = {}  # a word's mixture is one object

        def number(mixture: Mixture) -> int:
            return tokens.setdefault(id(mixture), (len(tokens), mixture))[0]

        each = [reading or Reading("") for reading in (*readings, None)]  # and ABSENT
        self._heads = np.array([number(r.head) if r.head else -1 for r in each])
        moves = [[(number(m), weight) for m, weight in r.modifiers] for r in each]
        weights, columns, starts = _cells(moves)
        self._moves = sparse.csr_array(
            (weights, columns, starts), (len(each), len(tokens))
        )
        self.is_blended = (self._heads >= 0) | (np.diff(starts) > 0)
        weights, rows, starts = _cells([mixture for _, mixture in tokens.values()])
        self._rows, columns = np.unique(rows, return_inverse=True)
        shape = len(tokens), len(self._rows)
        self._tokens = sparse.csr_array((weights, columns, starts), shape)

    def vectors(
        self, own: np.ndarray, codes: np.ndarray, space: Sequence[Any]
    ) -> np.ndarray:
        """Each head's direction plus its modifiers', at the head's length."""
        directions, token_lengths, _ = recent(
            self, "spaces", id(space[0]), lambda: self._in_space(space, own.dtype)
        )
        heads, lengths = self._heads[codes], _to_unit(own)
        led = heads >= 0
        own[led], lengths[led] = directions[heads[led]], token_lengths[heads[led]]
        moves = self._moves[codes] @ directions
        moves *= _LARGEST_MOVE / np.maximum(_lengths(moves), _LARGEST_MOVE)[:, None]
        own += moves
        return unit_rows(own) * lengths[:, None]

    def _in_space(self, space: Sequence[Any], dtype: Any) -> tuple[Any, Any, Any]:
        """The tokens' unit vectors, and the mean length of the rows behind each."""
        rows, start = np.zeros((len(self._rows), space[0].shape[1]), dtype), 0
        for matrix in space:
            end = start + matrix.shape[0]
            part = slice(*np.searchsorted(self._rows, [start, end]))
            some = matrix[self._rows[part] - start]
            rows[part] = some.toarray() if sparse.issparse(some) else some
            start = end
        lengths = _to_unit(rows)
        totals = self._tokens @ (lengths > 0)
        lengths = self._tokens @ lengths / np.where(totals > 0, totals, 1)
        # Holding the matrix keeps its id its own.
        return unit_rows(self._tokens @ rows), lengths, space[0]


def _cells(
    rows: Sequence[Sequence[tuple[int, float]]],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The three arrays of a CSR matrix."""
    starts = np.cumsum([0, *map(len, rows)])
    flat = chain.from_iterable(chain.from_iterable(rows))
    columns, weights = np.fromiter(flat, float, 2 * starts[-1]).reshape(-1, 2).T
    return weights.astype(np.float32), columns.astype(np.int64), starts


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(rows, rows))


def _to_unit(rows: np.ndarray) -> np.ndarray:
    """Scale rows to unit length, and return what it was, without squaring tiny ones."""
    before = rows.copy()
    return np.vecdot(before, unit_rows(rows))
