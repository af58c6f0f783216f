"""The vectors of strings that are not one row of a table."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from .._utils import unit_rows
from ._reading import Mixture, Reading, reading_of
from ._vocabulary import Vocabulary

_LARGEST_MOVE = 0.8  # all the modifiers together, beside a head of length one
_REMEMBERED_SPACES = 4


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
    if (found := vars(words).get("blends")) is None:
        found = vars(words)["blends"] = _Blends(list(map(reading_of, words.readings)))
    return found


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
        modifiers = [[(number(m), weight) for m, weight in r.modifiers] for r in each]
        self._modifiers = _csr(modifiers, len(tokens))
        self.is_blended = (self._heads >= 0) | (np.diff(self._modifiers.indptr) > 0)
        self._tokens = _csr([mixture for _, mixture in tokens.values()], 2**31 - 1)
        self._spaces: dict[int, tuple[np.ndarray, np.ndarray, Any]] = {}

    def vectors(
        self, own: np.ndarray, codes: np.ndarray, space: Sequence[Any]
    ) -> np.ndarray:
        """Each head's direction plus its modifiers', at the head's length."""
        directions, token_lengths = self._in_space(space, own.dtype)
        heads, lengths = self._heads[codes], _lengths(own)
        unit_rows(own)
        led = heads >= 0
        own[led], lengths[led] = directions[heads[led]], token_lengths[heads[led]]
        moves = self._modifiers[codes].astype(own.dtype) @ directions
        moves *= (_LARGEST_MOVE / np.maximum(_lengths(moves), _LARGEST_MOVE))[:, None]
        own += moves
        return unit_rows(own) * lengths[:, None].astype(own.dtype)

    def _in_space(self, space: Sequence[Any], dtype: Any) -> tuple[Any, Any]:
        """The tokens' unit vectors, and the mean length of the rows behind each."""
        if (found := self._spaces.get(id(space[0]))) is not None:
            return found[:2]
        tokens, start = self._tokens, 0
        sums = np.zeros((tokens.shape[0], space[0].shape[1]), dtype)
        lengths, totals = np.zeros((2, tokens.shape[0]))
        used, columns = np.unique(tokens.indices, return_inverse=True)
        weights = sparse.csr_array(
            (tokens.data, columns, tokens.indptr), (tokens.shape[0], len(used))
        )
        for matrix in space:
            part = slice(*np.searchsorted(used, [start, start + matrix.shape[0]]))
            rows, some = matrix[used[part] - start].astype(dtype), weights[:, part]
            start += matrix.shape[0]
            row_lengths = _lengths(rows)
            lengths += some @ row_lengths
            totals += some.sum(axis=1)
            some.data /= np.where(row_lengths > 0, row_lengths, 1)[some.indices]
            part_sums = some.astype(dtype) @ rows
            sums += part_sums.toarray() if sparse.issparse(part_sums) else part_sums
        if len(self._spaces) >= _REMEMBERED_SPACES:
            self._spaces.clear()
        # Holding the matrix keeps its id its own.
        found = unit_rows(sums), lengths / np.where(totals > 0, totals, 1), space[0]
        self._spaces[id(space[0])] = found
        return found[:2]


def _csr(rows: Sequence[Sequence[tuple[int, float]]], width: int) -> sparse.csr_array:
    starts = np.cumsum([0, *map(len, rows)])
    flat = chain.from_iterable(chain.from_iterable(rows))
    columns, weights = np.fromiter(flat, float, 2 * starts[-1]).reshape(-1, 2).T
    cells = weights.copy(), columns.astype(np.int64), starts
    return sparse.csr_array(cells, shape=(len(rows), width))


def _lengths(rows: Any) -> np.ndarray:
    if sparse.issparse(rows):
        return np.sqrt(rows.astype(float).power(2).sum(axis=1))
    return np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=float))
