"""Users' strings, kept as they were written until a table says what they are."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ._vocabulary import (
    ABSENT,
    Vocabulary,
    encode_words,
    name_key,
    visible,
    with_readings,
)

if TYPE_CHECKING:
    from ._phrases import Phrases


def encode_written(
    columns: Sequence[Sequence[str] | pl.Series],
) -> tuple[Vocabulary, list[np.ndarray]]:
    """``encode_words``, but with an id for each spelling, so a word may recur."""
    written, ids = encode_words(columns, _spelling)
    return with_readings(map(_folded, written), written), ids


def _folded(spelling: str) -> str:
    word = spelling.lower()
    return spelling if word == spelling else unicodedata.normalize("NFC", word)


def _spelling(string: str) -> str:
    if string.isalpha() and string.isascii():  # as most are
        return string
    string = unicodedata.normalize("NFC", visible(string))
    return ABSENT if string.lower() == ABSENT else string


def with_names(phrases: "Phrases", known: Vocabulary, *others: Vocabulary) -> "Phrases":
    """Take a noun for a known name if it has a capital, or is no other word."""
    words = list(phrases.nouns)
    for position, string in enumerate(phrases.nouns.written):
        if known.find(name := name_key(string)) >= 0 and (
            string != words[position]
            or all(each.find(string) < 0 for each in (known, *others))
        ):
            words[position] = name
    return replace(phrases, nouns=Vocabulary(words))
