"""KLNMF beside scikit-learn's NMF: the time taken and the loss reached."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlogy
from sklearn.decomposition import NMF

from sktensorcomp import KLNMF, Corpus, PMIWeighter

from ._measure import Comparison, require, timed

PEER = "scikit-learn's NMF"
ITERATIONS = 200


class Problem:
    """A float32 matrix and the random start that the peers get."""

    def __init__(self, name: str, X: Any, n_components: int) -> None:
        self.X, self.n_components = sparse.csr_array(X, dtype=np.float32), n_components
        n_rows, n_columns = X.shape
        self.work = f"{name}, {n_rows:,} x {n_columns:,}, K={n_components}"
        rng = np.random.default_rng(0)
        scale = float(np.sqrt(self.X.mean() / n_components))
        self.W, self.H = (
            scale * np.abs(rng.standard_normal(shape, np.float32))
            for shape in ((n_rows, n_components), (n_components, n_columns))
        )

    def ours(self, max_iter: int, **params: Any) -> tuple[np.ndarray, KLNMF]:
        model = KLNMF(self.n_components, init="custom", max_iter=max_iter, tol=0)
        return model.set_params(**params).fit_transform(
            self.X, W=self.W, H=self.H
        ), model

    def peer(self, X: Any, max_iter: int) -> tuple[np.ndarray, NMF]:
        options = {"solver": "mu", "beta_loss": "kullback-leibler", "tol": 0}
        model = NMF(self.n_components, init="custom", max_iter=max_iter, **options)
        return model.fit_transform(X, W=self.W.copy(), H=self.H.copy()), model

    def loss(self, W: np.ndarray, model: Any) -> float:
        """One float64 measure for both sides, which trusts neither's own figure."""
        H, loss = model.components_.astype(float), 0.0
        for start in range(0, len(W), 1000):
            rows = self.X[start : start + 1000].astype(float).tocoo()
            product = W[start : start + 1000] @ H
            fitted = np.maximum(product[rows.coords], np.finfo(np.float32).tiny)
            loss += (xlogy(rows.data, rows.data / fitted) - rows.data).sum()
            loss += product.sum()
        return loss

    def beside(
        self, peer_seconds: float, goal: float, repeats: int, **params: Any
    ) -> Comparison:
        """The call that users make: its own start, stopping rule and last solve."""
        model = KLNMF(self.n_components, random_state=0, **params)
        seconds, W = timed(lambda: model.fit_transform(self.X), repeats)
        work = self.work + "".join(f", `{k}={v!r}`" for k, v in params.items())
        excess = self.loss(W, model) / goal - 1
        return Comparison(work, PEER, seconds, peer_seconds, f"{excess:+.1%}")


def comparisons(corpus: Corpus) -> Iterator[Comparison]:
    KLNMF(2, max_iter=1, tol=0).fit(np.eye(5, dtype=np.float32))  # compiles
    yield in_full(Problem("PPMI", ppmi(corpus, 10_000, 2_000), 300))
    everything = ppmi(corpus, 20_000, 10_000)
    yield extrapolated(Problem("PPMI", everything, 300))
    yield from_one_start(Problem("Rare words' PPMI", everything[-1_500:, -1_000:], 20))
    yield in_full(Problem("PPMI", ppmi(corpus, 1_500, 1_000), 20))
    yield in_full(Problem("Counts", counts(corpus, 6_000, 1_500), 100))
    raw = counts(corpus, 1_500, 1_000).toarray()
    yield in_full(Problem("Counts plus one", raw + 1, 20))
    yield in_full(Problem("Log counts", np.log(raw + 2), 300))
    yield in_full(Problem("Log counts", np.log(raw + 2), 20), solver="mu")


def counts(corpus: Corpus, nouns: int, contexts: int) -> sparse.csr_array:
    return corpus.limit(nouns=nouns, contexts=contexts).contexts.noun_rows


def ppmi(corpus: Corpus, nouns: int, contexts: int) -> sparse.csr_array:
    return PMIWeighter().fit_transform(counts(corpus, nouns, contexts))


def in_full(problem: Problem, **params: Any) -> Comparison:
    """Time the peer on a dense matrix, which at these densities is its quicker form."""
    dense = problem.X.toarray()
    peer_seconds, result = timed(lambda: problem.peer(dense, ITERATIONS), 1)
    return problem.beside(peer_seconds, problem.loss(*result), 3, **params)


def from_one_start(problem: Problem) -> Comparison:
    """Give ours the peer's start too, and time the peer on the sparse matrix."""
    peer_seconds, theirs = timed(lambda: problem.peer(problem.X, ITERATIONS))
    seconds, ours = timed(lambda: problem.ours(ITERATIONS, tol=None))
    excess = problem.loss(*ours) / problem.loss(*theirs) - 1
    work = f"{problem.work}, from the peer's start"
    return Comparison(work, PEER, seconds, peer_seconds, f"{excess:+.1%}")


def extrapolated(problem: Problem) -> Comparison:
    """Time three of the peer's updates, and let ``solver="mu"`` find where it ends."""
    dense = problem.X.toarray()
    first, _ = timed(lambda: problem.peer(dense, 1))  # a median; one call is cold
    third, result = timed(lambda: problem.peer(dense, 3))
    expected = problem.ours(3, solver="mu")[1].loss_curve_[-1]
    require(
        np.isclose(problem.loss(*result), expected, rtol=1e-4),
        f"{problem.work} with solver='mu' did not follow the peer",
    )
    peer_seconds = first + (third - first) / 2 * (ITERATIONS - 1)
    goal = problem.loss(*problem.ours(ITERATIONS, solver="mu"))
    return problem.beside(peer_seconds, goal, 1)
