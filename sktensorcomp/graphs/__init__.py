"""Learning a low-rank tensor from the user's own triples."""

from .._utils import publish
from ._adapter import GraphAdapter
from ._graph import Graph, facts_in
from ._ranks import as_queries, filtered_ranks, index_of, known_answers

__all__ = ["Graph"]

publish(globals(), own_names=True)
