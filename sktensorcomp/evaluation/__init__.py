"""Scorers, intervals and significance."""

from .._utils import publish
from ._agreement import compare_similarity, evaluate_similarity
from ._results import ComparisonResult, SimilarityResult
from ._scorers import plausibility_scorer

__all__ = [
    "ComparisonResult",
    "SimilarityResult",
    "compare_similarity",
    "evaluate_similarity",
    "plausibility_scorer",
]

publish(globals(), own_names=True)
