"""Word steps: from counts to vectors."""

from .._utils import publish
from ._distiller import WordDistiller
from ._klnmf import KLNMF
from ._on_words import OnWords
from ._weighting import ContextSelector, PMIWeighter, TTestWeighter
from ._whitened_svd import NEGLIGIBLE, WhitenedSVD, singular_axes, supported_rank

publish(globals())
