"""The full Wikipedia count tables, and the cut of them that ships in the package.

``python -m benchmarks.wikipedia`` writes the cut again.
"""

import os
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from sktensorcomp import Corpus
from sktensorcomp.core import (
    UNKNOWN_ID,
    Vocabulary,
    add_up,
    compact,
    encoded,
    triple_keys,
)
from sktensorcomp.reading import as_phrases

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("SKTENSORCOMP_BENCHMARK_DATA", ROOT.parent / "shared/data"))
WORDNET = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
BUNDLED_CONTEXTS = 5000


@cache
def full_corpus() -> Corpus:
    """All the counts, with 10,000 contexts."""
    names = ("contexts", "triples", "pairs")
    return Corpus.from_tables(*(DATA / f"wikipedia/{name}.parquet" for name in names))


@cache
def wide_corpus() -> Corpus:
    """The counts with names, adjectives, modifiers and predicates of several words."""
    contexts = [DATA / f"wikipedia/{each}contexts.parquet" for each in ("", "wide/")]
    names = ("triples", "pairs", "modifiers")
    return Corpus.from_tables(
        contexts, *(DATA / f"wikipedia/wide/{name}.parquet" for name in names)
    )


def _pack(
    name: str, positions: np.ndarray, counts: np.ndarray
) -> dict[str, np.ndarray]:
    """Gaps and counts as byte planes, which compress far better than whole numbers."""
    parts = {"gaps": np.diff(positions, prepend=0), "counts": counts}
    if max(values.max() for values in parts.values()) >= 2**32:
        raise OverflowError(f"{name} does not fit in four byte planes.")
    return {
        f"{name}.{part}": values.astype("<u4").view("u1").reshape(-1, 4).T.copy()
        for part, values in parts.items()
    }


def bundled_counts(corpus: Corpus) -> dict[str, np.ndarray]:
    """The contexts, triples and pairs, as ``load_wikipedia`` reads them."""
    table = corpus.contexts
    plain = ("nouns", "verbs", "columns", "noun_frequencies", "verb_frequencies")
    arrays = {name: np.array(getattr(table, name)) for name in plain}
    for name in ("noun_rows", "verb_rows"):
        cells = getattr(table, name).tocoo()
        arrays |= _pack(
            name, np.ravel_multi_index(cells.coords, cells.shape), cells.data
        )
    for name in ("triples", "pairs"):
        phrases = encoded(getattr(corpus.counts, name), table.nouns, table.verbs)
        if any(UNKNOWN_ID in codes for codes in phrases.codes.values()):
            raise ValueError(f"Some {name} have words with no context counts.")
        phrases = add_up(phrases)
        arrays |= _pack(name, triple_keys(phrases), phrases.counts)
    return arrays


def bundled_modifiers(nouns: Vocabulary) -> dict[str, np.ndarray]:
    """The modifiers that were seen more than once with one of these nouns."""
    frame = pl.read_parquet(DATA / "wikipedia/wide/modifiers.parquet")
    frame = frame.filter(pl.col("noun").is_in(list(nouns)))
    frame = frame.group_by(pl.col("modifier").str.to_lowercase(), "relation", "noun")
    phrases = compact(as_phrases(frame.sum().filter(pl.col("count") > 1).rows()))
    others = sorted(set(phrases.nouns) - set(nouns))
    phrases = add_up(encoded(phrases, Vocabulary([*nouns, *others]), phrases.verbs))
    words = {"other_words": np.array(others), "relations": np.array(phrases.verbs)}
    return words | _pack("modifiers", triple_keys(phrases), phrases.counts)


def write(name: str, arrays: dict[str, np.ndarray]) -> None:
    """Write one of the files that ``load_wikipedia`` reads."""
    path = ROOT / f"sktensorcomp/datasets/data/{name}.npz"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
        for key, array in arrays.items():
            with archive.open(f"{key}.npy", "w") as member:
                np.save(member, array)
    print(f"{path.name}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    cut = full_corpus().limit(contexts=BUNDLED_CONTEXTS)
    write("wikipedia", bundled_counts(cut))
    write("modifiers", bundled_modifiers(cut.contexts.nouns))
