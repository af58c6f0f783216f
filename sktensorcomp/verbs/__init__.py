"""Verb steps: from counted phrases to verb models."""

from .._utils import publish
from ._logistic import LogisticVerbMatrix
from ._role_models import CompactRoles
from ._role_tensor import fit_tensor
from ._roles import RoleVectorBuilder, by_their_verbs, nearest_nouns, smoothed_ppmi
from ._tucker import DistributionalVerbMatrix, TuckerCoreBuilder
from ._tucker_core import tucker_core

publish(globals())
