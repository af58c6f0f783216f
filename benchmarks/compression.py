"""The 2013 model's size against its accuracy: ``python -m benchmarks.compression``."""

import numpy as np
import polars as pl
from scipy.stats import spearmanr
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score

from sktensorcomp import ABSENT, PhraseSimilarity, SVOVectorizer
from sktensorcomp.datasets import load_wikipedia

from .report import markdown_table, publish, short
from .tasks import paraphrase_task
from .wikipedia import DATA

RANKS = [None, 0.3, 0.1, (250, 185, 185), 0.03, 0.01]


def read(name: str, **options) -> pl.DataFrame:
    path = DATA / "judgements" / name
    return pl.read_csv(path, separator="\t", quote_char=None, **options)


def development_scores(model: SVOVectorizer, pairs, labels) -> dict[str, float]:
    """Each over the rows whose words are all known, where the core decides."""
    similarity = PhraseSimilarity(FrozenEstimator(model)).fit(pairs)

    def by_cosine(score, X, y):
        known = similarity.known(X).all(axis=1)
        return score(np.asarray(y)[known], similarity.predict(X)[known])

    def by_plausibility(score, X, y):
        known = similarity.known(np.tile(X, 2)).all(axis=1)
        phrases = model.pipeline_[:-1].transform(np.asarray(X)[known])
        return score(np.asarray(y)[known], phrases.verb_model.score(phrases))

    def rho(y, scores):
        return spearmanr(y, scores).statistic

    events = np.split(read("dev/events.tsv").to_numpy(), 2, axis=1)
    known = np.hstack([*map(similarity.known, events)]).all(axis=1)
    near, far = (similarity.predict(half[known]) for half in events)
    two_words = read("dev/two-word-phrases.tsv").filter(type="verbobjects")
    verb_objects = [
        (ABSENT, a, b, ABSENT, c, d) for a, b, c, d in two_words[:, "w1":"w4"].rows()
    ]
    simverb = read("SimVerb-500-dev.txt", has_header=False)
    verbs = [(ABSENT, a, ABSENT, ABSENT, b, ABSENT) for a, b in simverb[:, :2].rows()]
    dtfit, pep3k = read("dev/dtfit.tsv"), read("pep3k-valid.tsv", has_header=False)
    return {
        "Paraphrases": by_cosine(roc_auc_score, pairs, labels),
        "Events": np.mean(near > far),
        "Verb-object": by_cosine(rho, verb_objects, two_words["rating"]),
        "SimVerb": by_cosine(rho, verbs, simverb[:, 3]),
        "DTFit": by_plausibility(rho, dtfit[:, :3], dtfit["rating"]),
        "PEP-3K": by_plausibility(roc_auc_score, pep3k[:, 1:], pep3k[:, 0]),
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
