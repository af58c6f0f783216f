"""Verb matrices that project the tensor of triples onto the words."""

from ._compression import Rank, check_rank, compress
from ._core import tucker_core
from ._distributional import DistributionalVerbMatrix
from ._estimator import TuckerCoreBuilder
from ._kernel import contract_sparsely
