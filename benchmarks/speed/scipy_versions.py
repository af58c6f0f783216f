"""The two routines that the package writes itself, beside the same work by SciPy."""

from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.stats import spearmanr

import sktensorcomp as stc
from sktensorcomp._utils import bootstrap_interval
from sktensorcomp.verbs._logistic import _solvers

from ._measure import Comparison, require, timed

N_VERBS, N_PAIRS, N_RATERS, N_RESAMPLES = 200, 200, 12, 2000


def comparisons(corpus: stc.Corpus) -> Iterator[Comparison]:
    yield conjugate_gradients(corpus)
    yield bootstrap()


def scipy_newton_step(features, residual, curvature, rtol):
    """The symmetric form of ``(I + curvature G) step = -residual``."""
    root = np.sqrt(curvature)
    system = LinearOperator(
        (len(root),) * 2,
        lambda x: x + root * features.times_gram(root * x),
        dtype=root.dtype,
    )
    step = root * cg(system, -residual / root, rtol=rtol)[0]
    return step, features.times_gram(step)


def conjugate_gradients(corpus: stc.Corpus) -> Comparison:
    cut = corpus.limit(verbs=N_VERBS)
    words = stc.SVOVectorizer.polajnar_2014(cut, composition="add", verbs=None).fit()
    phrases = words.pipeline_[:2].transform(cut.triples)

    def fit() -> np.ndarray:
        # A corpus remembers only fits whose seed is a number.
        step = stc.LogisticVerbMatrix(random_state=np.random.RandomState(0))
        return step.fit(phrases).verb_matrices_

    fit()  # compiles
    seconds, ours = timed(fit, repeats=5)
    peers = {}
    for rtol in (0.3, 0.1, 0.03, 0.01):
        with patch.object(
            _solvers, "_newton_step", partial(scipy_newton_step, rtol=rtol)
        ):
            peers[rtol], theirs = timed(fit, repeats=5)
        error = np.linalg.norm(ours - theirs) / np.linalg.norm(ours)
        require(error < 1e-3, f"the matrices differ by {error}")
    rtol = min(peers, key=peers.get)
    return Comparison(
        f"LogisticVerbMatrix, {N_VERBS} verbs, K = 300",
        f"the same with scipy.sparse.linalg.cg, rtol={rtol}",
        seconds,
        peers[rtol],
        note="cg cannot return the Gram product of its step, so it takes one more",
    )


def bootstrap() -> Comparison:
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(N_PAIRS), N_RATERS)
    scores = rng.normal(size=N_PAIRS)[groups]
    ratings = np.round(4 + scores + rng.normal(size=len(groups))).clip(1, 7)
    rows_of_pair = np.arange(len(groups)).reshape(N_PAIRS, N_RATERS)

    def ours() -> tuple[float, float]:
        draws = np.random.RandomState(0)
        return bootstrap_interval(scores, ratings, groups, 0.95, N_RESAMPLES, draws)

    def peer() -> np.ndarray:
        draws = np.random.RandomState(0).randint(N_PAIRS, size=(N_RESAMPLES, N_PAIRS))
        samples = rows_of_pair[draws].reshape(N_RESAMPLES, -1)
        rhos = [spearmanr(scores[rows], ratings[rows]).statistic for rows in samples]
        return np.percentile(rhos, [2.5, 97.5])

    (seconds, interval), (peer_seconds, expected) = timed(ours), timed(peer)
    require(np.allclose(interval, expected), f"{interval} against {expected}")
    return Comparison(
        f"The interval of rho over {len(groups):,} ratings, {N_RESAMPLES:,} resamples",
        "scipy.stats.spearmanr on each",
        seconds,
        peer_seconds,
        note="ours sorts once and weights the rows, which spearmanr cannot",
    )
