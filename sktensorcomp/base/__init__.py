"""The extension interface: subclass these to add a step of your own."""

from .._utils import publish
from ..core import Vocabulary
from ._calibration import rarity
from ._check import check_step
from ._held_out import FrequencyBuckets
from ._steps import (
    BaseComposition,
    BaseVerbStep,
    Block,
    StoredVerbs,
    empty_features,
    features_of,
    plausibilities,
    read_ids,
    verb_model_of,
    weights_of,
    word_block,
)
from ._verb_model import (
    KINDS,
    PREDICATE_AXES,
    SYMMETRIC_AXES,
    Role,
    VerbMatrices,
    VerbModel,
    bilinear_scores,
    check_matrices_fit,
    role_fit,
)
from ._word_step import BaseWordStep, feature_names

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
