"""The bundled Wikipedia counts. ``data/wikipedia.md`` describes the file."""

import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from scipy import sparse

from .._utils import cached
from ..core import ABSENT_ID, Phrases, Vocabulary, WordTable, compact
from ..corpus import Corpus, assemble_corpus


@cache
def load_wikipedia() -> Corpus:
    """Load the bundled counts from 146 million tokens of English Wikipedia.

    They hold the 19,998 most frequent nouns, 3,000 verbs and 5,000 contexts, as
    lower-case lemmas, with 1.5 million distinct triples and the nouns' modifiers. The
    text is by Wikipedia's contributors (CC BY-SA); spaCy's
    ``en_core_web_sm`` tagged and parsed it.

    Returns
    -------
    Corpus
        The same object on every call. Later processes read it from the disk cache,
        which is quicker than decoding it.

    See Also
    --------
    sktensorcomp.Corpus.limit : Cuts it down, for quicker fits.
    sktensorcomp.count_corpus : Counts a text of your own.

    Examples
    --------
    >>> from sktensorcomp.datasets import load_wikipedia
    >>> corpus = load_wikipedia()
    >>> corpus
    Corpus(19,998 nouns, 3,000 verbs, 5,000 contexts, 1,5... triples, 1,6... pairs)
    >>> corpus.triples.filter(subject="band").sort("count").row(-1)
    ('band', 'release', 'album', ...)
    """
    data = files(__package__) / "data"
    contents = ((data / f"{n}.npz").read_bytes() for n in ("wikipedia", "modifiers"))
    return cached(tuple(hashlib.sha256(c).hexdigest() for c in contents), _decode)


def _decode() -> Corpus:
    resource = files(__package__) / "data" / "wikipedia.npz"
    with resource.open("rb") as file, np.load(file) as arrays:
        nouns, verbs, columns = (
            Vocabulary(arrays[name].tolist()) for name in ("nouns", "verbs", "columns")
        )
        table = WordTable(
            nouns,
            _rows(arrays, "noun_rows", (len(nouns), len(columns))),
            verbs,
            _rows(arrays, "verb_rows", (len(verbs), len(columns))),
            columns=columns,
            noun_frequencies=arrays["noun_frequencies"],
            verb_frequencies=arrays["verb_frequencies"],
        )
        counts = (_phrases(arrays, name, nouns, verbs) for name in ("triples", "pairs"))
        return assemble_corpus(table.with_modifiers(_modifiers(nouns)), *counts)


def _modifiers(nouns: Vocabulary) -> Phrases:
    with (files(__package__) / "data" / "modifiers.npz").open("rb") as file:
        arrays = dict(np.load(file))
    words = Vocabulary([*nouns, *arrays["other_words"].tolist()])
    return _phrases(
        arrays, "modifiers", words, Vocabulary(arrays["relations"].tolist())
    )


def _cells(arrays: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The flat positions and the counts of a table's nonzero cells."""
    gaps, counts = (
        np.stack(arrays[f"{name}.{part}"], axis=1).view("<u4").ravel()
        for part in ("gaps", "counts")
    )
    return np.cumsum(gaps, dtype=np.int64), counts.astype(np.int32)


def _rows(arrays: Any, name: str, shape: tuple[int, int]) -> sparse.csr_array:
    positions, counts = _cells(arrays, name)
    starts = np.searchsorted(positions, np.arange(shape[0] + 1) * shape[1])
    columns = positions.astype(np.int32) % shape[1]
    return sparse.csr_array((counts, columns, starts.astype(np.int32)), shape=shape)


def _phrases(arrays: Any, name: str, nouns: Vocabulary, verbs: Vocabulary) -> Phrases:
    positions, counts = _cells(arrays, name)
    base = len(nouns) + 1
    verb_ids, subjects, objects = np.unravel_index(positions, (len(verbs), base, base))
    ids = {
        "subject": subjects + ABSENT_ID,
        "verb": verb_ids,
        "object": objects + ABSENT_ID,
    }
    codes = {slot: values.astype(np.int32) for slot, values in ids.items()}
    return compact(Phrases(nouns, verbs, codes, counts.astype(float)))
