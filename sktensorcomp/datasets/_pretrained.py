"""The pretrained model's arrays. ``data/pretrained.md`` says where they are from."""

from functools import cache
from importlib.resources import as_file, files

from ..core import Corpus, VerbModel, assemble_corpus, limit_phrases, pairs_in
from ..io import phrases_from_contents, read_model
from ._wikipedia import load_wikipedia


@cache
def load_pretrained() -> tuple[Corpus, VerbModel]:
    """The word vectors with a sample of the triples, and the verbs' model."""
    resource = files(__package__) / "data" / "pretrained.model"
    with as_file(resource) as path, read_model(path) as (table, verbs, contents):
        sample = phrases_from_contents("sample", contents)
    assert verbs is not None
    return assemble_corpus(table, sample, pairs_in(sample)), verbs


@cache
def pretrained_words_with_counts() -> Corpus:
    """The same vectors with the bundled counts, from which a verb step can learn."""
    table, counts = load_pretrained()[0].contexts, load_wikipedia().counts
    known = (
        limit_phrases(each, table.nouns, table.verbs)
        for each in (counts.triples, counts.pairs)
    )
    return assemble_corpus(table, *known)
