"""Reading many distinct strings a part at a time, since readings are large."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._utils import collector_paused
from ..base import BULK, BaseComposition, check_features_fit, read_ids
from ..core import (
    ARGUMENTS,
    Phrases,
    Unknown,
    Vocabulary,
    report_unknown,
    unknown_words,
    with_readings,
    word_table,
)

_STRINGS_PER_PART = 9_000
_ROWS_PER_STRING = 3  # with more, the readings are small beside the features


def count_parts(phrases: Phrases) -> int:
    """How many parts keep the readings small; a plain word needs none."""
    strings = phrases.nouns.written + phrases.verbs.written
    n_to_read = len(strings) - sum(map(str.isalpha, strings))
    if len(phrases) > _ROWS_PER_STRING * n_to_read:
        return 1
    return max(n_to_read // _STRINGS_PER_PART, 1)


def compose_in_parts(
    phrases: Phrases,
    n_parts: int,
    read: Callable[[Phrases], Phrases],
    composition: BaseComposition,
) -> np.ndarray:
    """``composition.transform(read(phrases))``, with one report of unknown words."""
    phrases = replace(phrases, index=None, in_bulk=len(phrases) >= BULK)
    words: set[str] = set()
    has_unknown, filled = np.zeros(len(phrases), dtype=bool), False
    width = sum(map(math.prod, composition.blocks_.values()))
    shape, dtype = (
        (len(phrases), width),
        word_table(read(_own_strings(phrases[:1]))).dtype,
    )
    check_features_fit(shape, dtype)
    features = np.empty(shape, dtype)

    @collector_paused()  # until the readings are gone again
    def fill(rows: np.ndarray) -> None:
        nonlocal filled
        part = read(_own_strings(phrases[rows]))
        if not part.reported and composition.handle_unknown != "ignore":
            found, has_unknown[rows], filled = unknown_words(
                part, read_ids(composition, part)
            )
            words.update(found)
        features[rows] = composition.transform(replace(part, reported=True))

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
