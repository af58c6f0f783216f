"""Regenerate the tables of docs/facts.md: ``python -m benchmarks.facts [PART ...]``."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from sktensorcomp import PhraseDeduplicator, PhrasePairClassifier, SVOVectorizer

from .report import markdown_table, publish, short
from .speed._measure import peak_bytes, timed
from .tasks import PAIR_SETS, development_set
from .wikipedia import DATA

SETS = *PAIR_SETS, "Direction"
CROSS_ENCODER = "nli-MiniLM2-L6-H768"
SIZES = 100_000, 1_000_000


def labelled(name: str) -> tuple[np.ndarray, np.ndarray]:
    rows = development_set(name.lower())
    return rows[:, :6].to_numpy(), rows["label"].cast(int).to_numpy()


def _cosines(featurizer, X: np.ndarray) -> np.ndarray:
    return np.vecdot(featurizer.transform(X[:, :3]), featurizer.transform(X[:, 3:]))


def pairs() -> None:
    """Score the classifier and its peers on the labelled pairs, and time them."""
    from sentence_transformers import CrossEncoder

    from .encoders import phrase_encoder

    classifier, vectorizer = PhrasePairClassifier().fit(), SVOVectorizer().fit()
    peer = CrossEncoder(f"cross-encoder/{CROSS_ENCODER}", device="cpu").bfloat16()

    def ours(X, name):
        *_, entails, same, _ = classifier.predict_proba(X).T
        return same + entails * (name in ("Entailment", "Direction"))

    def cross_encoder(X, name):
        texts = [(" ".join(row[:3]) + ".", " ".join(row[3:]) + ".") for row in X]
        order = np.argsort([len(a + b) for a, b in texts])  # so that few are padded
        logits = peer.predict([texts[i] for i in order], batch_size=128)
        return softmax(logits.astype(float), axis=1)[np.argsort(order), 1]

    models = {
        "**`PhrasePairClassifier()`**": ours,
        "Our cosine": lambda X, _: _cosines(vectorizer, X),
        CROSS_ENCODER: cross_encoder,
        "all-mpnet-base-v2's cosine": lambda X, _: _cosines(
            phrase_encoder("all-mpnet-base-v2"), X
        ),
    }
    rows, seconds = [], {}
    for label, score in models.items():
        rows.append([label])
        for name in SETS:
            X, y = labelled(name)
            took, found = timed(lambda X=X, f=score, name=name: f(X, name), repeats=1)
            seconds[label, name] = took
            rows[-1].append(short(roc_auc_score(y, found), 3))
    for row in rows:
        ratio = seconds[CROSS_ENCODER, "Entailment"] / seconds[row[0], "Entailment"]
        row.append(f"{ratio:.{0 if ratio > 10 else 1}f}")

    X, y = labelled("Direction")
    groups = [str(sorted([tuple(row[:3]), tuple(row[3:])])) for row in X]
    for label, model, inputs in (
        ("Ours, fitted to the labels", PhrasePairClassifier(), X),
        (
            "The second phrase alone, fitted",
            LogisticRegression(),
            vectorizer.transform(X[:, 3:]),
        ),
    ):
        found = cross_val_predict(
            model, inputs, y, groups=groups, cv=GroupKFold(10), method="predict_proba"
        )
        rows.append([label, *[""] * 4, short(roc_auc_score(y, found[:, 1]), 3), ""])
    publish("facts.md", "pairs", markdown_table(["", *SETS, "Speed"], rows))


def _grouped_by_cosine(encoder, rows: np.ndarray, threshold: float) -> np.ndarray:
    vectors = encoder.transform(rows)
    near = [
        sparse.csr_array(block @ vectors.T >= threshold)
        for block in np.array_split(vectors, 20)
    ]
    return connected_components(sparse.vstack(near))[1]


def duplicates() -> None:
    """Deduplicate the sets' phrases, beside a cosine at its best threshold."""
    from .encoders import phrase_encoder, wordllama_encoder

    sets = [labelled(name) for name in SETS[:2]]
    path = DATA / "graphs/reverb.tsv"
    real = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False)
    real = real.to_numpy()
    rows = [["**`PhraseDeduplicator()`**"]]
    for X, y in sets:
        labels = PhraseDeduplicator().fit_predict(np.vstack([X[:, :3], X[:, 3:]]))
        merged = np.equal(*np.split(labels, 2))
        rows[0] += short(y[merged].mean()), short(merged[y == 1].mean())
    seconds, _ = timed(lambda: PhraseDeduplicator().fit(real), repeats=1)
    rows[0].append("1")
    peers = {"all-MiniLM-L6-v2": phrase_encoder("all-MiniLM-L6-v2")}
    for name, encoder in (peers | {"WordLlama": wordllama_encoder()}).items():
        rows.append([name])
        for X, y in sets:
            precisions, recalls, thresholds = precision_recall_curve(
                y, _cosines(encoder, X)
            )
            best = np.argmax(precisions * recalls / (precisions + recalls + 1e-9))
            rows[-1] += short(precisions[best]), short(recalls[best])
        threshold = thresholds[best]
        took, _ = timed(
            lambda e=encoder, t=threshold: _grouped_by_cosine(e, real, t), 1
        )
        rows[-1].append(f"{took / seconds:.2g}")
    header = ["", "Facts: precision", "recall", "Entities: precision", "recall", "Time"]
    publish("facts.md", "duplicates", markdown_table(header, rows))


def many_rows(n: int) -> pl.DataFrame:
    """Draw counted triples, and give half of the nouns one of their own modifiers."""
    rng, folder = np.random.default_rng(0), DATA / "wikipedia/wide"
    rows = pl.read_parquet(folder / "triples.parquet").drop("count").sample(n, seed=0)
    modifiers = pl.read_parquet(folder / "modifiers.parquet").sort("noun", "modifier")
    for slot in "subject", "object":
        low, high = (
            modifiers["noun"].search_sorted(rows[slot], side).to_numpy()
            for side in ("left", "right")
        )
        drawn = modifiers["modifier"].gather(
            rng.integers(low, high.clip(low + 1)) % len(modifiers)
        )
        is_modified = pl.Series((high > low) & (rng.random(n) < 0.5))
        rows = rows.with_columns(
            (drawn + " " + rows[slot]).zip_with(is_modified, rows[slot]).alias(slot)
        )
    return rows.with_columns(pl.col("verb").str.replace_all("_", " "))


def _measure(rows: pl.DataFrame) -> tuple[float, int, int]:
    PhraseDeduplicator().fit(rows[:2000])  # which loads the model and the kernels
    seconds, model = timed(lambda: PhraseDeduplicator(verbose=True).fit(rows), 1)
    return seconds, peak_bytes(), len(model.representatives_)


def scale() -> None:
    """Time ever more rows, each size in a process of its own."""
    rows = []
    for n in SIZES:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, peak, n_groups = pool.submit(_measure, many_rows(n)).result()
        figures = f"{seconds:.0f}", f"{peak / 1e9:.1f} GB"
        rows.append([f"{n:,}", f"{n_groups:,}", *figures])
    header = "Rows", "Groups", "Seconds", "Peak memory"
    publish("facts.md", "scale", markdown_table(header, rows))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pairs, duplicates, scale)}
    for name in sys.argv[1:] or parts:
        parts[name]()
