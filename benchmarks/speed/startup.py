"""Importing, compiling, and reusing what was compiled or fitted."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from ._measure import Comparison, timed

FIRST_FIT = """
import numpy, sktensorcomp
sktensorcomp.KLNMF(2).fit_transform(numpy.eye(50, dtype="float32"))
"""
CORPUS_FIT = """
from sktensorcomp import SVOVectorizer, datasets
model = SVOVectorizer(datasets.load_wikipedia()).fit()
"""
PRETRAINED = """
from sktensorcomp import SVOVectorizer
SVOVectorizer().fit_transform([("The chefs", "have cut", "red onions")])
"""
TRANSFORM = "model.transform([('athlete', 'run', 'race')])"


def comparisons(corpus: object) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as cache:
        environment = {
            **os.environ,
            "NUMBA_CACHE_DIR": cache,
            "PYTHONPYCACHEPREFIX": cache,
        }
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # as after an install

        def seconds(code: str, repeats: int = 5) -> float:
            command = [sys.executable, "-c", code]
            return timed(
                lambda: subprocess.run(command, env=environment, check=True), repeats
            )[0]

        peer = "import sklearn.decomposition"
        peer_seconds = seconds(peer)
        for code in ("import sktensorcomp", "from sktensorcomp import SVOVectorizer"):
            yield Comparison(code, peer, seconds(code), peer_seconds)
        work = "Launch to pretrained features"
        first, later = seconds(PRETRAINED, 1), seconds(PRETRAINED)
        yield Comparison(f"{work}, first time", peer, first, peer_seconds)
        yield Comparison(f"{work}, later", peer, later, peer_seconds)
        seconds("from sktensorcomp import KLNMF", 1)
        first, later = seconds(FIRST_FIT, 1), seconds(FIRST_FIT)
        note = f"compiling takes {first - later:.1f} s, once"
        yield Comparison(
            "A second process's KLNMF", "the first's", later, first, note=note
        )

        environment |= {"SKTENSORCOMP_CACHE_DIR": cache}
        environment.pop("SKTENSORCOMP_CACHE_MB", None)
        first, later = seconds(CORPUS_FIT, 1), seconds(CORPUS_FIT)
        seconds(with_transform := CORPUS_FIT + TRANSFORM, 1)
        note = (
            f"the first process takes {first:.0f} s; with one transform, a later one "
            f"takes {seconds(with_transform):.1f} s"
        )
        work = "A second process's SVOVectorizer(load_wikipedia()).fit()"
        yield Comparison(work, peer, later, seconds(peer), note=note)
