"""Make, limit, merge and save the counts that a model learns from."""

from .._utils import publish
from ._archive import (
    WrongFile,
    phrases_from_contents,
    phrases_to_contents,
    read_archive,
    table_from_contents,
    table_to_contents,
    write_archive,
)
from ._combine import limit_phrases
from ._corpus import Corpus, assemble_corpus, summary

publish(globals())
