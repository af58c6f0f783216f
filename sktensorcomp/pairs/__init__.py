"""Comparing phrases slot with slot, and grouping those that state one fact."""

from ._groups import (
    Neighbors,
    best_of_each,
    chunks,
    cliques,
    distinct_pairs,
    local_chunks,
)
from ._networks import Networks, load_networks, networks_from_contents
from ._statements import RELATIONS, Comparison, Statements
