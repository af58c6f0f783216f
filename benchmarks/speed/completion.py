"""complete_phrase beside one matrix-vector product over as many words."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sktensorcomp import SVOVectorizer, complete_phrase

from ._measure import Comparison, require, timed

WIDTH = 256 + 152  # a word vector and a filler vector


def comparisons(corpus: object) -> Iterator[Comparison]:
    model = SVOVectorizer().fit()
    nouns, verbs = (
        model.pipeline_["lookup"].table_.nouns,
        model.pipeline_["verbs"].verbs_,
    )
    given = list(nouns[::2])
    for work, phrase, words in (
        ("Completing a subject", ("?", "cut", "onion"), nouns),
        ("Completing an object", ("chef", "cut", "?"), nouns),
        ("Completing a verb", ("chef", "?", "onion"), verbs),
        ("With `candidates`", ("chef", "cut", "?"), given),
    ):
        candidates = given if words is given else None
        complete = partial(complete_phrase, model, phrase, candidates=candidates)
        every = [tuple(w if each == "?" else each for each in phrase) for w in words]
        best = words[model.score_samples(every).argmax()]
        require(complete()[0][0] == best, "the best words differ")
        matrix = np.random.default_rng(0).random((len(words), WIDTH), np.float32)
        seconds, peer_seconds = (
            timed(lambda f=f: [f() for _ in range(100)], 5)[0]
            for f in (complete, partial(np.dot, matrix, matrix[0]))
        )
        yield Comparison(work, "One matrix-vector product", seconds, peer_seconds)
