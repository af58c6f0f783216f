"""Verbs described by the nouns that fill their roles."""

from ._compact import CompactRoles
from ._estimator import RoleVectorBuilder
from ._fillers import by_their_verbs, nearest_nouns, smoothed_ppmi
from ._tensor_fit import fit_tensor
