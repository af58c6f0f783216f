"""KLNMF beside scikit-learn's NMF and torchnmf: the time to the same loss."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from scipy import sparse
from scipy.special import xlogy
from sklearn.decomposition import NMF
from torchnmf.nmf import NMF as TorchNMF

from sktensorcomp import KLNMF, Corpus, PMIWeighter
from sktensorcomp._utils import thread_count

from ._measure import Comparison, peak_megabytes, require, timed

DENSE_PEER = "scikit-learn's NMF, dense float32"
ITERATIONS = 200


class Problem:
    """A float32 matrix and the random start that every solver gets."""

    def __init__(self, name: str, X: Any, n_components: int) -> None:
        self.X, self.n_components = sparse.csr_array(X, dtype=np.float32), n_components
        n_rows, n_columns = X.shape
        self.work = (
            f"KLNMF, {name} {n_rows:,} x {n_columns:,} "
            f"({self.X.nnz / n_rows / n_columns:.0%} dense), K = {n_components}"
        )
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

    def time_to(self, goal: float, repeats: int) -> tuple[float, str]:
        """Our seconds to a loss, and a note on the iterations."""
        for max_iter in (32, 64, ITERATIONS):
            _, model = self.ours(max_iter)
            # The margin covers the float32 rounding of the curve.
            if len(reached := np.flatnonzero(model.loss_curve_ < goal * (1 - 1e-5))):
                break
        require(len(reached), f"{self.work} never reached the peer's loss")
        n_iter = int(reached[0]) + 1
        seconds, result = timed(lambda: self.ours(n_iter), repeats)
        require(self.loss(*result) <= goal, f"{self.work} ended above the peer's loss")
        return seconds, f"{n_iter} iterations"


def comparisons(corpus: Corpus) -> Iterator[Comparison]:
    KLNMF(2, max_iter=1, tol=0).fit(np.eye(5, dtype=np.float32))  # compiles
    torch.set_num_threads(thread_count(None))
    yield from paper_scale(Problem("PPMI", ppmi(corpus, 10_000, 2_000), 300))
    everything = ppmi(corpus, 20_000, 10_000)
    yield from large_scale(Problem("PPMI", everything, 300))
    yield from sweep(
        {
            "PPMI of rarer words,": everything[5_000:6_500, -1_000:],
            "PPMI": ppmi(corpus, 1_500, 1_000),
            "log counts,": np.log(counts(corpus, 1_500, 1_000).toarray() + 2),
        }
    )


def counts(corpus: Corpus, nouns: int, contexts: int) -> sparse.csr_array:
    return corpus.limit(nouns=nouns, contexts=contexts).contexts.noun_rows


def ppmi(corpus: Corpus, nouns: int, contexts: int) -> sparse.csr_array:
    return PMIWeighter().fit_transform(counts(corpus, nouns, contexts))


def paper_scale(problem: Problem) -> Iterator[Comparison]:
    dense = problem.X.toarray()
    peer_seconds, result = timed(lambda: problem.peer(dense, ITERATIONS), repeats=1)
    goal = problem.loss(*result)
    seconds, iterations = problem.time_to(goal, repeats=3)
    yield Comparison(
        problem.work,
        DENSE_PEER,
        seconds,
        peer_seconds,
        target="7 times faster",
        megabytes=peak_megabytes(lambda: problem.ours(2)),
        peer_megabytes=peak_megabytes(lambda: problem.peer(dense, 2)),
        note=f"{iterations} to the loss of the peer's {ITERATIONS}",
    )

    model = KLNMF(problem.n_components, random_state=0)
    default_seconds, W = timed(lambda: model.fit_transform(problem.X), repeats=1)
    require(problem.loss(W, model) <= goal, "the defaults ended above the peer's loss")
    note = f"own start and stopping rule: {model.n_iter_} iterations, then transform"
    work = f"{problem.work}, default fit_transform"
    yield Comparison(work, DENSE_PEER, default_seconds, peer_seconds, note=note)

    fit_torchnmf(problem, dense, 1)  # warms up
    for peer, fit, n_iter in (
        ("scikit-learn's NMF, sparse", lambda n: problem.peer(problem.X, n), 2),
        ("torchnmf, dense", lambda n: fit_torchnmf(problem, dense, n), 6),
    ):
        peer_seconds = extrapolated(problem, fit, n_iter, ITERATIONS)
        note = f"peer's time for {ITERATIONS} iterations extrapolated from {n_iter}"
        yield Comparison(problem.work, peer, seconds, peer_seconds, note=note)


def large_scale(problem: Problem, n_iter: int = 100) -> Iterator[Comparison]:
    """The peer takes seconds an iteration, so ``solver="mu"`` finds where it ends."""
    dense = problem.X.toarray()
    peer_seconds = extrapolated(problem, lambda n: problem.peer(dense, n), 3, n_iter)
    goal = problem.loss(*problem.ours(n_iter, solver="mu"))
    seconds, iterations = problem.time_to(goal, repeats=1)
    yield Comparison(
        problem.work,
        DENSE_PEER,
        seconds,
        peer_seconds,
        target="20 times faster, in a third of the memory",
        megabytes=peak_megabytes(lambda: problem.ours(2)),
        peer_megabytes=peak_megabytes(lambda: problem.peer(dense, 1)),
        note=f"{iterations} to the loss of {n_iter} of the peer's updates, run by "
        "solver='mu'; peer's time extrapolated from 3",
    )


def sweep(matrices: dict[str, Any]) -> Iterator[Comparison]:
    for name, X in matrices.items():
        for n_components in (20, 100, 300):
            yield small_scale(Problem(name, X, n_components))


def small_scale(problem: Problem) -> Comparison:
    # Time the peer on whichever form of the matrix suits it.
    forms = {"dense float32": problem.X.toarray(), "sparse": problem.X}
    if problem.X.nnz > 0.05 * forms["dense float32"].size:
        del forms["sparse"]
    form = min(forms, key=lambda f: timed(lambda: problem.peer(forms[f], 3), 1)[0])
    peer_seconds, result = timed(lambda: problem.peer(forms[form], ITERATIONS), 1)
    seconds, iterations = problem.time_to(problem.loss(*result), repeats=1)
    note = f"{iterations} to the loss of the peer's {ITERATIONS}"
    peer = f"scikit-learn's NMF, {form}"
    return Comparison(
        problem.work, peer, seconds, peer_seconds, "not slower", note=note
    )


def extrapolated(problem: Problem, fit: Any, n_iter: int, total: int) -> float:
    """A peer's seconds for ``total`` iterations, once it is seen to match "mu"."""
    first, _ = timed(lambda: fit(1), repeats=1)
    seconds, result = timed(lambda: fit(n_iter), repeats=1)
    expected = problem.ours(n_iter, solver="mu")[1].loss_curve_[-1]
    require(
        np.isclose(problem.loss(*result), expected, rtol=1e-4),
        f"{problem.work} with solver='mu' did not follow the peer",
    )
    return first + (seconds - first) / (n_iter - 1) * (total - 1)


def fit_torchnmf(problem: Problem, X: np.ndarray, max_iter: int) -> tuple[Any, Any]:
    # It updates its W first, which is our W if it is given X transposed.
    model = TorchNMF(W=torch.tensor(problem.W), H=torch.tensor(problem.H.T.copy()))
    model.fit(torch.from_numpy(np.ascontiguousarray(X.T)), tol=0, max_iter=max_iter)
    W, Ht = model.W.detach().numpy(), model.H.detach().numpy()
    return W, SimpleNamespace(components_=Ht.T)
