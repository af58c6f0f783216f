"""Rebuild the shipped arrays from the counts: ``python -m benchmarks.pretrained``."""

from dataclasses import replace

import numpy as np

from sktensorcomp import Corpus, WordTable
from sktensorcomp._utils import quantized
from sktensorcomp.core import (
    ABSENT_ID,
    PARTS,
    Phrases,
    Vocabulary,
    add_up,
    compact,
    encoded,
    is_complete,
    used_words,
)
from sktensorcomp.corpus import phrases_to_contents
from sktensorcomp.models import write_model

from ..wikipedia import ROOT
from . import verbs, words
from .counts import united_corpus
from .teachers import TEACHERS

# At these frequencies a word's vector has 71% of a rare word's length.
FREQUENT = {"noun": 300_000, "verb": 100_000, "adjective": 300_000}
_SAMPLE_SIZE = 10_000


def word_table(frequencies: dict[str, dict[str, float]], rows: words.Rows) -> WordTable:
    """Frequent words say less, so they get shorter rows."""
    fields = {}
    for part in PARTS:
        counts = np.array(list(frequencies[part].values()))
        lengths = (1 + counts / FREQUENT[part]) ** -0.5
        fields[f"{part}s"] = Vocabulary(frequencies[part])
        fields[f"{part}_rows"] = quantized(rows[part] * lengths[:, None])
        fields[f"{part}_frequencies"] = counts
    return WordTable(**fields)


def known_clauses(corpus: Corpus, table: WordTable) -> Phrases:
    """The clauses in the table's nouns, with any other noun left absent."""
    clauses = corpus.counts.clauses
    verbs = used_words(clauses.verbs, clauses.codes["verb"])
    clauses = encoded(clauses, table.nouns, verbs)
    codes = {slot: np.maximum(ids, ABSENT_ID) for slot, ids in clauses.codes.items()}
    return replace(add_up(replace(clauses, codes=codes)), table=table)


def sample_of(clauses: Phrases) -> Phrases:
    """Triples for a composition that learns something in ``fit``."""
    triples = clauses[is_complete(clauses)]
    rows = np.random.default_rng(0).choice(len(triples), _SAMPLE_SIZE, replace=False)
    return compact(triples[rows])


def main() -> None:
    corpus = united_corpus()
    frequencies = words.vocabulary(corpus)
    lists = {part: list(each) for part, each in frequencies.items()}
    counts = words.from_counts(corpus.contexts, lists)
    teachers = {n: words.from_teacher(n, corpus.contexts, lists) for n in TEACHERS}
    rows = words.word_vectors(counts, teachers)

    kept = words.distinct_nouns(lists["noun"], counts["noun"])
    for noun in np.array(lists["noun"])[~kept]:
        del frequencies["noun"][noun]
    table = word_table(frequencies, rows | {"noun": rows["noun"][kept]})
    clauses = known_clauses(corpus, table)
    model = verbs.verb_model(
        clauses, verbs.filler_vectors(clauses, counts["noun"][kept])
    )

    path = ROOT / "sktensorcomp/datasets/data/pretrained.model"
    write_model(path, table, model, phrases_to_contents("sample", sample_of(clauses)))
    print(f"{path.name}: {path.stat().st_size:,} bytes; {table!r}; {model!r}")


if __name__ == "__main__":
    main()
