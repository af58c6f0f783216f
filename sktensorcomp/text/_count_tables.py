"""From the summed matrices of `count_batch` to a Corpus."""

import numpy as np
import polars as pl
from scipy import sparse

from ..core import ROLES, Corpus, Vocabulary, WordTable
from ._lexicon import Chosen


def assemble(
    chosen: Chosen,
    windows: sparse.csr_array,
    triples: sparse.csr_array,
    pairs: sparse.csr_array,
    modifiers: sparse.csr_array,
) -> Corpus:
    nouns = pl.Series(chosen.nouns.words, dtype=pl.String)
    verbs = pl.Series(chosen.predicates.words, dtype=pl.String)
    words = pl.Series(chosen.adjectives.words + chosen.nouns.words, dtype=pl.String)
    relations = pl.Series(["amod", "compound"])
    return Corpus.from_tables(
        _word_table(windows, chosen),
        _frame(triples, verb=verbs, subject=nouns, object=nouns),
        _frame(pairs, verb=verbs, role=pl.Series(ROLES), noun=nouns),
        _frame(modifiers, noun=nouns, relation=relations, modifier=words),
    )


def _word_table(counts: sparse.csr_array, chosen: Chosen) -> WordTable:
    if counts.nnz == 0:
        raise ValueError(
            "No noun or verb has a context word near it. Widen the window, raise the "
            "limit on contexts or shorten the stop list."
        )
    if counts.data.max() <= np.iinfo(np.int32).max:
        counts = counts.astype(np.int32)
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


def _frame(counts: sparse.csr_array, **words: pl.Series) -> pl.DataFrame:
    """Undo the packing of three columns into a matrix; `words` name and spell them."""
    cells = counts.tocoo()
    *_, last = words.values()
    ids = cells.row, *np.divmod(cells.col, len(last))
    columns = {
        name: spellings.gather(positions)
        for (name, spellings), positions in zip(words.items(), ids, strict=True)
    }
    return pl.DataFrame(columns | {"count": cells.data})
