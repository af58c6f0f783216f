"""A corpus as arrays and JSON. ``docs/formats.md`` describes the file."""

from typing import Any

from .._utils import StrPath
from ..core import WordTable
from ..io import (
    phrases_from_contents,
    phrases_to_contents,
    read_archive,
    table_from_contents,
    table_to_contents,
    write_archive,
)
from ._clause_counts import ClauseCounts

_FORMAT_VERSION = 2
_COUNTS = ("triples", "pairs", "intransitives")


def write_corpus(table: WordTable, counts: ClauseCounts, path: StrPath) -> None:
    """Do the work of ``Corpus.save``."""
    contents = table_to_contents(table)
    for name in _COUNTS:
        contents |= phrases_to_contents(name, getattr(counts, name))
    write_archive(path, "corpus", _FORMAT_VERSION, contents)


def read_corpus(path: StrPath) -> tuple[Any, ...]:
    """Return the word table and the counts that ``write_corpus`` stored."""
    with read_archive(path, "corpus", _FORMAT_VERSION) as contents:
        counts = (phrases_from_contents(name, contents) for name in _COUNTS)
        return table_from_contents(contents), *counts
