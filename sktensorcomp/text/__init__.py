"""Extract phrases, triples and counts from CoNLL-U, spaCy documents and raw text."""

from .._utils import publish
from ._count import count_corpus
from ._extract import (
    extract_phrases,
    extract_triples,
    phrases_of_texts,
    triple_goal,
    triples_frame,
)
from ._raw_text import is_document
from ._sources import find_files, iterate, text_tasks
from ._stream import read_clauses

publish(globals())
