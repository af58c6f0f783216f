"""Whole models, their storage, and one way to look into any of them."""

from .._utils import publish
from ._deduplicator import PhraseDeduplicator
from ._model_file import write_model
from ._pair_classifier import PhrasePairClassifier
from ._presets import PretrainedVerbs
from ._similarity import PhraseSimilarity, as_similarity
from ._storage import load_model, save_model
from ._streaming import map_blocks
from ._text_vectorizer import TextVectorizer
from ._vectorizer import SVOVectorizer
from ._view import (
    View,
    adapts,
    fitted_steps,
    known_words,
    plausibility_of,
    starts_with_words,
    unwrapped,
    view_of,
    walk_model,
)

publish(globals())
