"""What a fitted model learned. The plots need the ``plot`` extra."""

from .._utils import publish
from ._completion import complete_phrase
from ._description import describe_phrases
from ._explanation import explain_similarity
from ._factor_pairs_display import FactorPairsDisplay
from ._factors import FactorPair, top_factor_pairs
from ._loss_curve_display import LossCurveDisplay
from ._neighbors import most_similar_phrases, most_similar_verbs, most_similar_words
from ._similar_verbs_display import SimilarVerbsDisplay
from ._similarity_display import SimilarityDisplay

__all__ = [
    "FactorPair",
    "FactorPairsDisplay",
    "LossCurveDisplay",
    "SimilarVerbsDisplay",
    "SimilarityDisplay",
]

publish(globals(), own_names=True)
