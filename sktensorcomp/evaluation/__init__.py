"""Scorers, intervals and significance."""

from .._utils import publish
from ._completion import evaluate_completion, filtered_rank_scorer
from ._pairs import (
    compare_similarity,
    evaluate_contrasts,
    evaluate_labelled_pairs,
    evaluate_similarity,
)
from ._phrases import evaluate_features, evaluate_plausibility, plausibility_scorer
from ._results import ComparisonResult, EvaluationResult, SimilarityResult

__all__ = [
    "ComparisonResult",
    "EvaluationResult",
    "SimilarityResult",
    "compare_similarity",
    "evaluate_completion",
    "evaluate_contrasts",
    "evaluate_features",
    "evaluate_labelled_pairs",
    "evaluate_plausibility",
    "evaluate_similarity",
    "filtered_rank_scorer",
    "plausibility_scorer",
]

publish(globals(), own_names=True)
