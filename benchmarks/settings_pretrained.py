"""Write docs/pretrained.md's tables: ``python -m benchmarks.settings_pretrained``."""

from sktensorcomp import SVOVectorizer
from sktensorcomp.datasets import load_contrasts, load_labelled_pairs
from sktensorcomp.evaluation import (
    evaluate_contrasts,
    evaluate_labelled_pairs,
    evaluate_plausibility,
    evaluate_similarity,
)

from .development import senses, voices
from .report import markdown_table, publish, short, with_interval
from .tasks import as_features, plausibility_sets
from .wikipedia import DATA

LEFT_OUT = ("", "topic", "roles", "product", "subject object", "affinities fits")


def blocks_table() -> str:
    events = load_contrasts(DATA / "judgements/dev/events.tsv")
    pairs = load_labelled_pairs(DATA / "judgements/dev/entailment.tsv")
    rows = []
    for blocks in map(str.split, LEFT_OUT):
        weights = dict.fromkeys(blocks, 0)
        model = SVOVectorizer.pretrained(composition__block_weights=weights).fit()
        scores = [
            evaluate_similarity(model, *senses()).rho,
            evaluate_contrasts(model, events.data).score,
            evaluate_labelled_pairs(model, pairs.data, pairs.target).score,
            evaluate_contrasts(model, voices()).score,
            *(as_features(model, name).score for name in ("20q", "pep3k")),
        ]
        name = ", ".join(f"`{block}`" for block in blocks) or "Nothing"
        rows.append([name, *map(short, scores)])
    header = ["Without", "Senses", "Events", "Entailment", "Voice", "20Q", "PEP-3K"]
    return markdown_table(header, rows)


def plausibility_table() -> str:
    model = SVOVectorizer.pretrained().fit()
    results = [
        evaluate_plausibility(model, found.data, found.target)
        for found in plausibility_sets().values()
    ]
    row = [with_interval(result.score, result.interval) for result in results]
    return markdown_table(list(plausibility_sets()), [row])


def main() -> None:
    publish("pretrained.md", "blocks", blocks_table())
    publish("pretrained.md", "plausibility", plausibility_table())


if __name__ == "__main__":
    main()
