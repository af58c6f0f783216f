"""Vary the default model's settings: ``python -m benchmarks.settings_default``."""

from sktensorcomp import SVOVectorizer
from sktensorcomp.datasets import load_wikipedia
from sktensorcomp.evaluation import evaluate_labelled_pairs

from .report import markdown_table, publish, short
from .tasks import as_features, paraphrase_task

# A label, then changes to the vectorizer's parameters and to the blocks' weights.
VARIANTS = [
    ("The default", {}, {}),
    ("`n_neighbors=10`", {"verbs__n_neighbors": 10}, {}),
    ("`n_neighbors=100`", {"verbs__n_neighbors": 100}, {}),
    ("`sharpness=1`", {"verbs__sharpness": 1}, {}),
    ("`prior=0`", {"verbs__prior": 0}, {}),
    ("No role blocks", {}, {"subject_role": 0, "object_role": 0}),
    ("No topic block", {}, {"topic": 0}),
    ("No noun blocks", {}, {"subject": 0, "object": 0}),
    ("No fit features", {}, {"subject_fit": 0, "object_fit": 0}),
    ("Both roles weigh 1", {}, {"subject_role": 1}),
]


def development_table() -> str:
    training, pairs, labels = paraphrase_task(load_wikipedia())
    rows = []
    for label, params, weights in VARIANTS:
        model = SVOVectorizer(training, handle_unknown="ignore")
        model.set_params(composition__block_weights=weights, **params).fit()
        paraphrase = evaluate_labelled_pairs(model, pairs, labels).score
        pep3k = as_features(model, "pep3k", by_verb=True).score
        rows.append([label, short(paraphrase, 3), short(pep3k, 3)])
    return markdown_table(["Variant", f"{len(pairs):,} paraphrases", "pep3k"], rows)


if __name__ == "__main__":
    publish("default-model.md", "variants", development_table())
