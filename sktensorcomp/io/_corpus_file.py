"""A corpus as arrays and JSON. ``docs/formats.md`` describes the file."""

import numpy as np

from .._utils import StrPath
from ..core import SLOTS, Corpus, assemble_corpus, compact, phrases_from_ids
from ._archive import (
    read_archive,
    table_from_contents,
    table_to_contents,
    write_archive,
)

_FORMAT_VERSION = 1
_PARTS = ("triples", "pairs")


def write_corpus(corpus: Corpus, path: StrPath) -> None:
    """The work of ``Corpus.save``."""
    contents = table_to_contents(corpus.contexts)
    for name in _PARTS:
        phrases = getattr(corpus.counts, name)
        contents[f"{name}.nouns"] = phrases.nouns
        contents[f"{name}.verbs"] = phrases.verbs
        contents[f"{name}.ids"] = np.stack([phrases.codes[s] for s in SLOTS], axis=1)
        contents[f"{name}.counts"] = phrases.counts
    write_archive(path, "corpus", _FORMAT_VERSION, contents)


def read_corpus(path: StrPath) -> Corpus:
    """The work of ``Corpus.load``."""
    with read_archive(path, "corpus", _FORMAT_VERSION) as contents:
        fields = ("nouns", "verbs", "ids", "counts")
        triples, pairs = (
            compact(phrases_from_ids(**{f: contents[f"{name}.{f}"] for f in fields}))
            for name in _PARTS
        )
        return assemble_corpus(table_from_contents(contents), triples, pairs)
