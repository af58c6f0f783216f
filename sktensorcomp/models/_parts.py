"""Reading many distinct strings a part at a time, since readings are large."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from .._utils import collector_paused
from ..base import empty_features, fill_features, read_ids
from ..compose import SVOComposer, add_marks
from ..core import (
    ARGUMENTS,
    Phrases,
    Unknown,
    Vocabulary,
    report_unknown,
    unknown_words,
    with_readings,
)

_STRINGS_PER_PART = 8_000
_ROWS_PER_STRING = 3  # with more, the readings are small beside the features


def count_parts(phrases: Phrases) -> int:
    """How many parts keep the readings small; a plain word needs none."""
    strings = phrases.nouns.written + phrases.verbs.written
    n_to_read = len(strings) - sum(map(str.isalpha, strings))
    if len(phrases) > _ROWS_PER_STRING * n_to_read:
        return 1
    return max(round(n_to_read / _STRINGS_PER_PART), 1)


def compose_in_parts(
    phrases: Phrases,
    n_parts: int,
    read: Callable[[Phrases], Phrases],
    composition: SVOComposer,
) -> np.ndarray:
    """``composition.transform(read(phrases))``, with one report of unknown words."""
    phrases = replace(phrases, index=None)
    first = replace(read(_own_strings(phrases[:1])), reported=True)
    (row,), blocks = composition.transform(first), composition.blocks(first)
    features = empty_features((len(phrases), len(row)), row.dtype)
    words: set[str] = set()
    has_unknown, filled = np.zeros(len(phrases), dtype=bool), False

    @collector_paused()  # until the readings are gone again
    def fill(rows: np.ndarray) -> None:
        nonlocal filled
        part = read(_own_strings(phrases[rows]))
        if not part.reported and composition.handle_unknown != "ignore":
            found, has_unknown[rows], filled = unknown_words(
                part, read_ids(composition, part)
            )
            words.update(found)
        part, finish = replace(part, reported=True), partial(add_marks, composition)
        fill_features(features, rows, part, composition, blocks, finish)

    for rows in np.array_split(np.argsort(phrases.codes["verb"]), n_parts):
        fill(rows)
    report_unknown(Unknown(words, has_unknown, filled), composition.handle_unknown)
    return features


def _own_strings(phrases: Phrases) -> Phrases:
    """The same rows, without the strings of others."""
    nouns, arguments = _used(phrases.nouns, [phrases.codes[s] for s in ARGUMENTS])
    verbs, (predicates,) = _used(phrases.verbs, [phrases.codes["verb"]])
    codes = dict(zip(ARGUMENTS, arguments, strict=True), verb=predicates)
    return replace(phrases, nouns=nouns, verbs=verbs, codes=codes)


def _used(words: Vocabulary, codes: list[np.ndarray]) -> tuple[Vocabulary, np.ndarray]:
    """The strings that some code stands for, and the codes among those."""
    old = np.stack(codes)
    used = np.unique(old[old >= 0])
    new = np.where(old < 0, old, used.searchsorted(old)).astype(np.int32)
    written = [words.written[code] for code in used.tolist()]
    return with_readings(words.take(used), written), new
