"""The papers' models, size against accuracy: ``python -m benchmarks.compression``."""

from itertools import product

import numpy as np
from sklearn.frozen import FrozenEstimator

from sktensorcomp import (
    PhraseSimilarity,
    SVOVectorizer,
)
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
)

from .report import markdown_table, publish, short
from .tasks import paraphrase_task
from .wikipedia import DATA

FOLDER = DATA / "judgements"
RANKS = None, 0.1


def development_scores(model: SVOVectorizer, pairs, labels) -> dict[str, float]:
    """Each over the rows whose words are all known, where the core decides."""
    similarity = PhraseSimilarity(FrozenEstimator(model)).fit(pairs)

    def known(X):
        return similarity.known(X).all(axis=1)

    def by_core(found):
        def own_score(X):
            phrases = model.pipeline_[:-1].transform(X)
            return phrases.verb_model.score(phrases)

        rows = known(np.tile(found.data, 2))
        return evaluate_plausibility(own_score, found.data[rows], found.target[rows])

    events = load_contrasts(FOLDER / "dev/events.tsv").data
    events = events[known(events[:, :6]) & known(events[:, 6:])]
    pairs, labels = pairs[known(pairs)], labels[known(pairs)]
    return {
        "Paraphrases": evaluate_labelled_pairs(similarity, pairs, labels).score,
        "Events": evaluate_contrasts(similarity, events).score,
        "DTFit": by_core(load_rated_phrases(FOLDER / "dev/dtfit.tsv")).score,
        "PEP-3K": by_core(load_labelled_phrases(FOLDER / "pep3k-valid.tsv")).score,
    }


def main() -> None:
    corpus = load_wikipedia().limit(nouns=10_000, verbs=1_000, contexts=2_000)
    training, *task = paraphrase_task(corpus)
    models = {
        "2013": SVOVectorizer.van_de_cruys_2013(training),
        "2014": SVOVectorizer.polajnar_2014(training),
    }
    rows = []
    for (name, model), rank in product(models.items(), RANKS):
        model.set_params(verbs__rank=rank, handle_unknown="ignore").fit()
        size = sum(
            each.nbytes for each in model.pipeline_["verbs"].model_.arrays.values()
        )
        scores = development_scores(model, *task)
        figures = (short(score, 3) for score in scores.values())
        rows.append([name, f"`{rank}`", f"{size / 1e6:.0f}", *figures])
    header = ["Model", "`rank`", "MB", *scores]
    publish("maths.md", "compression", markdown_table(header, rows))


if __name__ == "__main__":
    main()
