"""Regenerate a table of docs/plausibility.md: ``python -m benchmarks.domain``."""

import re
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from sktensorcomp import Corpus, SVOVectorizer, count_corpus, extract_triples
from sktensorcomp.datasets import load_wikipedia

from .report import markdown_table, publish, short
from .wikipedia import DATA

N_FOLDS = 5
WEIGHTS = [1, 1_000]
N_CORRUPTIONS = 10


def folds() -> Iterator[tuple[Corpus, np.ndarray]]:
    """The counts of the web treebank's other documents, and a fold's own triples."""
    conllu = (DATA / "treebank/en_ewt-ud-dev.conllu").read_text(encoding="utf-8")
    documents = np.array(re.split("(?m)^(?=# newdoc)", conllu)[1:], dtype=object)
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train.conllu"), Path(folder, "test.conllu")
        for fold in range(N_FOLDS):
            held_out = np.arange(len(documents)) % N_FOLDS == fold
            train.write_text("".join(documents[~held_out]), encoding="utf-8")
            test.write_text("".join(documents[held_out]), encoding="utf-8")
            triples = extract_triples(test).select("subject", "verb", "object")
            yield count_corpus(train), triples.unique().sort("*").to_numpy()


def with_corruptions(triples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The triples, and copies that take one argument from another of them."""
    rng, attested = np.random.default_rng(0), set(map(tuple, triples))
    copies = triples.repeat(N_CORRUPTIONS, axis=0)
    slots = rng.choice([0, 2], len(copies))
    donors = rng.integers(len(triples), size=len(copies))
    copies[np.arange(len(copies)), slots] = triples[donors, slots]
    copies = copies[[tuple(row) not in attested for row in copies]]
    return np.vstack([triples, copies]), np.repeat([1, 0], [len(triples), len(copies)])


def reciprocal_ranks(model: SVOVectorizer, triples: np.ndarray) -> np.ndarray:
    """Of each argument, among all the nouns that these triples have in its slot."""
    found = []
    for slot in (0, 2):
        nouns, own = np.unique(triples[:, slot], return_inverse=True)
        rows = triples.repeat(len(nouns), axis=0)
        rows[:, slot] = np.tile(nouns, len(triples))
        scores = model.score_samples(rows).reshape(len(triples), -1).round(4)
        true = scores[np.arange(len(triples)), own, None]
        ranks = ((scores > true).sum(axis=1) + (scores >= true).sum(axis=1) + 1) / 2
        found.append(1 / ranks)
    return np.mean(found, axis=0)


def row(make: Callable[[Corpus], Corpus], parts: list) -> list[str]:
    """Both scores over all folds, for models of what is made of their counts."""
    sets, ranks = [], []
    for domain, triples in parts:
        model = SVOVectorizer(make(domain), handle_unknown="ignore").fit()
        X, y = with_corruptions(triples)
        sets.append((X, y, model.score_samples(X)))
        ranks.append(reciprocal_ranks(model, triples))
    X, y, scores = map(np.concatenate, zip(*sets, strict=True))
    return [short(np.concatenate(ranks).mean()), short(roc_auc_score(y, scores))]


def main() -> None:
    wikipedia, parts = load_wikipedia(), list(folds())
    makers = {
        "Wikipedia alone": lambda _: wikipedia,
        "The domain alone": lambda own: own,
        f"Merged, `weights={WEIGHTS}`": partial(wikipedia.merge, weights=WEIGHTS),
    }
    rows = [[name, *row(make, parts)] for name, make in makers.items()]
    header = (
        f"{sum(len(t) for _, t in parts):,} held-out triples",
        "Reciprocal rank",
        "ROC AUC",
    )
    publish("plausibility.md", "domain", markdown_table(header, rows))


if __name__ == "__main__":
    main()
