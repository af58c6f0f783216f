"""Corpus.from_tables on the Wikipedia contexts, beside polars only reading them."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from sktensorcomp import Corpus

from ..wikipedia import DATA
from ._measure import Comparison, require

# Each side has its own process, and so starts with no memory mapped.
_PROGRAM = """
import json, sys, time
import polars as pl
from sktensorcomp import Corpus

path, start = sys.argv[1], time.perf_counter()
result = {read}
seconds = time.perf_counter() - start
print(json.dumps([seconds, int({total})]))
"""
_OURS = {
    "read": "Corpus.from_tables(path, [('cat', 'chase', 'mouse')]).contexts",
    "total": "result.noun_frequencies.sum() + result.verb_frequencies.sum()",
}


def comparisons(corpus: Corpus) -> Iterator[Comparison]:
    """Read the table of contexts from its file; `corpus` is not used."""
    parquet = DATA / "wikipedia/contexts.parquet"
    n_cells = pl.scan_parquet(parquet).select(pl.len()).collect().item()
    with tempfile.TemporaryDirectory() as folder:
        csv = Path(folder, "contexts.csv")
        pl.scan_parquet(parquet).sink_csv(csv)
        for kind, path in {"Parquet": parquet, "CSV": csv}.items():
            reader = f"read_{kind.lower()}"
            seconds, total = _run(path, **_OURS)
            peer_seconds, peer_total = _run(
                path, read=f"pl.{reader}(path)", total="result['count'].sum()"
            )
            require(total == peer_total, f"totals of {total} and {peer_total}")
            work = f"`from_tables`, {n_cells / 1e6:.0f} million rows"
            yield Comparison(work, f"`polars.{reader}`", seconds, peer_seconds)


def _run(path: Path, **expressions: str) -> list[float]:
    """Seconds, and the total of the counts."""
    command = [sys.executable, "-c", _PROGRAM.format(**expressions), str(path)]
    return json.loads(subprocess.check_output(command))
