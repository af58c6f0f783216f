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

# tracemalloc does not see what polars allocates, so each side has its own process.
# Its peak is read from /proc (Linux), since getrusage would count that of its parent.
_PROGRAM = """
import json, pathlib, re, sys, time
import polars as pl
from sktensorcomp import Corpus

path, start = sys.argv[1], time.perf_counter()
result = {read}
seconds = time.perf_counter() - start
status = pathlib.Path("/proc/self/status").read_text()
megabytes = int(re.search(r"VmHWM:\\s*(\\d+)", status)[1]) * 1024 / 1e6
print(json.dumps([seconds, megabytes, int({total})]))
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
            seconds, megabytes, total = _run(path, **_OURS)
            peer_seconds, peer_megabytes, peer_total = _run(
                path, read=f"pl.{reader}(path)", total="result['count'].sum()"
            )
            require(total == peer_total, f"totals of {total} and {peer_total}")
            yield Comparison(
                f"Corpus.from_tables, {n_cells:,} cells of contexts in {kind}",
                f"polars.{reader}, reading only",
                seconds,
                peer_seconds,
                megabytes=megabytes,
                peer_megabytes=peer_megabytes,
                note="Resident memory of a new process, with its imports",
            )


def _run(path: Path, **expressions: str) -> list[float]:
    """Seconds, peak resident megabytes, and the total of the counts."""
    command = [sys.executable, "-c", _PROGRAM.format(**expressions), str(path)]
    return json.loads(subprocess.check_output(command))
