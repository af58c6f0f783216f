"""Word steps: from counts to vectors."""

from .._utils import publish
from ._context_selector import ContextSelector
from ._klnmf import KLNMF
from ._on_words import OnWords
from ._pmi import PMIWeighter
from ._svd_solver import principal_axes, supported_rank, top_axes
from ._ttest import TTestWeighter
from ._whitened_svd import WhitenedSVD

publish(globals())
