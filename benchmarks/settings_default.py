"""Vary the default model's settings: ``python -m benchmarks.settings_default``."""

from itertools import product

import numpy as np
from scipy.stats import rankdata, spearmanr
from sklearn.model_selection import GroupKFold

from sktensorcomp import PhraseSimilarity, SVOVectorizer
from sktensorcomp.datasets import fetch_gs2011, fetch_ks2014, load_wikipedia
from sktensorcomp.evaluation import evaluate_labelled_pairs

from .report import markdown_table, publish, short
from .tasks import as_features, paraphrase_task
from .wikipedia import DATA

# A label, then changes to the vectorizer's parameters and to the blocks' weights.
VARIANTS = [
    ("The default", {}, {}),
    ("`n_neighbors=10`", {"verbs__n_neighbors": 10}, {}),
    ("`n_neighbors=100`", {"verbs__n_neighbors": 100}, {}),
    ("`sharpness=1`", {"verbs__sharpness": 1}, {}),
    ("`prior=0`", {"verbs__prior": 0}, {}),
    ("No role blocks", {}, {"subject_role": 0, "object_role": 0}),
    ("No topic block", {}, {"topic": 0}),
    ("No noun blocks", {}, {"subject": 0, "object": 0}),
    ("No fit features", {}, {"subject_fit": 0, "object_fit": 0}),
    ("Both roles weigh 1", {}, {"subject_role": 1}),
]
NESTED_GRID = [
    {"topic": topic, "subject_role": subject}
    for topic, subject in product((0.5, 1.0, 1.5), (0.7, 1.0))
]


def development_table() -> str:
    training, pairs, labels = paraphrase_task(load_wikipedia())
    rows = []
    for label, params, weights in VARIANTS:
        model = SVOVectorizer(training, handle_unknown="ignore")
        model.set_params(composition__block_weights=weights, **params).fit()
        paraphrase = evaluate_labelled_pairs(model, pairs, labels).score
        pep3k = as_features(model, "pep3k", by_verb=True).score
        rows.append([label, short(paraphrase, 3), short(pep3k, 3)])
    return markdown_table(["Variant", f"{len(pairs):,} paraphrases", "pep3k"], rows)


def nested_cross_validation(n_folds: int = 10) -> list[float]:
    """Choose weights on both sets' training verbs; score the pooled held-out verbs."""
    sets = []
    for fetch in (fetch_gs2011, fetch_ks2014):
        ratings = fetch(data_home=DATA / "judgements")
        model = PhraseSimilarity(SVOVectorizer(handle_unknown="ignore"))
        ranks = []  # which put different weights' cosines on one scale
        for weights in NESTED_GRID:
            model.set_params(featurizer__composition__block_weights=weights).fit(
                ratings.data
            )
            ranks.append(rankdata(model.predict(ratings.data)))
        folds = list(GroupKFold(n_folds).split(ratings.data, groups=ratings.data[:, 1]))
        sets.append(
            (np.array(ranks), ratings.target, folds, np.empty(len(ratings.data)))
        )
    for fold in range(n_folds):
        rhos = [
            [
                spearmanr(row[folds[fold][0]], y[folds[fold][0]]).statistic
                for row in ranks
            ]
            for ranks, y, folds, _ in sets
        ]
        best = np.sum(rhos, axis=0).argmax()
        for ranks, _, folds, pooled in sets:
            pooled[folds[fold][1]] = ranks[best, folds[fold][1]]
    return [spearmanr(pooled, y).statistic for _, y, _, pooled in sets]


if __name__ == "__main__":
    gs, ks = (short(rho, 3) for rho in nested_cross_validation())
    text = f"Out of fold, rho is **{gs}** on GS2011 and **{ks}** on KS2014."
    publish("default-model.md", "nested", text)
    publish("default-model.md", "variants", development_table())
