"""From the summed matrices of `count_batch` to a Corpus."""

import numpy as np
from scipy import sparse

from ..core import ABSENT_ID, SLOTS, Phrases, Vocabulary, WordTable, compact
from ..corpus import ROLES, Corpus, assemble_corpus
from ._word_counter import Chosen

_RELATIONS = Vocabulary(("amod", "compound"))


def assemble(
    chosen: Chosen,
    windows: sparse.csr_array,
    triples: sparse.csr_array,
    pairs: sparse.csr_array,
    modifiers: sparse.csr_array,
) -> Corpus:
    """What `Corpus.from_tables` would make, without spelling out every row."""
    nouns, verbs = Vocabulary(chosen.nouns.words), Vocabulary(chosen.predicates.words)
    verb, subject, object_, counts = _unpack(triples, len(nouns))
    complete = _phrases(nouns, verbs, counts, subject, verb, object_)

    verb, role, noun, counts = _unpack(pairs, len(nouns))
    is_object = role == ROLES.index("object")
    subject, object_ = (np.where(m, ABSENT_ID, noun) for m in (is_object, ~is_object))
    halves = _phrases(nouns, verbs, counts, subject, verb, object_)
    is_intransitive = role == ROLES.index("intransitive_subject")

    words = Vocabulary(chosen.adjectives.words + chosen.nouns.words)
    noun, relation, modifier, counts = _unpack(modifiers, len(words))
    noun += len(chosen.adjectives.words)
    modified = _phrases(words, _RELATIONS, counts, modifier, relation, noun)
    return assemble_corpus(
        _word_table(windows, chosen).with_modifiers(compact(modified)),
        *map(compact, (complete, halves[~is_intransitive], halves[is_intransitive])),
    )


def _word_table(counts: sparse.csr_array, chosen: Chosen) -> WordTable:
    """`counts` are by context, since turning them over is the fastest way to sort."""
    if counts.nnz == 0:
        raise ValueError(
            "No noun or verb has a context word near it. Widen the window, raise the "
            "limit on contexts or shorten the stop list."
        )
    if counts.data.max() <= np.iinfo(np.int32).max:
        counts.data = counts.data.astype(np.int32)
    counts = counts.T.tocsr()
    nouns, verbs, adjectives, contexts, _ = chosen
    first_verb, first_adjective = np.cumsum(chosen.sizes()[:2])
    has_adjectives = bool(adjectives.words)
    return WordTable(
        Vocabulary(nouns.words),  # which keeps the capitals of names
        counts[:first_verb],
        verbs.words,
        counts[first_verb:first_adjective],
        columns=contexts.words,
        noun_frequencies=nouns.frequencies,
        verb_frequencies=verbs.frequencies,
        adjectives=adjectives.words,
        adjective_rows=counts[first_adjective:],
        adjective_frequencies=adjectives.frequencies if has_adjectives else None,
    )


def _unpack(counts: sparse.csr_array, n_third: int) -> tuple[np.ndarray, ...]:
    """The three columns of ids that were packed into a matrix, and their counts."""
    cells = counts.tocoo()
    ids = cells.row, *np.divmod(cells.col, n_third)
    return *(each.astype(np.int32) for each in ids), cells.data.astype(np.float64)


def _phrases(
    nouns: Vocabulary, verbs: Vocabulary, counts: np.ndarray, *codes: np.ndarray
) -> Phrases:
    return Phrases(nouns, verbs, dict(zip(SLOTS, codes, strict=True)), counts)
