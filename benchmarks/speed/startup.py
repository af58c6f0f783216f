"""Starting a process, beside one that only imports scikit-learn."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from ._measure import Comparison, timed

CORPUS_FIT = """
from sktensorcomp import SVOVectorizer, datasets
model = SVOVectorizer(datasets.load_wikipedia()).fit()
"""
PRETRAINED = """
from sktensorcomp import SVOVectorizer
SVOVectorizer().fit_transform([("The chefs", "have cut", "red onions")])
"""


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
        seconds(PRETRAINED, 1)  # which compiles the bytecode
        work = "From launch to features"
        yield Comparison(work, f"`{peer}`", seconds(PRETRAINED), seconds(peer))

        environment |= {"SKTENSORCOMP_CACHE_DIR": cache}
        environment.pop("SKTENSORCOMP_CACHE_MB", None)
        first, later = seconds(CORPUS_FIT, 1), seconds(CORPUS_FIT)
        yield Comparison("A fit from the disk cache", "The first fit", later, first)
