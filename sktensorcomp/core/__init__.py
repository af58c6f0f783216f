"""Containers: vocabularies, word tables and phrases."""

from .._utils import publish
from ._counts import (
    NO_PHRASES,
    ROLE_CONTEXTS,
    ROLES,
    ClauseCounts,
    add_up,
    compact,
    concatenate,
    cooccurrences,
    encoded,
    is_complete,
    noun_totals,
    pairs_in,
    role_contexts,
    triple_keys,
    used_words,
)
from ._phrases import ARGUMENTS, SLOTS, Candidate, Phrases, Reading, Slots
from ._words import (
    ABSENT,
    ABSENT_ID,
    CONTINUES,
    PARTS,
    REMEMBERED_WORDS,
    UNKNOWN_ID,
    Part,
    StackedRows,
    Vocabulary,
    WordTable,
    by_id,
    distinct_values,
    encode_words,
    is_text,
    name_key,
    normalize_word,
    parts_of,
    split_into_pieces,
    table_of,
    visible,
    without_accents,
    word_set,
)

publish(globals())
