"""The 2013 model's size against its accuracy: ``python -m benchmarks.compression``."""

import numpy as np
import polars as pl
from sklearn.frozen import FrozenEstimator

from sktensorcomp import ABSENT, PhraseSimilarity, SVOVectorizer
from sktensorcomp.datasets import (
    load_contrasts,
    load_labelled_phrases,
    load_rated_phrases,
    load_wikipedia,
)
from sktensorcomp.evaluation import (
    evaluate_contrasts,
    evaluate_labelled_pairs,
    evaluate_plausibility,
    evaluate_similarity,
)

from .report import markdown_table, publish, short
from .tasks import paraphrase_task
from .wikipedia import DATA

FOLDER = DATA / "judgements"
RANKS = [None, 0.3, 0.1, (250, 185, 185), 0.03, 0.01]


def read(name: str, **options) -> pl.DataFrame:
    return pl.read_csv(FOLDER / name, separator="\t", quote_char=None, **options)


def development_scores(model: SVOVectorizer, pairs, labels) -> dict[str, float]:
    """Each over the rows whose words are all known, where the core decides."""
    similarity = PhraseSimilarity(FrozenEstimator(model)).fit(pairs)

    def known(X):
        return similarity.known(X).all(axis=1)

    def by_cosine(evaluate, X, y):
        rows = known(X)
        return evaluate(similarity, np.asarray(X)[rows], np.asarray(y)[rows])

    def by_core(found):
        def own_score(X):
            phrases = model.pipeline_[:-1].transform(X)
            return phrases.verb_model.score(phrases)

        rows = known(np.tile(found.data, 2))
        return evaluate_plausibility(own_score, found.data[rows], found.target[rows])

    events = load_contrasts(FOLDER / "dev/events.tsv").data
    events = events[known(events[:, :6]) & known(events[:, 6:])]
    two_words = read("dev/two-word-phrases.tsv").filter(type="verbobjects")
    verb_objects = [
        (ABSENT, a, b, ABSENT, c, d) for a, b, c, d in two_words[:, "w1":"w4"].rows()
    ]
    simverb = read("SimVerb-500-dev.txt", has_header=False)
    verbs = [(ABSENT, a, ABSENT, ABSENT, b, ABSENT) for a, b in simverb[:, :2].rows()]
    return {
        "Paraphrases": by_cosine(evaluate_labelled_pairs, pairs, labels).score,
        "Events": evaluate_contrasts(similarity, events).score,
        "Verb-object": by_cosine(
            evaluate_similarity, verb_objects, two_words["rating"]
        ).rho,
        "SimVerb": by_cosine(evaluate_similarity, verbs, simverb[:, 3]).rho,
        "DTFit": by_core(load_rated_phrases(FOLDER / "dev/dtfit.tsv")).score,
        "PEP-3K": by_core(load_labelled_phrases(FOLDER / "pep3k-valid.tsv")).score,
    }


def table() -> str:
    corpus = load_wikipedia().limit(nouns=10_000, verbs=1_000, contexts=2_000)
    training, pairs, labels = paraphrase_task(corpus)
    model, rows = SVOVectorizer.van_de_cruys_2013(training, handle_unknown="ignore"), []
    for rank in RANKS:
        step = model.set_params(verbs__rank=rank).fit().pipeline_["verbs"]
        size = sum(array.nbytes for array in step.model_.arrays.values())
        scores = development_scores(model, pairs, labels)
        shape = " x ".join(f"{side:,}" for side in step.core_.shape)
        figures = (short(score, 3) for score in scores.values())
        rows.append([f"`{rank}`", shape, f"{size / 1e6:.0f}", *figures])
    return markdown_table(["`rank`", "Core", "MB", *scores], rows)


if __name__ == "__main__":
    publish("maths.md", "compression", table())
