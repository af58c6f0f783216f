"""The verb steps beside TensorLy, BLAS and scikit-learn's LogisticRegression."""

from collections.abc import Iterator

import numpy as np
import polars as pl
import sparse
from scipy.sparse import coo_array
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from tensorly.contrib.sparse.tenalg import multi_mode_dot

import sktensorcomp as stc
from sktensorcomp.core import add_up, encoded
from sktensorcomp.verbs._tucker import weighted_tensor

from ._measure import Comparison, require, timed

K = 300


def comparisons(corpus: stc.Corpus) -> Iterator[Comparison]:
    yield from logistic(corpus)
    cut = corpus.limit(nouns=10_000, verbs=1_000, contexts=2_000)
    words = make_pipeline(
        stc.WordLookup(cut.contexts), stc.PMIWeighter(), stc.KLNMF(K, random_state=0)
    )
    phrases = words.fit_transform(cut.triples)
    table = phrases.table
    tensor = weighted_tensor("pmi", add_up(encoded(phrases, table.nouns, table.verbs)))
    yield core_of_all_verbs(phrases, tensor)
    yield core_of_200_verbs(tensor, table.noun_rows)


def core_of_200_verbs(tensor: coo_array, W: np.ndarray) -> Comparison:
    top = tensor.coords[0] < 200
    coords = np.array(tensor.coords)[:, top]
    X = sparse.COO(coords, tensor.data[top].astype(W.dtype), (200, *tensor.shape[1:]))

    def peer(X: sparse.COO = X) -> np.ndarray:
        return multi_mode_dot(X, [W, W], modes=[1, 2], transpose=True)

    peer(X[-2:])  # compiles
    peer_seconds, expected = timed(peer)
    seconds, core = timed(lambda: stc.tucker_core(X, W), repeats=7)
    error = np.linalg.norm(core - expected) / np.linalg.norm(expected)
    require(error < 1e-4, f"the cores differ by {error}")
    return Comparison(
        f"`tucker_core`, 200 verbs, K={K}",
        "TensorLy's sparse `multi_mode_dot`",
        seconds,
        peer_seconds,
    )


def core_of_all_verbs(phrases: stc.Phrases, tensor: coo_array) -> Comparison:
    n_fibres = len(np.unique(np.ravel_multi_index(tensor.coords[:2], tensor.shape[:2])))
    multiply_adds = n_fibres * K * K + tensor.nnz * K
    square = np.ones((4000, 4000), np.float32)
    rate = 4000**3 / timed(lambda: square @ square)[0]
    stc.TuckerCoreBuilder().fit(phrases[:1000])  # compiles
    seconds, _ = timed(lambda: stc.TuckerCoreBuilder().fit(phrases))
    peer = "Its multiplications at BLAS's rate"
    return Comparison("`TuckerCoreBuilder`", peer, seconds, multiply_adds / rate)


def logistic(corpus: stc.Corpus, n_verbs: int = 8) -> Iterator[Comparison]:
    """Each verb's 1,000 most frequent triples against 1,000 with shuffled nouns."""
    model = stc.SVOVectorizer.polajnar_2014(corpus, K, composition="add", verbs=None)
    table, rng = model.fit().pipeline_["words"].table_, np.random.default_rng(0)
    commonest = corpus.triples["verb"].value_counts(sort=True)["verb"][:n_verbs]
    verbs, examples = sorted(commonest), []
    denials = ["nobody", "none", "nothing"]  # our fit would leave their rows out
    nouns = [noun for noun in table.nouns[:5000] if noun not in denials]
    by_count = corpus.triples.sort("count", descending=True, maintain_order=True)
    by_count = by_count.filter(
        ~pl.any_horizontal(pl.col("subject", "object").is_in(denials))
    )
    for verb in verbs:
        positives = by_count.filter(verb=verb).head(1000).drop("count")
        subjects, objects = rng.choice(nouns, (2, 1000))
        negatives = pl.DataFrame({"subject": subjects, "verb": verb, "object": objects})
        examples.append(pl.concat([positives, negatives]))
    y = np.repeat([1, 0], 1000)
    phrases = stc.WordLookup(table).fit_transform(pl.concat(examples))
    step = stc.LogisticVerbMatrix("labels")
    seconds, _ = timed(lambda: step.fit(phrases, np.tile(y, n_verbs)), repeats=15)

    totals = {"lbfgs": 0.0, "newton-cg": 0.0}
    for frame, matrix in zip(examples, step.verb_matrices_, strict=True):
        S, O = (
            table.noun_rows[table.nouns.ids(frame[r])] for r in ("subject", "object")
        )
        features = (S[:, :, None] * O[:, None, :]).reshape(len(y), -1)
        for solver in totals:
            peer = LogisticRegression(fit_intercept=False, solver=solver)
            totals[solver] += timed(lambda: peer.fit(features, y), repeats=1)[0]  # noqa: B023
            ours, theirs = (
                objective(features, y, w.ravel()) for w in (matrix, peer.coef_)
            )
            require(ours <= theirs * (1 + 1e-5), f"objective {ours} against {theirs}")
    work, peer = "`LogisticVerbMatrix`", "`LogisticRegression` on outer products"
    yield Comparison(f"{work}, K={K}", peer, seconds, min(totals.values()))


def objective(features: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    scores = (features @ weights).astype(float)
    return (np.logaddexp(0, scores) - y * scores).sum() + weights @ weights / 2
