"""From users' strings to weights over a table's rows, and flags."""

from .._utils import publish
from ._grammar import Grammar, checked_function_words, make_grammar
from ._input import (
    PAIR_COLUMNS,
    GivesPhrases,
    TakesPhrases,
    as_phrase_pairs,
    as_phrases,
    check_fitted,
    check_verb_column,
    holds_phrases,
    note_names,
)
from ._lexicon import NOISE_RATIO, check_language, is_in_dictionary, lemma
from ._reader import (
    WordLookup,
    argument_terms,
    check_lengths,
    lexicon_of,
    own_prepositions,
    read_phrases,
    with_model_verbs,
)
from ._terms import Argument, term_vectors, weight_matrix
from ._training_rows import as_training_rows, in_head_words
from ._unknown import (
    Tally,
    check_handle_unknown,
    is_reported,
    one_warning,
    report_unknown,
    tallied,
    unknown_heads,
    unknown_in_slot,
    unknown_words,
)
from ._wording import comparative, inflected, participle

publish(globals())
