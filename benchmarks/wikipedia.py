"""The full Wikipedia count tables, and the cut of them that ships in the package.

``python -m benchmarks.wikipedia`` writes the cut again.
"""

import os
import zipfile
from functools import cache
from pathlib import Path

import numpy as np

from sktensorcomp import Corpus
from sktensorcomp.core import UNKNOWN_ID, add_up, encoded, triple_keys

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("SKTENSORCOMP_BENCHMARK_DATA", ROOT.parent / "shared/data"))
BUNDLED_CONTEXTS = 5000


@cache
def full_corpus() -> Corpus:
    """All the counts, with 10,000 contexts."""
    names = ("contexts", "triples", "pairs")
    return Corpus.from_tables(*(DATA / f"wikipedia/{name}.parquet" for name in names))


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


def write_bundled_cut() -> Path:
    """Write the file that ``load_wikipedia`` reads."""
    corpus = full_corpus().limit(contexts=BUNDLED_CONTEXTS)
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

    path = ROOT / "sktensorcomp/datasets/data/wikipedia.npz"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array)
    return path


if __name__ == "__main__":
    print(f"{write_bundled_cut().stat().st_size:,} bytes")
