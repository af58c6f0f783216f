"""Regenerate the tables of docs/reading.md: ``python -m benchmarks.reading``."""

import re
import warnings
from typing import Any

import numpy as np
import polars as pl
import spacy
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, StratifiedKFold
from sklearn.preprocessing import normalize

from sktensorcomp import (
    ABSENT,
    SVOVectorizer,
    TextVectorizer,
    WordLookup,
    describe_phrases,
)
from sktensorcomp.datasets import load_wikipedia

from .report import markdown_table, publish, short
from .tasks import development_set
from .wikipedia import DATA, wide_corpus


def coverage_row(model: SVOVectorizer) -> list[str]:
    """The shares of OpenIE's tuples with a vector of their own, and of known words."""
    tuples = development_set("openie").select("subject", "verb", "object").unique()
    _, sizes = np.unique(model.transform(tuples).round(5), axis=0, return_counts=True)
    found = describe_phrases(model, tuples)
    shares = (sizes == 1).sum() / len(tuples), found["known_share"].mean()
    return [f"{share:.1%}" for share in (*shares, 1 - found["composed"].mean())]


def two_word_rows(model: SVOVectorizer) -> dict[str, list[str]]:
    """Rho over individual ratings, for adjective-noun and compound phrases."""
    table = model.pipeline_["words"].table_
    ways = {
        "The head alone": (table, "{1}"),
        "With the modifier's own row": (table.with_modifiers(None), "{0} {1}"),
        "With its typical nouns too": (table, "{0} {1}"),
    }
    rows: dict[str, list[str]] = {name: [] for name in ways}
    for kind in ("adjectivenouns", "compoundnouns"):
        ratings = development_set("two-word-phrases").filter(pl.col("type") == kind)
        for name, (words, wording) in ways.items():
            first, second = (
                [(wording.format(*pair), "be", ABSENT) for pair in ratings[side].rows()]
                for side in (["w1", "w2"], ["w3", "w4"])
            )
            lookup = WordLookup(words, handle_unknown="mean")
            both = lookup.fit_transform(first + second).vectors("subject")
            cosines = np.vecdot(*np.split(normalize(both), 2))
            rho = spearmanr(cosines, ratings["rating"].cast(float)).statistic
            rows[name].append(short(rho))
    return rows


def genre_rows(featurizers: dict[str, tuple[SVOVectorizer, str]]) -> list[list[str]]:
    """Accuracy on the five genres of the web treebank's sentences."""
    conllu = (DATA / "treebank/en_ewt-ud-dev.conllu").read_text(encoding="utf-8")
    texts = np.array(re.findall("^# text = (.*)", conllu, re.MULTILINE))
    documents = re.findall(r"^# sent_id = (.*)-\d+$", conllu, re.MULTILINE)
    genres = np.array([document.partition("-")[0] for document in documents])
    parsed = list(spacy.load("en_core_web_sm").pipe(texts.tolist()))
    splitters = [
        each(5, shuffle=True, random_state=0) for each in (StratifiedKFold, GroupKFold)
    ]

    def accuracy(features: Any, with_words: bool, splitter: Any) -> str:
        scores = []
        for train, test in splitter.split(texts, genres, documents):
            parts = [] if features is None else [sparse.csr_array(features)]
            if with_words:
                parts.append(TfidfVectorizer().fit(texts[train]).transform(texts))
            X = sparse.hstack(parts, format="csr")
            fitted = LogisticRegression(max_iter=1000).fit(X[train], genres[train])
            scores.append(fitted.score(X[test], genres[test]))
        return short(np.mean(scores), 3)

    def scores(features: Any, with_words: bool) -> list[str]:
        return [accuracy(features, with_words, splitter) for splitter in splitters]

    rows = [["TF-IDF", "", *scores(None, True), "", ""]]
    for name, (model, units) in featurizers.items():
        X = TextVectorizer(FrozenEstimator(model), units=units).fit_transform(parsed)
        zeros = f"{1 - X.any(axis=1).mean():.1%}"
        rows.append([name, zeros, *scores(X, False), *scores(X, True)])
    return rows


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)
    models = {
        (name, mode): SVOVectorizer(corpus, handle_unknown=mode).fit()
        for name, corpus in (("Bundled", load_wikipedia()), ("Wide", wide_corpus()))
        for mode in ("ignore", "subword")
    }
    header = ["Counts", "`handle_unknown`", "Own vector", "Known words", "Not composed"]
    rows = [[n, f'`"{mode}"`', *coverage_row(m)] for (n, mode), m in models.items()]
    publish("reading.md", "coverage", markdown_table(header, rows))

    bundled, wide = (two_word_rows(models[n, "ignore"]) for n in ("Bundled", "Wide"))
    header = [f"{n}: {k}" for n in ("Bundled", "Wide") for k in ("adjective", "noun")]
    rows = [[name, *bundled[name], *wide[name]] for name in wide]
    publish("reading.md", "modifiers", markdown_table(["Vector", *header], rows))

    featurizers = {
        "The default": (SVOVectorizer().fit(), "phrases"),
        "Triples, bundled counts": (models["Bundled", "subword"], "triples"),
        "Phrases, bundled counts": (models["Bundled", "subword"], "phrases"),
        "Phrases, wide counts": (models["Wide", "subword"], "phrases"),
    }
    header = ["Features", "Zero rows", "Alone", "Alone, new documents"]
    header += ["With TF-IDF", "With TF-IDF, new documents"]
    publish("text.md", "genres", markdown_table(header, genre_rows(featurizers)))


if __name__ == "__main__":
    main()
