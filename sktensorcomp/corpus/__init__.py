"""The counts that a model learns from: making, cutting, merging and saving them."""

from .._utils import publish
from ._clause_counts import ROLES, pairs_in
from ._corpus import Corpus, assemble_corpus, summary
from ._limit import limit_phrases

publish(globals())
