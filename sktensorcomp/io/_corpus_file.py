"""A corpus as arrays and JSON. ``docs/formats.md`` describes the file."""

from .._utils import StrPath
from ..core import Corpus, assemble_corpus
from ._archive import (
    phrases_from_contents,
    phrases_to_contents,
    read_archive,
    table_from_contents,
    table_to_contents,
    write_archive,
)

_FORMAT_VERSION = 2
_COUNTS = ("triples", "pairs", "intransitives")


def write_corpus(corpus: Corpus, path: StrPath) -> None:
    """The work of ``Corpus.save``."""
    contents = table_to_contents(corpus.contexts)
    for name in _COUNTS:
        contents |= phrases_to_contents(name, getattr(corpus.counts, name))
    write_archive(path, "corpus", _FORMAT_VERSION, contents)


def read_corpus(path: StrPath) -> Corpus:
    """The work of ``Corpus.load``."""
    with read_archive(path, "corpus", _FORMAT_VERSION) as contents:
        names = _COUNTS[:2] if contents["version"] == 1 else _COUNTS
        counts = (phrases_from_contents(name, contents) for name in names)
        return assemble_corpus(table_from_contents(contents), *counts)
