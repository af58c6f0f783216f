"""The interval of Spearman's rho, beside the same resamples through SciPy."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import spearmanr

import sktensorcomp as stc
from sktensorcomp.evaluation._statistics import Resampler, agreement

from ._measure import Comparison, require, timed

N_PAIRS, N_RATERS, N_RESAMPLES = 200, 12, 2000


def comparisons(corpus: stc.Corpus) -> Iterator[Comparison]:
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(N_PAIRS), N_RATERS)
    scores = rng.normal(size=N_PAIRS)[groups]
    ratings = np.round(4 + scores + rng.normal(size=len(groups))).clip(1, 7)
    rows_of_pair = np.arange(len(groups)).reshape(N_PAIRS, N_RATERS)

    def ours() -> tuple[float, float]:
        rho = agreement("rho", scores, ratings)
        return Resampler(0.95, N_RESAMPLES, 0).interval(rho, groups)

    def peer() -> np.ndarray:
        draws = np.random.RandomState(0).randint(N_PAIRS, size=(N_RESAMPLES, N_PAIRS))
        samples = rows_of_pair[draws].reshape(N_RESAMPLES, -1)
        rhos = [spearmanr(scores[rows], ratings[rows]).statistic for rows in samples]
        return np.percentile(rhos, [2.5, 97.5])

    (seconds, interval), (peer_seconds, expected) = timed(ours), timed(peer)
    require(np.allclose(interval, expected), f"{interval} against {expected}")
    yield Comparison(
        "The interval of rho",
        "SciPy's `spearmanr`",
        seconds,
        peer_seconds,
    )
