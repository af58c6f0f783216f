"""The extension interface: subclass these to add a step of your own."""

from .._utils import publish
from ..core import VerbMatrices, VerbModel, Vocabulary
from ._batches import empty_features, fill_features
from ._blocks import Block, feature_names, weights_of, word_block
from ._check import check_step
from ._composition import BaseComposition, read_ids
from ._frequency_buckets import FrequencyBuckets
from ._mixins import GivesPhrases, TakesPhrases
from ._verb_step import BaseVerbStep, StoredVerbs
from ._word_step import BaseWordStep

__all__ = [
    "BaseComposition",
    "BaseVerbStep",
    "BaseWordStep",
    "Block",
    "StoredVerbs",
    "VerbMatrices",
    "VerbModel",
    "Vocabulary",
    "check_step",
]

publish(globals(), own_names=True)
