"""The cost of a grid search: without remembered fits, with them, and with two jobs."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock

import numpy as np
from joblib.externals.loky import get_reusable_executor
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils import Bunch

import sktensorcomp as stc
from sktensorcomp._utils import uncached
from sktensorcomp.datasets import fetch_gs2011

from ..wikipedia import DATA
from ._measure import Comparison, require, timed

SCALE = {"nouns": 3_000, "verbs": 200, "contexts": 1_000}  # the peer takes 41 fits
WARM_UP_SCALE = {"nouns": 200, "verbs": 20, "contexts": 200}
REPEATS = 3


def comparisons(corpus: stc.Corpus) -> Iterator[Comparison]:
    gs = fetch_gs2011(data_home=DATA / "judgements")
    corpus = corpus.limit(**SCALE, keep=gs.data)
    small, runs = corpus.limit(**WARM_UP_SCALE, keep=gs.data), []
    # In turns, since a machine's speed drifts.
    for n_jobs, warm_up_jobs in [(1, 1), (2, 2), (2, 1)] * REPEATS:
        with empty_cache_and_no_workers():
            timed_search(small, gs, warm_up_jobs)  # loads the imports and the kernels
            stc.clear_cache()
            runs.append(timed_search(corpus, gs, n_jobs))
    times, scores = zip(*runs, strict=True)
    one_job, warm, cold = np.median(np.reshape(times, (REPEATS, -1)), axis=0)
    with uncached():
        repeated, expected = timed_search(corpus, gs, n_jobs=None)
    require(np.allclose(scores, expected, atol=1e-4), "the scores differ")

    work = "A search of 40 fits"
    yield Comparison(work, "The same without the cache", one_job, repeated)
    yield Comparison("That search with `n_jobs=2`", "One job", cold, one_job)
    yield Comparison("With its workers started", "One job", warm, one_job)


def timed_search(
    corpus: stc.Corpus, gs: Bunch, n_jobs: int | None
) -> tuple[float, np.ndarray]:
    """The seconds, refit included, and the candidates' scores."""
    words = make_pipeline(stc.PMIWeighter(), stc.KLNMF())
    fresh = corpus.limit()  # which has not been hashed yet
    featurizer = stc.SVOVectorizer(fresh, words=words, handle_unknown="ignore")
    grid = {
        "featurizer__words__klnmf__n_components": [20, 100],
        "featurizer__verbs": [stc.TuckerCoreBuilder(), stc.LogisticVerbMatrix()],
        "featurizer__composition": ["relational", "frobenius_add"],
    }
    search = GridSearchCV(
        stc.PhraseSimilarity(featurizer), grid, cv=GroupKFold(5), n_jobs=n_jobs
    )
    seconds, _ = timed(lambda: search.fit(gs.data, gs.target, groups=gs.groups), 1)
    return seconds, search.cv_results_["mean_test_score"]


@contextmanager
def empty_cache_and_no_workers() -> Iterator[None]:
    """Workers keep the environment that they start in, and remember their fits."""
    get_reusable_executor().shutdown()
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, SKTENSORCOMP_CACHE_DIR=folder),
    ):
        os.environ.pop("SKTENSORCOMP_CACHE_MB", None)  # until the patch is undone
        try:
            yield
        finally:
            get_reusable_executor().shutdown()
