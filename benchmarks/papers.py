"""Regenerate docs/papers.md: ``python -m benchmarks.papers [PART ...]``."""

import sys

import numpy as np
import polars as pl
from sklearn.preprocessing import minmax_scale
from sklearn.utils import Bunch

import sktensorcomp as stc
from sktensorcomp import SVOVectorizer
from sktensorcomp.datasets import fetch_gs2011, fetch_ks2014
from sktensorcomp.evaluation import SimilarityResult, evaluate_similarity

from .report import markdown_table, publish, short
from .tasks import PRONOUNS
from .wikipedia import DATA, full_corpus

PARTS = ("table1", "pronouns", "errors", "table5")
SEEDS = (0, 1, 2)
# Contextualised, then with the bare landmark.
TABLE_5 = {
    "baseline": (0.23, 0.23),
    "multiplicative": (0.32, 0.34),
    "categorical": (0.32, 0.35),
    "latent": (0.32, 0.37),
}
# GS2011 at K = 20 and 300, then KS2014 at both.
TABLE_1 = {
    ("baseline", "add"): (0.17, 0.12, 0.48, 0.58),
    ("baseline", "multiply"): (0.22, 0.24, 0.16, 0.13),
    ("dist", "copy_object"): (0.26, 0.30, 0.19, 0.24),
    ("dist", "copy_subject"): (0.23, 0.28, 0.24, 0.24),
    ("dist", "frobenius_add"): (0.28, 0.32, 0.22, 0.25),
    ("dist", "relational"): (0.18, 0.16, 0.27, 0.33),
    ("dist", "verb_object"): (0.19, 0.24, 0.23, 0.26),
    ("reg+", "copy_object"): (0.26, 0.30, 0.20, 0.27),
    ("reg+", "copy_subject"): (0.24, 0.29, 0.23, 0.23),
    ("reg+", "frobenius_add"): (0.29, 0.33, 0.23, 0.25),
    ("reg+", "relational"): (0.19, 0.16, 0.26, 0.33),
    ("reg+", "verb_object"): (0.21, 0.25, 0.23, 0.29),
    ("reg", "copy_object"): (0.24, 0.33, 0.19, 0.27),
    ("reg", "copy_subject"): (0.23, 0.28, 0.19, 0.21),
    ("reg", "frobenius_add"): (0.28, 0.35, 0.12, 0.20),
    ("reg", "relational"): (0.20, 0.20, 0.27, 0.31),
    ("reg", "verb_object"): (0.22, 0.28, 0.23, 0.27),
}
RATING_BANDS = {"Rated under 3": (1, 3), "Under 6": (3, 6), "6 to 7": (6, np.inf)}
VERB_SETTINGS = {
    "baseline": {"verbs": "passthrough"},
    "dist": {"verbs": stc.DistributionalVerbMatrix()},
    "reg+": {"verbs__solver": "adadelta", "verbs__negatives": "none"},
    "reg": {"verbs__solver": "adadelta"},
}


def similarity(
    featurizer: SVOVectorizer, ratings: Bunch, **params
) -> stc.PhraseSimilarity:
    featurizer.set_params(handle_unknown="ignore")  # the coverage is reported instead
    return stc.PhraseSimilarity(featurizer, **params).fit(ratings.data)


def table_5(gs: Bunch) -> str:
    corpus = full_corpus().limit(10_000, 1_000, 2_000, keep=gs.data)
    methods = "verb", "multiply", "kronecker"
    models = [
        *(
            [SVOVectorizer(corpus, words=stc.PMIWeighter(), composition=m)]
            for m in methods
        ),
        [SVOVectorizer.van_de_cruys_2013(corpus, random_state=seed) for seed in SEEDS],
    ]
    rows = []
    for (name, figures), seeds in zip(TABLE_5.items(), models, strict=True):
        rows.append([name])
        for figure, has_context in zip(figures, (True, False), strict=True):
            fitted = (
                similarity(m, gs, contextualize_landmark=has_context) for m in seeds
            )
            results = [evaluate_similarity(each, gs.data, gs.target) for each in fitted]
            rows[-1].append(cell(figure, results))
    return markdown_table(["Model", "Contextualised", "Bare landmark"], rows)


def cell(figure: float, results: list[SimilarityResult]) -> str:
    """Our mean rho, then the paper's, which is marked if it is outside our interval."""
    rho, low, high = np.mean([(each.rho, *each.interval) for each in results], axis=0)
    return f"{short(rho)} ({short(figure)}{'' if low <= figure <= high else '†'})"


def corpus_of(ratings: list[Bunch], pronouns: bool = True) -> stc.Corpus:
    """Each verb is trained on its own triples alone, so the others can be left out."""
    verbs = np.unique(np.vstack([r.data for r in ratings])[:, [1, 4]]).tolist()
    triples = full_corpus().triples.filter(pl.col("verb").is_in(verbs))
    if not pronouns:
        triples = triples.filter(
            ~pl.col(r).is_in(PRONOUNS) for r in ("subject", "object")
        )
    return stc.Corpus.from_tables(full_corpus().contexts, triples)


def table_1(corpus: stc.Corpus, gs: Bunch, ks: Bunch, cells: dict) -> str:
    columns = [(gs, 20), (gs, 300), (ks, 20), (ks, 300)]
    rows = []
    for (name, method), paper in cells.items():
        rows.append([f"{name} `{method}`"])
        for (ratings, K), figure in zip(columns, paper, strict=True):
            featurizer = SVOVectorizer.polajnar_2014(
                corpus, K, composition=method, **VERB_SETTINGS[name]
            )
            model = similarity(featurizer, ratings)
            result = evaluate_similarity(model, ratings.data, ratings.target)
            rows[-1].append(cell(figure, [result]))
    header = ["Model", "GS2011, K=20", "K=300", "KS2014, K=20", "K=300"]
    return markdown_table(header, rows)


def squared_errors(corpus: stc.Corpus, ratings: Bunch, method: str) -> pl.DataFrame:
    """Each pair's mean rating and errors, with ratings and cosines scaled to 0 to 1."""
    pairs, rows = np.unique(ratings.data.astype(str), axis=0, return_inverse=True)
    means = np.bincount(rows.ravel(), ratings.target) / np.bincount(rows.ravel())
    columns = {"rating": means}
    for name in ("dist", "reg"):
        featurizer = SVOVectorizer.polajnar_2014(
            corpus, composition=method, **VERB_SETTINGS[name]
        )
        cosines = similarity(featurizer, ratings).predict(pairs)
        columns[name] = (minmax_scale(cosines) - minmax_scale(means)) ** 2
    return pl.DataFrame(columns)


def error_analysis(corpus: stc.Corpus, gs: Bunch, ks: Bunch) -> str:
    rows = []
    tasks = ("GS2011", gs, "frobenius_add"), ("KS2014", ks, "relational")
    for name, ratings, method in tasks:
        errors = squared_errors(corpus, ratings, method)
        rows.append([f"{name} `{method}`"])
        for limits in RATING_BANDS.values():
            some = errors.filter(pl.col("rating").is_between(*limits, closed="left"))
            rows[-1].append(f"{(some['reg'] < some['dist']).sum()} of {len(some)}")
    return markdown_table(["Pairs on which *reg* is closer", *RATING_BANDS], rows)


def main(parts: list[str]) -> None:
    gs, ks = (
        fetch(data_home=DATA / "judgements") for fetch in (fetch_gs2011, fetch_ks2014)
    )
    corpus = corpus_of([gs, ks])
    if "table1" in parts:
        publish("papers.md", "table 1", table_1(corpus, gs, ks, TABLE_1))
    if "pronouns" in parts:
        copies = {
            (verbs, method): figures
            for (verbs, method), figures in TABLE_1.items()
            if verbs == "reg" and method.startswith("copy")
        }
        table = table_1(corpus_of([gs, ks], False), gs, ks, copies)
        publish("papers.md", "no pronouns", table)
    if "errors" in parts:
        publish("papers.md", "errors", error_analysis(corpus, gs, ks))
    if "table5" in parts:
        publish("papers.md", "table 5", table_5(gs))


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No part {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
    main(sys.argv[1:] or list(PARTS))
