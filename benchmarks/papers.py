"""Regenerate docs/papers.md: ``python -m benchmarks.papers [PART ...]``."""

import sys

import numpy as np
import polars as pl
from sklearn.preprocessing import minmax_scale
from sklearn.utils import Bunch

import sktensorcomp as stc
from sktensorcomp import SVOVectorizer
from sktensorcomp.datasets import fetch_gs2011, fetch_ks2014
from sktensorcomp.evaluation import compare_similarity, evaluate_similarity

from .report import markdown_table, publish, short, with_interval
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
UPPER_BOUND = 0.62  # agreement between annotators, which the paper quotes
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
# The pairs that section 4 of the 2014 paper cites, and the method that it found closer.
CITED_PAIRS = {
    "student meet requirement student visit requirement": "reg",
    "man wave hand employee start work": "reg",
    "project present problem programme face difficulty": "dist",
}
RATING_BANDS = {"under 3": (1, 3), "3 to under 6": (3, 6), "6 to 7": (6, np.inf)}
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
    rows.append(["upper bound", *[short(UPPER_BOUND), ""] * 2])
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


def squared_errors(corpus: stc.Corpus, ratings: Bunch, method: str) -> pl.DataFrame:
    """Each pair's mean rating and errors, with ratings and cosines scaled to 0 to 1."""
    pairs, rows = np.unique(ratings.data.astype(str), axis=0, return_inverse=True)
    means = np.bincount(rows.ravel(), ratings.target) / np.bincount(rows.ravel())
    columns = {"pair": [" ".join(pair) for pair in pairs], "rating": means}
    for name in ("dist", "reg"):
        featurizer = SVOVectorizer.polajnar_2014(
            corpus, composition=method, **VERB_SETTINGS[name]
        )
        cosines = similarity(featurizer, ratings).predict(pairs)
        columns[name] = (minmax_scale(cosines) - minmax_scale(means)) ** 2
    return pl.DataFrame(columns)


def error_analysis(corpus: stc.Corpus, gs: Bunch, ks: Bunch) -> str:
    bands, cited = [], []
    tasks = ("GS2011", gs, "frobenius_add"), ("KS2014", ks, "relational")
    for name, ratings, method in tasks:
        errors = squared_errors(corpus, ratings, method)
        for band, limits in RATING_BANDS.items():
            some = errors.filter(pl.col("rating").is_between(*limits, closed="left"))
            means = (short(some[each].mean(), 3) for each in ("dist", "reg"))
            closer = f"{(some['reg'] < some['dist']).mean():.0%}"
            bands.append([f"{name}, `{method}`", band, str(len(some)), *means, closer])
        for pair, rating, dist, reg in errors.iter_rows():
            words = pair.split()
            phrases = " ".join(words[:3]), " ".join(words[3:])
            orders = " ".join(phrases), " ".join(phrases[::-1])
            if paper := next(filter(None, map(CITED_PAIRS.get, orders)), None):
                figures = f"{rating:.1f}", short(dist, 3), short(reg, 3)
                ours = "reg" if reg < dist else "dist"
                cited.append([" / ".join(phrases), *figures, paper, ours])
    errors = ["Mean rating", "Error: dist", "reg"]
    sizes = corpus.triples["verb"].value_counts()["count"]
    return "\n\n".join(
        [
            markdown_table(
                ["Data", errors[0], "Pairs", *errors[1:], "reg is closer on"], bands
            ),
            markdown_table(["Cited pair", *errors, "Closer: paper", "ours"], cited),
            f"Of the {len(sizes)} verbs that are trained, {(sizes < 1000).sum()} have "
            "fewer than 1,000 triples, and so fewer negatives than in the paper.",
        ]
    )


def main(parts: list[str]) -> None:
    gs, ks = (
        fetch(data_home=DATA / "judgements") for fetch in (fetch_gs2011, fetch_ks2014)
    )
    corpus = corpus_of([gs, ks])
    if "table1" in parts:
        exact = {("reg, exact", m): r for (v, m), r in TABLE_1.items() if v == "reg"}
        publish("papers.md", "table 1", table_1(corpus, gs, ks, TABLE_1 | exact))
    if "pronouns" in parts:
        copies = {(v, m): r for (v, m), r in TABLE_1.items() if m.startswith("copy")}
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
