"""Regenerate docs/adapting.md's tables: ``python -m benchmarks.adapting [PART...]``.

The parts are accuracy, peers and scale.
"""

import logging
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import KFold

from sktensorcomp import GraphAdapter, SVOVectorizer
from sktensorcomp.evaluation import evaluate_completion, evaluate_plausibility

from .report import markdown_table, publish, short
from .speed._measure import peak_bytes
from .tasks import PAIR_SETS, on_pairs, plausibility_sets
from .wikipedia import DATA

NAMES = {"umls": "UMLS", "codex-s": "CoDEx-S", "conceptnet": "ConceptNet"}
NAMES["medical"] = "Medical"
N_SEEDS = {"umls": 3, "codex-s": 1}
# Each side's settings come from a small search on these same validation parts. PyKEEN
# gets the number of epochs at which it was best, so it spends no time on stopping.
COMPLEX = {
    "umls": {"epochs": 10, "rate": 0.1, "batch_size": 256, "n3": 0.06},
    "codex-s": {"epochs": 15, "rate": 0.2, "batch_size": 512, "n3": 0.15},
}
TUCKER = {
    "umls": {"epochs": 40, "rate": 0.02, "batch_size": 256, "sizes": (48, 24)},
    "codex-s": {"epochs": 24, "rate": 0.03, "batch_size": 256, "sizes": (64, 32)},
}
DROPOUTS = {"umls": (0.2, 0.1, 0.2), "codex-s": (0.1, 0.0, 0.1)}  # TuckER's
QUICK = {
    "umls": GraphAdapter(max_iter=14, validation_fraction=0),
    "codex-s": GraphAdapter(
        64,
        dropout=0.15,
        learning_rate=0.2,
        batch_size=192,
        n_negatives=96,
        max_iter=9,
        validation_fraction=0,
    ),
}


def read(graph: str, part: str) -> tuple[np.ndarray, np.ndarray]:
    """The rows, and which of them are true."""
    path = DATA / f"graphs/{graph}/{part}.tsv"
    rows = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)
    is_true = rows["label"] == "1" if "label" in rows.columns else [True] * len(rows)
    return rows.to_numpy()[:, :3], np.array(is_true)


def fitted(rows: np.ndarray, adapt=True, seed: int = 0) -> tuple[SVOVectorizer, float]:
    SVOVectorizer().fit()  # so that no fit is charged for loading the arrays
    start = time.perf_counter()
    model = SVOVectorizer(adapt=adapt, random_state=seed).fit(rows)
    return model, time.perf_counter() - start


def rank(model, graph: str) -> float:
    (X, y), train = read(graph, "valid"), read(graph, "train")[0]
    return evaluate_completion(model, X[y], train, n_resamples=1).score


def accuracy_of(model, graph: str) -> float:
    """Each tenth of the rows gets each relation's threshold from the other rows."""
    X, y = read(graph, "valid")
    scores, groups = model.score_samples(X), X[:, 1]

    def threshold(rows: np.ndarray) -> float:
        truths = y[rows]
        if truths.all() or not truths.any():
            return -np.inf if truths.any() else np.inf
        false, true, cuts = roc_curve(truths, scores[rows])
        return cuts[np.argmax(true * truths.sum() - false * (~truths).sum())]

    guesses = np.empty(len(y), bool)
    for train, test in KFold(10, shuffle=True, random_state=0).split(X):
        for group in set(groups[test]):
            own = test[groups[test] == group]
            guesses[own] = scores[own] >= threshold(train[groups[train] == group])
    return np.mean(guesses == y)


def accuracy_at_zero(model, graph: str) -> float:
    X, y = read(graph, "valid")
    return np.mean((model.score_samples(X) > 0) == y)


def auc(model, graph: str) -> float:
    """Each fact against 19 copies that have another one's object."""
    facts = read(graph, "valid")[0]
    copies = facts.repeat(19, axis=0)
    copies[:, 2] = np.random.default_rng(0).choice(facts[:, 2], len(copies))
    true = set(map(tuple, [*facts, *read(graph, "train")[0]]))
    X = np.vstack([facts, copies[[tuple(row) not in true for row in copies]]])
    return roc_auc_score(np.arange(len(X)) < len(facts), model.score_samples(X))


def accuracy() -> None:
    thresholds = {
        "Accuracy": accuracy_of,
        "Accuracy at zero": accuracy_at_zero,
    }
    measures = {"umls": {"MRR": rank}, "codex-s": {"MRR": rank} | thresholds}
    measures |= {"conceptnet": thresholds, "medical": {"ROC AUC": auc}}
    rows, pretrained, adapted = [], SVOVectorizer().fit(), {}
    for graph, own in measures.items():
        model = adapted[graph] = fitted(read(graph, "train")[0])[0]
        for name, measure in own.items():
            scores = (measure(each, graph) for each in (pretrained, model))
            rows.append([NAMES[graph], name, *(short(score, 3) for score in scores)])
    header = "Graph", "Score", "Pretrained", "Adapted"
    loss = max(english(pretrained) - english(adapted["conceptnet"]))
    publish(
        "adapting.md",
        "accuracy",
        f"{markdown_table(header, rows)}\n\nAfter ConceptNet, the largest fall on ten "
        f"development sets of general English is {short(loss, 3)}.",
    )


def english(model) -> np.ndarray:
    results = [on_pairs(model, name) for name in PAIR_SETS]
    for found in plausibility_sets().values():
        results.append(evaluate_plausibility(model, found.data, found.target))
    return np.array([result.score for result in results])


def pykeen(graph: str, seed: int, epochs, rate, batch_size, n3=None, sizes=None):
    """Train ComplEx or TuckER on all entities, with reciprocal relations."""
    import torch
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.models import ComplEx, TuckER
    from pykeen.training import LCWATrainingLoop
    from pykeen.triples import TriplesFactory

    logging.disable(logging.WARNING)
    (X, y), train = read(graph, "valid"), read(graph, "train")[0].astype(str)
    start = time.perf_counter()
    triples = TriplesFactory.from_labeled_triples(train, create_inverse_triples=True)
    common = {"triples_factory": triples, "loss": "crossentropy", "random_seed": seed}
    if n3:
        small = partial(torch.nn.init.normal_, std=0.1)
        model = ComplEx(
            embedding_dim=128,
            entity_initializer=small,
            relation_initializer=small,
            regularizer="lp",
            regularizer_kwargs={"weight": n3, "p": 3.0},
            **common,
        )
    else:
        dropouts = {f"dropout_{i}": share for i, share in enumerate(DROPOUTS[graph])}
        model = TuckER(
            embedding_dim=sizes[0], relation_dim=sizes[1], **dropouts, **common
        )
    optimizer = (torch.optim.Adagrad if n3 else torch.optim.Adam)(
        model.parameters(), rate
    )
    loop = LCWATrainingLoop(
        model=model,
        triples_factory=triples,
        optimizer=optimizer,
        automatic_memory_optimization=False,
    )
    loop.train(triples, epochs, batch_size, use_tqdm=False, pin_memory=False)
    seconds = time.perf_counter() - start
    result = RankBasedEvaluator().evaluate(
        model,
        triples.map_triples(X[y].astype(str)),
        additional_filter_triples=[triples.mapped_triples],
        batch_size=256,
        use_tqdm=False,
    )
    return result.get_metric("mrr"), seconds


def ours(graph: str, seed: int, adapt) -> tuple[float, float]:
    model, seconds = fitted(read(graph, "train")[0], adapt, seed)
    return rank(model, graph), seconds


def peers() -> None:
    rows = []
    for graph, n_seeds in N_SEEDS.items():
        runs = {
            "PyKEEN's ComplEx": partial(pykeen, **COMPLEX[graph]),
            "PyKEEN's TuckER": partial(pykeen, **TUCKER[graph]),
            "`adapt=True`": partial(ours, adapt=True),
            "Ours, tuned": partial(ours, adapt=QUICK[graph]),
        }
        results = [
            np.array([run(graph, i) for i in range(n_seeds)]) for run in runs.values()
        ]
        times = [np.median(each[:, 1]) for each in results]
        for name, found, seconds in zip(runs, results, times, strict=True):
            score = short(found[:, 0].mean(), 3)
            rows.append([NAMES[graph], name, score, f"{seconds / times[0]:.2f}"])
    header = "Graph", "Model", "MRR", "Time"
    publish("adapting.md", "peers", markdown_table(header, rows))


def cost(n_triples: int, n_entities: int) -> tuple[float, float]:
    """The seconds and the added megabytes of three epochs on random ids, with hubs."""
    rng = np.random.default_rng(0)
    subjects = rng.integers(n_entities, size=n_triples)
    objects = (n_entities * rng.random(n_triples) ** 4).astype(int)
    ids = zip(subjects, rng.integers(50, size=n_triples), objects, strict=True)
    rows = [(f"Q{s}", f"P{v}", f"Q{o}") for s, v, o in ids]
    fitted(rows[:10])
    before = peak_bytes()
    seconds = fitted(rows, GraphAdapter(max_iter=3))[1]
    return seconds, (peak_bytes() - before) / 1e6


def scale() -> None:
    rows = []
    for sizes in (50_000, 10_000), (500_000, 10_000), (500_000, 100_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            costs = pool.submit(cost, *sizes).result()
        rows.append([f"{value:,.0f}" for value in (*sizes, *costs)])
    header = "Triples", "Entities", "Seconds for three epochs", "Added MB"
    publish("adapting.md", "scale", markdown_table(header, rows))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, peers, scale)}
    for name in sys.argv[1:] or parts:
        parts[name]()
