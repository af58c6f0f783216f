"""Regenerate the tables of docs/scaling.md: ``python -m benchmarks.scaling [PART]``."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from sktensorcomp import SVOVectorizer
from sktensorcomp.core import SLOTS

from .report import markdown_table, publish
from .speed._measure import require
from .speed.phrases import GRAPHS, read_graph

SIZES, CAP, N_ON_CLUSTER = (30_000, 300_000), 4e9, 10_000_000
COMMAND = [sys.executable, "-m", "sktensorcomp"]
IN_PYTHON = """
import sys, polars, psutil, sktensorcomp
phrases = polars.read_csv(sys.argv[1]).rows()
model = sktensorcomp.SVOVectorizer().fit()
model.transform(phrases[:1])
print(psutil.Process().memory_info().rss, model.transform(phrases).nbytes)
"""


def never_repeating(n: int) -> pl.DataFrame:
    """Real triples, each of whose strings gets a word that no other string has."""
    rows = read_graph("ReVerb45K").sample(n, with_replacement=True, seed=0)
    digits = pl.int_range(pl.len()).cast(pl.String)
    word = digits.str.replace_many(list("0123456789"), list("bacedifogu"))
    return rows.select(pl.col(slot) + f" {slot[0]}z" + word for slot in SLOTS)


def peak_under_cap(command: list) -> tuple[float, str]:
    """Return a child's peak resident bytes and its output, or stop it at the cap."""
    child, peak = psutil.Popen(command, stdout=subprocess.PIPE, text=True), 0
    while child.poll() is None:
        if (peak := max(peak, child.memory_info().rss)) > CAP:
            child.kill()
        time.sleep(0.01)
    require(child.returncode == 0, f"{command} failed, or passed the cap")
    return peak, child.stdout.read()


def memory(folder: Path) -> None:
    jobs = {}
    for n in SIZES:
        (rows := never_repeating(n)).write_csv(table := folder / f"{n}.csv")
        halves = enumerate(rows.iter_slices(n // 2), 1)
        left, right = (each.select(pl.all().name.suffix(str(i))) for i, each in halves)
        left.hstack(right).write_csv(pairs := folder / f"pairs{n}.csv")
        for name, source in ("score", table), ("embed", table), ("compare", pairs):
            output = folder / f"{name}{n}"
            jobs[name, n] = [*COMMAND, name, "pretrained", source, "-o", output]
        jobs["transform", n] = [sys.executable, "-c", IN_PYTHON, table]
    with ThreadPoolExecutor(2) as pool:
        peaks = dict(zip(jobs, pool.map(peak_under_cap, jobs.values()), strict=True))
    rows = [
        [
            f"`{name}`",
            *(f"{peaks[name, n][0] / 1e6:.0f} MB" for n in SIZES),
        ]
        for name in ("score", "embed", "compare")
    ]
    rows.append(["`transform`, over its output's size"])
    for peak, text in (peaks["transform", n] for n in SIZES):
        before, size = map(int, text.split())
        rows[-1].append(f"{(peak - before) / size:.2f}")
    header = ["Peak memory", *(f"{n:,} phrases" for n in SIZES)]
    publish("scaling.md", "memory", markdown_table(header, rows))


def cluster(folder: Path) -> None:
    """Score the two graphs over and over on two workers, one of which is killed."""
    from distributed import Client, LocalCluster

    graphs = pl.concat(map(read_graph, GRAPHS))
    local = SVOVectorizer().fit().score_samples(graphs)
    (source := folder / "triples").mkdir()
    for i, ids in enumerate(np.array_split(np.arange(N_ON_CLUSTER), 20)):
        part = graphs[ids % len(graphs)].with_columns(id=ids)
        part.write_parquet(source / f"part.{i}.parquet")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as workers, Client(workers) as client:
        command = [*COMMAND, "score", "pretrained", source, "-o", folder / "scores"]
        child = subprocess.Popen([*command, "--scheduler", workers.scheduler_address])
        while len(list(folder.glob(".*/*.parquet"))) < 30 and child.poll() is None:
            time.sleep(1)
        require(child.poll() is None, "the command ended before a worker was killed")
        psutil.Process(min(client.run(lambda: psutil.Process().pid).values())).kill()
        require(child.wait() == 0, "the command failed")
    scores = pl.read_parquet(folder / "scores")
    require(np.array_equal(scores["id"], np.arange(N_ON_CLUSTER)), "rows were lost")
    error = np.abs(scores["plausibility"] - local[scores["id"] % len(local)]).max()
    require(error < 1e-4, f"a score is off by {error}")  # the command rounds to that
    text = (
        f"With one of two workers killed on the way, `score` wrote all {len(scores):,} "
        "rows of a folder correctly."
    )
    publish("scaling.md", "cluster", text)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["memory", "cluster"]:
        with tempfile.TemporaryDirectory() as temporary:
            {"memory": memory, "cluster": cluster}[part](Path(temporary))
