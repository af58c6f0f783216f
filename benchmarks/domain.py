"""Regenerate a table of docs/plausibility.md: ``python -m benchmarks.domain``."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sktensorcomp import Corpus, SVOVectorizer, count_corpus, extract_triples
from sktensorcomp.datasets import load_wikipedia
from sktensorcomp.evaluation import evaluate_plausibility

from .report import markdown_table, publish, short, with_interval
from .wikipedia import DATA

N_FOLDS = 5
WEIGHTS = (1, 100, 1_000, 10_000)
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


def fitted(corpus: Corpus) -> SVOVectorizer:
    return SVOVectorizer(corpus, handle_unknown="ignore").fit()


def main() -> None:
    wikipedia, ((domain, triples), *others) = load_wikipedia(), folds()
    by_weight = {}
    for weight in WEIGHTS:
        model = fitted(wikipedia.merge(domain, weights=[1, weight]))
        by_weight[weight] = reciprocal_ranks(model, triples).mean()
        print(f"The first fold, weight {weight}: {by_weight[weight]:.3f}", flush=True)
    weight = max(by_weight, key=by_weight.__getitem__)

    makers = {
        "Wikipedia": lambda _: wikipedia,
        "The domain": lambda domain: domain,
        f"Merged, with weights 1 and {weight:,}": lambda domain: wikipedia.merge(
            domain, weights=[1, weight]
        ),
    }
    X, y = map(
        np.concatenate, zip(*(with_corruptions(t) for _, t in others), strict=True)
    )
    rows, ranks = [], []
    for name, make in makers.items():
        scores, own_ranks = [], []
        for domain, triples in others:
            model = fitted(make(domain))
            scores.append(model.score_samples(with_corruptions(triples)[0]))
            own_ranks.append(reciprocal_ranks(model, triples))
        result = evaluate_plausibility(lambda _, s=scores: np.concatenate(s), X, y)
        ranks.append(np.concatenate(own_ranks))
        rows.append([name, with_interval(result.score, result.interval)])
    for row, own in zip(rows, ranks, strict=True):
        gaps = ranks[-1] - own
        error = gaps.std() / len(gaps) ** 0.5
        row += (
            short(own.mean(), 3),
            f"{short(gaps.mean(), 3)} ± {short(error, 3)}" * (own is not ranks[-1]),
        )
    header = [f"{y.sum():,} held-out triples", "ROC AUC", "Reciprocal rank"]
    publish(
        "plausibility.md",
        "domain",
        markdown_table([*header, "Its gap to the merged"], rows),
    )


if __name__ == "__main__":
    main()
