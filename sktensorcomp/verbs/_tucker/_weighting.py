"""The weights that triples get in a verb's matrix."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from ...core import Phrases
from ...words import PMIWeighter


def weighted_tensor(weighting: Any, phrases: Phrases) -> sparse.coo_array:
    """The verb x subject x object tensor of distinct triples."""
    if not hasattr(weighting, "fit_transform") and not (
        isinstance(weighting, str) and weighting in ("pmi", "count", "uniform")
    ):
        raise ValueError(
            "weighting must be 'pmi', 'count', 'uniform' or a PMIWeighter; got "
            f"{weighting!r}."
        )
    values = np.ones(len(phrases)) if weighting == "uniform" else phrases.counts
    cells = tuple(phrases.codes[slot] for slot in ("verb", "subject", "object"))
    shape = len(phrases.verbs), len(phrases.nouns), len(phrases.nouns)
    tensor = sparse.coo_array((values, cells), shape=shape)
    if weighting in ("count", "uniform"):
        return tensor
    weighter = PMIWeighter() if weighting == "pmi" else clone(weighting)
    return weighter.set_output(transform="default").fit_transform(tensor)
