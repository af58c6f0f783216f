"""count_corpus beside the conllu package, and beside itself on other work."""

import gzip
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import conllu
import numpy as np

from sktensorcomp import Corpus, count_corpus
from sktensorcomp.core import normalize_word

from ..wikipedia import DATA
from ._measure import Comparison, require, timed

PRONOUNS = {"he", "she", "it", "they", "we", "i", "you"}


def comparisons(corpus: Corpus) -> Iterator[Comparison]:
    """Count the parsed Wikipedia sample; `corpus` holds no text and is not used."""
    text = gzip.decompress((DATA / "wikipedia/sample.conllu.gz").read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sample.conllu")
        path.write_bytes(text[: text.index(b"\n\n", 2_000_000)])
        _check_same_words(path)
        path.write_bytes(text)

        start = time.process_time(), time.perf_counter()
        seconds, _ = timed(lambda: count_corpus(path), repeats=5)
        cores = (time.process_time() - start[0]) / (time.perf_counter() - start[1])
        require(cores < 1.1, f"count_corpus used {cores:.1f} cores, and the peer one")
        peer_seconds, n_words = timed(lambda: _parse(path), repeats=1)
        narrow, _ = timed(lambda: count_corpus(path, wide=False), repeats=5)
        path.write_bytes(10 * text)
        tenfold, _ = timed(lambda: count_corpus(path), repeats=1)
    work = f"`count_corpus`, {n_words / 1e6:.1f} million tokens"
    yield Comparison(work, "conllu, only parsing", seconds, peer_seconds)
    yield Comparison("The same", "`wide=False`", seconds, narrow)
    yield Comparison("Ten times the text", "Ten calls", tenfold, 10 * seconds)


def _parse(path: Path) -> int:
    with path.open(encoding="utf-8") as file:
        return sum(map(len, conllu.parse_incr(file)))


def _check_same_words(path: Path) -> None:
    """Both readers must find each noun equally often. This also compiles ours."""
    words = chain.from_iterable(conllu.parse(path.read_text(encoding="utf-8")))
    expected = Counter(normalize_word(w["lemma"]) for w in words if w["upos"] == "NOUN")
    table = count_corpus(path, nouns=None, proper_nouns=False).contexts
    found = dict(zip(table.nouns, np.ravel(table.noun_frequencies), strict=True))
    for pronoun in PRONOUNS:  # we count them as nouns, and "them" as "they"
        found.pop(pronoun, None)
        expected.pop(pronoun, None)
    require(found == expected, "the noun frequencies differ")
