"""Scorers, intervals and significance."""

from .._utils import publish
from ._agreement import compare_similarity, evaluate_similarity
from ._pairs import evaluate_contrasts, evaluate_labelled_pairs
from ._phrases import evaluate_features, evaluate_plausibility
from ._results import ComparisonResult, EvaluationResult, SimilarityResult
from ._scorers import plausibility_scorer

__all__ = [
    "ComparisonResult",
    "EvaluationResult",
    "SimilarityResult",
    "compare_similarity",
    "evaluate_contrasts",
    "evaluate_features",
    "evaluate_labelled_pairs",
    "evaluate_plausibility",
    "evaluate_similarity",
    "plausibility_scorer",
]

publish(globals(), own_names=True)
