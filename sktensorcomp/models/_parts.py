"""Reading many distinct strings a part at a time, since readings are large."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._utils import collector_paused
from ..base import BULK, BaseComposition, check_features_fit, read_ids
from ..core import (
    ARGUMENTS,
    SLOTS,
    Phrases,
    Unknown,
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
        if composition.handle_unknown != "ignore":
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
    vocabularies, codes = {}, {}
    for name, slots in (("nouns", ARGUMENTS), ("verbs", SLOTS[1:2])):
        words = getattr(phrases, name)
        used = np.unique([phrases.codes[slot] for slot in slots])
        used = used[used >= 0]
        strings = ([each[i] for i in used.tolist()] for each in (words, words.written))
        vocabularies[name] = with_readings(*strings)
        for slot in slots:
            old = phrases.codes[slot]
            codes[slot] = np.where(old < 0, old, used.searchsorted(old)).astype(
                np.int32
            )
    return replace(phrases, codes=codes, **vocabularies)
