"""What a modifier means, learned from the nouns that it is seen with."""

import numpy as np
from scipy import sparse

from ..core import Vocabulary, WordTable

# benchmarks/reading.py measures these on the development set of two-word phrases.
_TYPICAL_NOUNS = 64
TOTAL_WEIGHT = 2.0  # beside 1 for the word's own row: a mean of unit rows is short
_LITTLE_EVIDENCE = 20.0


class Modifiers:
    """*Red* moves a noun towards the things that are called red."""

    def __init__(self, table: WordTable) -> None:
        self.words = Vocabulary()
        if (phrases := table.modifiers) is None:
            return
        folded = list(map(str.lower, phrases.nouns))
        self.words = Vocabulary(sorted(set(folded)))
        modifiers = self.words.ids(folded)[phrases.codes["subject"]]
        nouns, counts = phrases.ids("object", table.nouns), phrases.counts
        is_adjective = phrases.codes["verb"] == phrases.verbs.find("amod")
        size = len(self.words)
        self._totals = np.bincount(modifiers, counts, size)
        self._as_adjective = np.bincount(modifiers, counts * is_adjective, size)
        known = nouns >= 0
        cells = counts[known], (modifiers[known], nouns[known])
        self._counts = sparse.csr_array(cells, shape=(size, len(table.nouns)))
        self._noun_shares = self._counts.sum(axis=0) / max(counts[known].sum(), 1e-12)

    def adjective_share(self, word: str) -> float | None:
        """How often it modifies as an adjective, and not as a noun; None if never."""
        if (i := self.words.find(word)) < 0 or not self._totals[i]:
            return None
        return self._as_adjective[i] / self._totals[i]

    def typical_nouns(self, word: str) -> list[tuple[int, float]]:
        """The nouns that it picks out most, with their weights."""
        if (i := self.words.find(word)) < 0:
            return []
        cells = slice(*self._counts.indptr[i : i + 2])
        nouns, counts = self._counts.indices[cells], self._counts.data[cells]
        pmi = np.log(counts / counts.sum() / self._noun_shares[nouns])
        weights = np.log1p(counts) * pmi
        top = np.argsort(-weights, kind="stable")[:_TYPICAL_NOUNS]
        top = top[weights[top] > 0]
        weights = TOTAL_WEIGHT * weights[top] / (weights[top].sum() + _LITTLE_EVIDENCE)
        return list(zip(nouns[top].tolist(), weights.tolist(), strict=True))
