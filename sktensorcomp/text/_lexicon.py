"""Word frequencies of a corpus, and the vocabulary chosen from them."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ._clauses import Clauses
from ._labels import SERVES
from ._tally import Batch

AS_NOUN, AS_VERB, AS_CONTEXT = range(3)


class Selection(NamedTuple):
    """The words chosen for one use, most frequent first."""

    words: list[str]
    frequencies: np.ndarray
    rank: np.ndarray  # by lexicon id; -1 for a word that was not chosen


class Lexicon:
    """Gives words ids that hold across batches, and counts them for each use."""

    def __init__(self) -> None:
        self._id_of: dict[str, int] = {}
        self._frequencies = np.zeros((len(SERVES), 0), np.int64)

    def add(self, clauses: Clauses) -> tuple[np.ndarray, ...]:
        """Count a batch, and return it as the arrays that `rank_batch` takes."""
        id_of = self._id_of
        ids = np.array([id_of.setdefault(w, len(id_of)) for w in clauses.words], "i4")
        if len(id_of) > self._frequencies.shape[1]:
            self._frequencies = np.pad(self._frequencies, ((0, 0), (0, len(id_of))))
        tokens = ids[clauses.tokens]
        for frequencies, serves in zip(self._frequencies, SERVES, strict=True):
            np.add.at(frequencies, tokens[serves[clauses.tags]], 1)
        verb, role, noun = clauses.pairs.T
        pairs = np.stack([ids[verb], role, ids[noun]], axis=1)
        return tokens, clauses.tags, clauses.lengths, ids[clauses.triples], pairs

    def select(
        self,
        use: int,
        limit: int | None,
        keep: Collection[str] = (),
        drop: Collection[str] = (),
    ) -> Selection:
        """The `limit` most frequent words and those to keep; ties go by spelling."""
        words, frequencies = list(self._id_of), self._frequencies[use]
        found = [
            i for i in np.flatnonzero(frequencies).tolist() if words[i] not in drop
        ]
        ids = np.array(sorted(found, key=words.__getitem__), np.intp)
        ids = ids[np.argsort(-frequencies[ids], kind="stable")]
        is_chosen = np.isin(ids, [self._id_of.get(word, -1) for word in keep])
        is_chosen[:limit] = True
        ids = ids[is_chosen]
        rank = np.full(len(words), -1, np.int32)
        rank[ids] = np.arange(len(ids))
        return Selection([words[i] for i in ids.tolist()], frequencies[ids], rank)


def rank_batch(
    arrays: tuple[np.ndarray, ...],
    nouns: Selection,
    verbs: Selection,
    contexts: Selection,
) -> Batch:
    """Turn the ids that `Lexicon.add` returned into ranks in the vocabulary."""
    tokens, tags, lengths, triples, pairs = arrays
    noun, verb, context = (
        np.where(serves[tags], selection.rank[tokens], -1)
        for serves, selection in zip(SERVES, (nouns, verbs, contexts), strict=True)
    )
    triples[:, ::2], triples[:, 1] = (
        nouns.rank[triples[:, ::2]],
        verbs.rank[triples[:, 1]],
    )
    pairs[:, 0], pairs[:, 2] = verbs.rank[pairs[:, 0]], nouns.rank[pairs[:, 2]]
    rows = np.where(verb >= 0, verb + len(nouns.words), noun)
    return Batch(rows, context, lengths, triples, pairs)
