"""Generate a small synthetic corpus with known structure."""

from numbers import Integral

import numpy as np
import polars as pl
from sklearn.utils import check_random_state, check_scalar

from ..corpus import Corpus

_NOISE = 0.02  # a word's weight outside its topic


def make_corpus(
    n_nouns: int = 60,
    n_verbs: int = 12,
    n_contexts: int = 40,
    n_triples: int = 3000,
    *,
    n_topics: int = 4,
    random_state: int | np.random.RandomState | None = 0,
) -> Corpus:
    """Draw a corpus in which each verb links one topic's nouns to another's.

    The words are ``noun0``, ``verb0``, ``context0`` and so on. Number ``i`` belongs
    to topic ``i % n_topics``. A verb takes its subjects from its own topic, and its
    objects from topic ``(i + 1 + i // n_topics) % n_topics``.

    Parameters
    ----------
    n_nouns, n_verbs, n_contexts : int, default=60, 12 and 40
        The sizes of the vocabulary.
    n_triples : int, default=3000
        How many clauses to draw. Repeated ones add up.
    n_topics : int, default=4
        The number of topics.
    random_state : int, RandomState or None, default=0
        The seed.

    Returns
    -------
    Corpus

    See Also
    --------
    load_wikipedia : Counts of real words.

    Examples
    --------
    >>> from sktensorcomp.datasets import make_corpus
    >>> make_corpus()
    Corpus(60 nouns, 12 verbs, 40 contexts, ... triples, ... pairs)
    """
    sizes = {"n_nouns": n_nouns, "n_verbs": n_verbs, "n_contexts": n_contexts}
    for name, size in {**sizes, "n_triples": n_triples, "n_topics": n_topics}.items():
        check_scalar(size, name, Integral, min_val=1)
    rng = check_random_state(random_state)
    nouns, verbs, contexts = (
        np.array([f"{name}{i}" for i in range(size)])
        for name, size in zip(("noun", "verb", "context"), sizes.values(), strict=True)
    )

    def affinity(topics: np.ndarray, n_words: int) -> np.ndarray:
        weights = np.where(topics[:, None] == np.arange(n_words) % n_topics, 1, _NOISE)
        return weights * rng.gamma(2, size=weights.shape)

    topics = np.r_[:n_nouns, :n_verbs] % n_topics
    counts = rng.poisson(10 * affinity(topics, n_contexts))
    counts[np.arange(len(topics)), topics % n_contexts] += 1  # no word is left empty
    context_table = pl.DataFrame(
        {
            "word": np.repeat([*nouns, *verbs], n_contexts),
            "pos": np.repeat(["NOUN"] * n_nouns + ["VERB"] * n_verbs, n_contexts),
            "context": np.tile(contexts, len(topics)),
            "count": counts.ravel(),
        }
    )

    verb_ids, numbers = np.arange(n_triples) % n_verbs, np.arange(n_verbs)
    triples = {"verb": verbs[verb_ids]}
    for role, shift in (("subject", 0), ("object", 1 + numbers // n_topics)):
        drawn = np.empty(n_triples, dtype=int)
        for verb, weights in enumerate(affinity((numbers + shift) % n_topics, n_nouns)):
            own = drawn[verb::n_verbs]
            own[:] = rng.choice(n_nouns, len(own), p=weights / weights.sum())
        triples[role] = nouns[drawn]
    return Corpus.from_tables(context_table, pl.DataFrame(triples))
