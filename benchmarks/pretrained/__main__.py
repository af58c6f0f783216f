"""Rebuild the shipped arrays from the counts: ``python -m benchmarks.pretrained``."""

import numpy as np

from sktensorcomp import SVOVectorizer
from sktensorcomp.core import compact, encoded, is_complete
from sktensorcomp.corpus import phrases_to_contents
from sktensorcomp.datasets import load_wordnet
from sktensorcomp.models import view_of, write_model

from ..wikipedia import ROOT, WORDNET
from .counts import united_corpus
from .teachers import Deberta, Encoder

_SAMPLE_SIZE = 10_000


def long_words() -> list[str]:
    """List WordNet's long nouns and adjectives, of which many are technical terms."""
    texts = ((WORDNET / f"index.{part}").read_text("utf-8") for part in ("noun", "adj"))
    words = {line.partition(" ")[0] for text in texts for line in text.splitlines()}
    return sorted(word for word in words if word.isalpha() and len(word) >= 8)


def recipe() -> SVOVectorizer:
    """Make the call that docs/model.md shows."""
    encoders = [Encoder("all-mpnet-base-v2"), Encoder("paraphrase-mpnet-base-v2")]
    return SVOVectorizer(
        united_corpus(), handle_unknown="ignore", verbose=True
    ).set_params(
        words__worddistiller__encoder=encoders,
        words__worddistiller__weights=[0.5, 0.7, 1],
        words__worddistiller__extra_words=long_words(),
        verbs__teacher=Deberta("nli-deberta-v3-base"),
        verbs__paraphrases=load_wordnet(WORDNET),
        verbs__names=False,
    )


def main() -> None:
    model = recipe().fit()
    read = view_of(model).read([("cat", "eat", "fish")])
    table, verbs = read.word_table, read.verb_model
    # For a composition that learns something in its fit.
    triples = encoded(model.corpus.counts.triples, table.nouns, verbs.verbs)
    rows = np.flatnonzero(is_complete(triples))
    sample = triples[np.random.default_rng(0).choice(rows, _SAMPLE_SIZE, replace=False)]
    path = ROOT / "sktensorcomp/datasets/data/pretrained.model"
    contents = phrases_to_contents("sample", compact(sample))
    write_model(path, table, verbs, contents, quantize=True)
    print(f"{path.name}: {path.stat().st_size:,} bytes; {table!r}; {verbs!r}")


if __name__ == "__main__":
    main()
