"""Containers: vocabularies, word tables and phrases."""

from .._utils import publish
from ._counts import (
    ROLE_CONTEXTS,
    add_up,
    compact,
    concatenate,
    cooccurrences,
    encoded,
    is_complete,
    noun_totals,
    role_contexts,
    triple_keys,
    used_words,
)
from ._phrases import ARGUMENTS, SLOTS, Candidate, Phrases, Reading, Slots
from ._words import (
    ABSENT,
    ABSENT_ID,
    PARTS,
    UNKNOWN_ID,
    Space,
    Vocabulary,
    WordTable,
    by_id,
    encode_words,
    is_text,
    name_key,
    normalize_word,
    visible,
    word_set,
)

publish(globals())
