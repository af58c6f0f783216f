"""The cost of a grid search, with and without the corpus's remembered fits."""

from collections.abc import Iterator
from unittest import mock

import numpy as np
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline

import sktensorcomp as stc
from sktensorcomp._utils import _memo
from sktensorcomp.datasets import fetch_gs2011

from ..wikipedia import DATA
from ._measure import Comparison, require, timed

SCALE = {"nouns": 3_000, "verbs": 200, "contexts": 1_000}  # the peer takes 41 fits


def comparisons(corpus: stc.Corpus) -> Iterator[Comparison]:
    gs = fetch_gs2011(data_home=DATA / "judgements")
    corpus = corpus.limit(**SCALE, keep=gs.data)

    def search(n_jobs: int | None = None) -> np.ndarray:
        words = make_pipeline(stc.PMIWeighter(), stc.KLNMF())
        fresh = corpus.limit()  # remembers nothing yet
        featurizer = stc.SVOVectorizer(fresh, words=words, handle_unknown="ignore")
        grid = {
            "featurizer__words__klnmf__n_components": [20, 100],
            "featurizer__verbs": [stc.TuckerCoreBuilder(), stc.LogisticVerbMatrix()],
            "featurizer__composition": ["relational", "frobenius_add"],
        }
        model = GridSearchCV(
            stc.PhraseSimilarity(featurizer), grid, cv=GroupKFold(5), n_jobs=n_jobs
        )
        return model.fit(gs.data, gs.target, groups=gs.groups).cv_results_[
            "mean_test_score"
        ]

    seconds, scores = timed(search, repeats=1)
    with mock.patch.object(_memo, "MAX_ENTRIES", 0):
        peer_seconds, expected = timed(search, repeats=1)
    parallel_seconds, parallel = timed(lambda: search(2), repeats=1)
    require(np.allclose([scores, parallel], expected, atol=1e-4), "the scores differ")
    work = "5-fold search of 8 candidates, " + ", ".join(
        f"{size:,} {name}" for name, size in SCALE.items()
    )
    peer = "the same with every corpus fit repeated"
    yield Comparison(work, peer, seconds, peer_seconds, target="4 times faster")
    note = "includes starting the workers; each makes its own fits, on one thread"
    yield Comparison(
        f"{work}, n_jobs=2", peer, parallel_seconds, peer_seconds, note=note
    )
