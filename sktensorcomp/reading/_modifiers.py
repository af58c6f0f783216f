"""What a modifier means, learned from the nouns that it is seen with."""

import numpy as np
from scipy import sparse

from ..core import NO_MIXTURE, Mixture, Vocabulary, WordTable, mixture_of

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
        self._weights = _weighted(sparse.csr_array(cells, (size, len(table.nouns))))

    def adjective_share(self, word: str) -> float | None:
        """How often it modifies as an adjective, and not as a noun; None if never."""
        if (i := self.words.find(word)) < 0 or not self._totals[i]:
            return None
        return self._as_adjective[i] / self._totals[i]

    def typical_nouns(self, word: str) -> Mixture:
        """The nouns that it picks out most, with their weights."""
        if (i := self.words.find(word)) < 0:
            return NO_MIXTURE
        cells = slice(self._weights.indptr[i], self._weights.indptr[i + 1])
        nouns, weights = self._weights.indices[cells], self._weights.data[cells]
        if len(nouns) > _TYPICAL_NOUNS:
            top = np.argsort(-weights, kind="stable")[:_TYPICAL_NOUNS]
            nouns, weights = nouns[top], weights[top]
        weights = weights * (TOTAL_WEIGHT / (weights.sum() + _LITTLE_EVIDENCE))
        return mixture_of(zip(nouns.tolist(), weights.tolist(), strict=True))


def _weighted(counts: sparse.csr_array) -> sparse.csr_array:
    """Log counts times positive PMI, in place."""
    counts.eliminate_zeros()
    totals = counts.sum(axis=1).repeat(np.diff(counts.indptr))
    noun_shares = counts.sum(axis=0) / max(counts.sum(), 1e-12)
    pmi = np.log(counts.data / totals / noun_shares[counts.indices])
    counts.data = np.log1p(counts.data) * np.maximum(pmi, 0)
    counts.eliminate_zeros()
    return counts
