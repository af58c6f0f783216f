"""Regenerate the table of docs/results.md: ``python -m benchmarks.compare``."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sktensorcomp import SVOVectorizer, save_model
from sktensorcomp.datasets import (
    fetch_gs2011,
    fetch_ks2013,
    fetch_ks2014,
    load_contrasts,
    load_wikipedia,
)
from sktensorcomp.evaluation import (
    evaluate_contrasts,
    evaluate_labelled_pairs,
    evaluate_similarity,
)

from .development import other_verbs, senses, voices
from .encoders import load_encoder, load_wordllama, phrase_encoder, wordllama_encoder
from .report import markdown_table, publish, short
from .speed._measure import timed
from .tasks import PAIR_SETS, as_features, on_pairs, relation_clusters
from .wikipedia import DATA

ENCODERS = ("all-MiniLM-L6-v2", "all-mpnet-base-v2")
# The README's example: a fact, the same fact in other words, and its reverse.
MATCH = [
    ("Brazil", "beat", "Italy"),
    ("Italy", "lost to", "Brazil"),
    ("Italy", "beat", "Brazil"),
]


def vectorizers() -> Iterator[tuple[str, SVOVectorizer]]:
    corpus = load_wikipedia()
    yield "**`SVOVectorizer()`**", SVOVectorizer()
    yield "On the bundled counts", SVOVectorizer(corpus.limit())
    yield (
        "2013 model",
        SVOVectorizer.van_de_cruys_2013(corpus.limit(10_000, 1_000, 2_000)),
    )
    yield "2014 model", SVOVectorizer.polajnar_2014(corpus.limit())


def featurizers() -> Iterator[tuple[str, Any, float, str]]:
    """A name, a fitted featurizer, its size in bytes and its time to fit."""
    for name in ENCODERS:
        size = sum(weights.nbytes for weights in load_encoder(name).parameters())
        yield name, phrase_encoder(name), size, ""
    yield "WordLlama", wordllama_encoder(), load_wordllama().embedding.nbytes, ""
    for name, model in vectorizers():
        model.set_params(memory=False)  # time a real fit
        seconds, _ = timed(model.fit, repeats=1)
        with tempfile.TemporaryDirectory() as folder:
            save_model(model, Path(folder, "model"))
            size = Path(folder, "model").stat().st_size
        yield name, model, size, f"{seconds:.2g}"


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)  # of unknown words
    fetchers = (fetch_gs2011, fetch_ks2014, fetch_ks2013)
    sets = [fetch(data_home=DATA / "judgements") for fetch in fetchers]
    events = load_contrasts(DATA / "judgements/dev/events.tsv")
    columns = {}
    for name, model, size, fit_time in featurizers():
        results = [evaluate_similarity(model, data.data, data.target) for data in sets]
        sense = evaluate_similarity(model, *senses())
        others = {
            **{f"{each}, AUC": on_pairs(model, each) for each in PAIR_SETS},
            "Other verbs, AUC": evaluate_labelled_pairs(model, *other_verbs()),
            "Events, accuracy": evaluate_contrasts(model, events.data),
            "Voice, accuracy": evaluate_contrasts(model, voices()),
            "20Q, AUC": as_features(model, "20q"),
            "PEP-3K, AUC": as_features(model, "pep3k"),
            "PAP, AUC": as_features(model, "pap"),
        }
        fact, same, reverse = model.transform(MATCH)
        columns[name] = {
            **{
                label: short(result.rho)
                for label, result in zip(
                    ("GS2011", "KS2014", "KS2013"), results, strict=True
                )
            },
            **{label: short(result.score) for label, result in others.items()},
            "Senses, rho": short(sense.rho),
            "Relations, AMI": short(relation_clusters(model)),
            "Same fact, cosine": short(fact @ same),
            "Reversed fact, cosine": short(fact @ reverse),
            "Features": f"{len(fact):,}",
            "Megabytes": f"{size / 1e6:,.0f}",
            "Seconds to fit": fit_time,
        }
        print(name, *results, sense, *others.items(), sep="\n", flush=True)
    names = sorted(columns, key=(*ENCODERS, "WordLlama").__contains__)
    rows = [
        [label, *(columns[name][label] for name in names)] for label in columns[name]
    ]
    publish("results.md", "models", markdown_table(["", *names], rows))


if __name__ == "__main__":
    main()
