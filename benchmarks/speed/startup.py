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

        def beside_import(work: str, ours: float) -> Comparison:
            peer = "import sklearn.decomposition"
            return Comparison(work, f"`{peer}`", ours, seconds(peer))

        seconds("import sklearn.decomposition", 1)  # which compiles its bytecode
        importing = seconds("from sktensorcomp import SVOVectorizer")
        yield beside_import("Importing `SVOVectorizer`", importing)
        yield beside_import("The first launch to features", seconds(PRETRAINED, 1))
        yield beside_import("Later launches", seconds(PRETRAINED))

        environment |= {"SKTENSORCOMP_CACHE_DIR": cache}
        environment.pop("SKTENSORCOMP_CACHE_MB", None)
        seconds(CORPUS_FIT, 1)
        yield beside_import("From launch to a cached fit", seconds(CORPUS_FIT))
