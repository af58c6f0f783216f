"""Stand-ins from a user's encoder: the table's words that it finds most alike."""

from typing import Any, NamedTuple

import numpy as np

from .._utils import batches, cached, fingerprint, unit_rows, use_store
from ..core import WordTable
from ..io import encode

_MOST_WORDS = {"noun": 10_000, "verb": 2_000}  # encoded once, in fit
_NEIGHBORS = 8
_SHARPNESS = 20.0
_PROBED_WORDS = 16


def encode_table(table: WordTable, encoder: Any) -> dict[str, Any]:
    """Return a table's commonest words and their unit rows, by part of speech."""
    # An encoder is identified by its output on a few words, which its clones share.
    key = table.fingerprint, fingerprint(encode(encoder, table.nouns[:_PROBED_WORDS]))
    with use_store(False):
        return cached(
            key, lambda: {p: _encode_part(table, p, encoder) for p in _MOST_WORDS}
        )


def _encode_part(table: WordTable, part: str, encoder: Any) -> tuple[Any, np.ndarray]:
    words = getattr(table, f"{part}s")
    if (frequencies := getattr(table, f"{part}_frequencies")) is not None:
        words = words.take(np.argsort(-frequencies, kind="stable"))
    if not (words := words[: _MOST_WORDS[part]]):
        return (), np.empty((0, 0))
    return words, unit_rows(encode(encoder, [w.replace("_", " ") for w in words]))


class EncodedWords(NamedTuple):
    """An encoder, and what ``encode_table`` gave for it."""

    encoder: Any
    parts: dict[str, Any]

    def nearest(self, words: list[str], part: str) -> list[list[tuple[str, float]]]:
        """List the words most like each one, with weights that sum to one."""
        known, rows = self.parts[part]
        if not (words and known):
            return [[] for _ in words]
        vectors, found = unit_rows(encode(self.encoder, words)), []
        for batch in batches(len(words), len(known)):
            cosines = vectors[batch] @ rows.T
            n = min(_NEIGHBORS, len(known))
            for row, top in zip(cosines, np.argpartition(-cosines, n - 1), strict=True):
                top = top[:n][np.argsort(-row[top[:n]], kind="stable")]
                weights = np.exp(_SHARPNESS * (row[top] - row[top[0]]))
                pairs = zip(
                    top.tolist(), (weights / weights.sum()).tolist(), strict=True
                )
                found.append([(known[i], w) for i, w in pairs if row[i] > 0])
        return found
