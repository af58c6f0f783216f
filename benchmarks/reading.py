"""Score modifiers, and write docs/text.md's table: ``python -m benchmarks.reading``."""

import re
import warnings
from typing import Any

import numpy as np
import polars as pl
import spacy
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, StratifiedKFold
from sklearn.preprocessing import normalize

from sktensorcomp import (
    ABSENT,
    SVOVectorizer,
    TextVectorizer,
    WordLookup,
)

from .report import markdown_table, publish, short
from .tasks import development_set
from .wikipedia import DATA


def two_word_rows(model: SVOVectorizer) -> dict[str, list[str]]:
    """Rho over individual ratings, for adjective-noun and compound phrases."""
    table = model.pipeline_["lookup"].table_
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


def genre_rows() -> list[list[str]]:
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

    X = TextVectorizer().fit_transform(parsed)
    return [
        ["TF-IDF", *scores(None, True)],
        ["`TextVectorizer()`", *scores(X, False)],
        ["Both", *scores(X, True)],
    ]


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)
    rows = [
        [name, *rhos] for name, rhos in two_word_rows(SVOVectorizer().fit()).items()
    ]
    print(markdown_table(["Vector", "Adjective and noun", "Two nouns"], rows))
    header = ["Features", "Folds of sentences", "Folds of documents"]
    publish("text.md", "genres", markdown_table(header, genre_rows()))


if __name__ == "__main__":
    main()
