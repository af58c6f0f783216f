"""Verb steps: from counted phrases to verb models. Each family has a folder."""

from .._utils import publish
from ._logistic import LogisticVerbMatrix

# Beside the estimator, these are the parts that the pretrained model is built from.
from ._roles import (
    CompactRoles,
    RoleVectorBuilder,
    by_their_verbs,
    fit_tensor,
    nearest_nouns,
    smoothed_ppmi,
)
from ._tucker import DistributionalVerbMatrix, TuckerCoreBuilder, tucker_core

publish(globals())
