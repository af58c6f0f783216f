"""Verb steps: from counted phrases to verb models."""

from .._utils import publish
from ._logistic import LogisticVerbMatrix
from ._paraphrases import ask_teacher
from ._role_models import (
    FillerModel,
    SmoothedTensor,
    add_attested_neighbors,
    predicate_inputs,
    predicate_words,
    rows_or_zeros,
    word_counts,
)
from ._roles import RoleVectorBuilder
from ._tucker import DistributionalVerbMatrix, TuckerCoreBuilder, tucker_core

publish(globals())
