"""Load the bundled Wikipedia counts. ``data/wikipedia.md`` describes the file."""

import hashlib
import io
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
    folder, names = files(__package__) / "data", ("wikipedia.npz", "modifiers.npz")
    contents = [(folder / name).read_bytes() for name in names]
    key = tuple(hashlib.sha256(each).hexdigest() for each in contents)
    return cached(key, lambda: _decode(*(np.load(io.BytesIO(c)) for c in contents)))


def _decode(arrays: Any, modifiers: Any) -> Corpus:
    nouns, verbs, columns = (
        Vocabulary(arrays[name].tolist()) for name in ("nouns", "verbs", "columns")
    )
    words = Vocabulary([*nouns, *modifiers["other_words"].tolist()])
    relations = Vocabulary(modifiers["relations"].tolist())
    table = WordTable(
        nouns,
        _rows(arrays, "noun_rows", (len(nouns), len(columns))),
        verbs,
        _rows(arrays, "verb_rows", (len(verbs), len(columns))),
        columns=columns,
        noun_frequencies=arrays["noun_frequencies"],
        verb_frequencies=arrays["verb_frequencies"],
    ).with_modifiers(_phrases(modifiers, "modifiers", words, relations))
    counts = (_phrases(arrays, name, nouns, verbs) for name in ("triples", "pairs"))
    return assemble_corpus(table, *counts)


def _cells(arrays: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat positions and the counts of a table's nonzero cells."""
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
    ids = np.unravel_index(positions, (len(verbs), base, base))
    verb_ids, subjects, objects = (each.astype(np.int32) for each in ids)
    subjects, objects = subjects + ABSENT_ID, objects + ABSENT_ID
    codes = {"subject": subjects, "verb": verb_ids, "object": objects}
    return compact(Phrases(nouns, verbs, codes, counts.astype(float)))
