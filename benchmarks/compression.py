"""The papers' models, size against accuracy: ``python -m benchmarks.compression``."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from sklearn.frozen import FrozenEstimator

from sktensorcomp import (
    ABSENT,
    Corpus,
    DistributionalVerbMatrix,
    LogisticVerbMatrix,
    PhraseSimilarity,
    SVOVectorizer,
)
from sktensorcomp.base import VerbModel
from sktensorcomp.core import SLOTS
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
RANKS_2014 = [None, 0.3, 0.1, (250, 185, 185), 0.03]
STEPS_2014 = {"*reg*": LogisticVerbMatrix, "*dist*": DistributionalVerbMatrix}
N_HELD_OUT = 50_000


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


def row(model: SVOVectorizer, scores: dict[str, float]) -> dict[str, str]:
    step = model.pipeline_["verbs"]
    arrays = step.model_.arrays
    core = arrays["matrices" if step.rank is None else "core"]
    return {
        "`rank`": f"`{step.rank}`",
        "Core": " x ".join(f"{side:,}" for side in core.shape),
        "MB": f"{sum(array.nbytes for array in arrays.values()) / 1e6:.0f}",
    } | {name: short(score, 3) for name, score in scores.items()}


def rows_2013(training: Corpus, pairs, labels) -> Iterator[dict[str, str]]:
    model = SVOVectorizer.van_de_cruys_2013(training, handle_unknown="ignore")
    for rank in RANKS:
        model.set_params(verbs__rank=rank).fit()
        yield row(model, development_scores(model, pairs, labels))


def rows_2014(
    training: Corpus, pairs, labels, held_out: pl.DataFrame
) -> Iterator[dict[str, str]]:
    model = SVOVectorizer.polajnar_2014(training, handle_unknown="ignore")
    for name, step in STEPS_2014.items():
        whole = model.set_params(verbs=step()).fit().pipeline_["verbs"].model_
        for rank in RANKS_2014:
            pipeline = model.set_params(verbs=step(rank=rank)).fit().pipeline_
            scores = {
                "Error": mean_error(pipeline["verbs"].model_, whole),
                "Held out": pipeline.score(held_out),
                **development_scores(model, pairs, labels),
            }
            yield {"Verbs": name, **row(model, scores)}


def mean_error(model: VerbModel, whole: VerbModel) -> float:
    """The norm of what a verb's matrix has lost, over that of the whole matrix."""
    both = ((model.matrix(v), whole.matrix(v)) for v in range(len(whole.verbs)))
    return np.mean([np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in both])


def table(rows: Iterable[dict[str, str]]) -> str:
    rows = list(rows)
    return markdown_table(list(rows[0]), [list(each.values()) for each in rows])


def main() -> None:
    corpus = load_wikipedia().limit(nouns=10_000, verbs=1_000, contexts=2_000)
    training, *task = paraphrase_task(corpus)
    held_out = corpus.triples.join(
        training.triples, on=SLOTS, how="anti", maintain_order="left"
    ).head(N_HELD_OUT)
    publish("maths.md", "compression", table(rows_2013(training, *task)))
    publish("maths.md", "compression 2014", table(rows_2014(training, *task, held_out)))


if __name__ == "__main__":
    main()
