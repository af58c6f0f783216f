"""Write the table of docs/model.md: ``python -m benchmarks.blocks``."""

from sktensorcomp import SVOVectorizer
from sktensorcomp.datasets import load_contrasts
from sktensorcomp.evaluation import evaluate_contrasts, evaluate_similarity

from .development import senses
from .report import markdown_table, publish, short
from .tasks import PAIR_SETS, as_features, on_pairs
from .wikipedia import DATA

LEFT_OUT = (
    *("", "product", "sense", "roles", "predicate", "topic"),
    *("subject object", "affinities fits"),
)


def main() -> None:
    events, rows = load_contrasts(DATA / "judgements/dev/events.tsv"), []
    for blocks in map(str.split, LEFT_OUT):
        model = SVOVectorizer()
        model.set_params(composition__block_weights=dict.fromkeys(blocks, 0)).fit()
        scores = [
            *(on_pairs(model, name).score for name in PAIR_SETS),
            evaluate_similarity(model, *senses()).rho,
            evaluate_contrasts(model, events.data).score,
            as_features(model, "20q").score,
        ]
        name = ", ".join(f"`{block}`" for block in blocks) or "Full model"
        rows.append([name, *map(short, scores)])
    header = ["Without", *PAIR_SETS, "Senses", "Events", "20Q"]
    publish("model.md", "blocks", markdown_table(header, rows))


if __name__ == "__main__":
    main()
