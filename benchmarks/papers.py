"""Regenerate both papers' tables in docs/papers.md: ``python -m benchmarks.papers``."""

import numpy as np
import polars as pl
from sklearn.utils import Bunch

import sktensorcomp as stc
from sktensorcomp import SVOVectorizer
from sktensorcomp.datasets import fetch_gs2011, fetch_ks2014
from sktensorcomp.evaluation import compare_similarity, evaluate_similarity

from .report import markdown_table, publish, short, with_interval
from .tasks import PRONOUNS
from .wikipedia import DATA, full_corpus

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
VERB_SETTINGS = {
    "baseline": {"verbs": "passthrough"},
    "dist": {"verbs": stc.DistributionalVerbMatrix()},
    "reg+": {"verbs__solver": "adadelta", "verbs__negatives": "none"},
    "reg": {"verbs__solver": "adadelta"},
    "reg, exact": {},
}


def similarity(
    featurizer: SVOVectorizer, ratings: Bunch, **params
) -> stc.PhraseSimilarity:
    featurizer.set_params(handle_unknown="ignore")  # the coverage is reported instead
    return stc.PhraseSimilarity(featurizer, **params).fit(ratings.data)


def table_5(gs: Bunch) -> str:
    corpus = full_corpus().limit(10_000, 1_000, 2_000, keep=gs.data)
    simple = {
        "baseline": "verb",
        "multiplicative": "multiply",
        "categorical": "kronecker",
    }
    featurizers = {
        name: SVOVectorizer(corpus, words=stc.PMIWeighter(), composition=method)
        for name, method in simple.items()
    } | {
        f"latent, seed {seed}": SVOVectorizer.van_de_cruys_2013(
            corpus, random_state=seed
        )
        for seed in SEEDS
    }
    rows, latent, covered, bare = [], [], [], {}
    for name, featurizer in featurizers.items():
        models = [
            similarity(featurizer, gs, contextualize_landmark=mode)
            for mode in (True, False)
        ]
        results = [evaluate_similarity(model, gs.data, gs.target) for model in models]
        paper = map(short, TABLE_5[name.partition(",")[0]])
        ours = (with_interval(each.rho, each.interval) for each in results)
        cells = zip(paper, ours, strict=True)
        rows.append([name, *(cell for pair in cells for cell in pair)])
        if name.startswith("latent"):
            latent.append([result.rho for result in results])
            known = models[0].known(gs.data).all(axis=1)
            covered.append([m.score(gs.data[known], gs.target[known]) for m in models])
        if name in ("categorical", "latent, seed 0"):
            bare[name] = models[1]
    means = [short(rho, 3) for rho in np.mean(latent, axis=0)]
    rows.append(
        ["**latent, mean**", ".32", f"**{means[0]}**", ".37", f"**{means[1]}**"]
    )
    on_covered = [short(rho, 3) for rho in np.mean(covered, axis=0)]
    test = compare_similarity(*bare.values(), gs.data, gs.target)
    header = ["Model", "Contextualised: paper", "ours", "Bare landmark: paper", "ours"]
    return (
        f"{markdown_table(header, rows)}\n\nCoverage is {results[0].coverage:.1%} of "
        f"pairs; on those alone the latent means are {' and '.join(on_covered)}.\n"
        f"With the bare landmark, the shuffling test between categorical and "
        f"latent (seed 0) gives p = {test.p_value:.2g}."
    )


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
    rows, coverage = [], {}
    for (name, method), paper in cells.items():
        rows.append([name, f"`{method}`"])
        for (ratings, K), figure in zip(columns, paper, strict=True):
            featurizer = SVOVectorizer.polajnar_2014(
                corpus, K, composition=method, **VERB_SETTINGS[name]
            )
            model = similarity(featurizer, ratings)
            result = evaluate_similarity(model, ratings.data, ratings.target)
            outside = not result.interval[0] <= figure <= result.interval[1]
            rows[-1].append(
                f"{short(figure)} / {with_interval(result.rho, result.interval)}"
                + " †" * outside
            )
            coverage["GS2011" if ratings is gs else "KS2014"] = result.coverage
    header = [
        "Verbs",
        "Composition",
        "GS2011, K = 20",
        "K = 300",
        "KS2014, K = 20",
        "K = 300",
    ]
    covered = " and ".join(
        f"{share:.1%} of {name}'s" for name, share in coverage.items()
    )
    return f"{markdown_table(header, rows)}\n\nCoverage is {covered} pairs."


if __name__ == "__main__":
    gs, ks = (
        fetch(data_home=DATA / "judgements") for fetch in (fetch_gs2011, fetch_ks2014)
    )
    exact = {("reg, exact", m): row for (v, m), row in TABLE_1.items() if v == "reg"}
    publish(
        "papers.md", "table 1", table_1(corpus_of([gs, ks]), gs, ks, TABLE_1 | exact)
    )
    copies = {(v, m): row for (v, m), row in TABLE_1.items() if m.startswith("copy")}
    publish(
        "papers.md", "no pronouns", table_1(corpus_of([gs, ks], False), gs, ks, copies)
    )
    publish("papers.md", "table 5", table_5(gs))
