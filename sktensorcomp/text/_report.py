"""What was wrong with a batch of sentences."""

import numpy as np

from ._conllu import Sentences
from ._faults import Report


def report_on(sentences: Sentences, fault: np.ndarray) -> Report:
    """`fault` is that of `sentences`, with what the rules have added."""
    faulty = np.flatnonzero(fault)
    sentence = np.searchsorted(sentences.bounds, faulty, side="right")
    faulty = faulty[np.unique(sentence, return_index=True)[1]]
    return Report(fault[faulty], sentences.position[faulty])
