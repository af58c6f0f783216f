"""Verb steps: from counted phrases to verb models. Each family has a folder."""

from .._utils import publish
from ._logistic import LogisticVerbMatrix
from ._roles import RoleVectorBuilder
from ._tucker import DistributionalVerbMatrix, TuckerCoreBuilder, tucker_core

publish(globals())
