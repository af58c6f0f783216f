"""What a fitted model learned. The plots need the ``plot`` extra."""

from .._utils import publish
from ._completion import complete_phrase
from ._description import describe_phrases
from ._displays import (
    FactorPairsDisplay,
    LossCurveDisplay,
    SimilarityDisplay,
    SimilarVerbsDisplay,
)
from ._factors import FactorPair, explain_similarity, top_factor_pairs
from ._neighbors import most_similar_phrases, most_similar_verbs, most_similar_words

__all__ = [
    "FactorPair",
    "FactorPairsDisplay",
    "LossCurveDisplay",
    "SimilarVerbsDisplay",
    "SimilarityDisplay",
]

publish(globals(), own_names=True)
