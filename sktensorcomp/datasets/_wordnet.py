"""Derive pairs of predicates from WordNet's synonyms, antonyms and derivations."""

from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

import polars as pl

from .._utils import StrPath
from ..reading import comparative

_PARTS = {"v": "verb", "n": "noun", "a": "adj"}
_SENSES = 2  # of a word; its rarer ones would tie it to anything
_PERSONS = 18  # the lexicographers' file of nouns for people
_AGENT_ENDINGS = ("er", "or", "ant", "ent")

Pair = tuple[str, str, bool, float]
Key = tuple[str, str]  # a part of speech, and a synset's offset or a word


class _Synset(NamedTuple):
    file: int
    words: list[str]
    pointers: list[list[str]]  # each a symbol, an offset, a part and two words' numbers


def load_wordnet(folder: StrPath) -> pl.DataFrame:
    """Load paraphrases, converses and opposites of predicates from WordNet 3.

    Parameters
    ----------
    folder : path
        Where WordNet's ``data.verb`` and other database files are. Debian's package
        ``wordnet-base`` puts them in ``/usr/share/wordnet``.

    Returns
    -------
    polars.DataFrame
        The ``paraphrases`` of :class:`~sktensorcomp.RoleVectorBuilder`, for each word's
        two commonest senses. They pair verbs with their synonyms and antonyms,
        *supply* with *is the supplier of*, and *is larger than* with *is smaller than*.

    References
    ----------
    Christiane Fellbaum (editor), 1998. *WordNet: An Electronic Lexical Database.*

    Examples
    --------
    >>> from sktensorcomp.datasets import load_wordnet
    >>> load_wordnet("no such folder")
    Traceback (most recent call last):
    FileNotFoundError: no such folder has no data.verb. Give the folder of WordNet's ...
    """
    synsets, senses = read_synsets(folder)
    common: dict[Key, list[str]] = {}
    for (part, word), (n_attested, keys) in senses.items():
        for key in keys[: max(min(n_attested, _SENSES), part != "a")]:
            common.setdefault(key, []).append(word.replace("_", " "))
    pairs = [*_verbs(synsets, common), *_comparisons(synsets, common)]
    names = "first", "second", "crossed", "similarity"
    return pl.DataFrame(list(dict.fromkeys(pairs)), names, orient="row")


def read_synsets(
    folder: StrPath,
) -> tuple[dict[Key, _Synset], dict[Key, tuple[int, list[Key]]]]:
    """Return the synsets, and each word's number of attested senses and synsets."""
    synsets, senses = {}, {}
    for part, name in _PARTS.items():
        for offset, file, _, n, *rest in _lines(folder, f"data.{name}"):
            size = 2 * int(n, 16)
            words = [word.partition("(")[0] for word in rest[:size:2]]
            starts = range(size + 1, size + 1 + 4 * int(rest[size]), 4)
            synsets[part, offset] = _Synset(
                int(file), words, [rest[i : i + 4] for i in starts]
            )
        for word, _, n, *rest in _lines(folder, f"index.{name}"):
            n_attested, *offsets = rest[-int(n) - 1 :]
            senses[part, word] = int(n_attested), [(part, each) for each in offsets]
    return synsets, senses


def _lines(folder: StrPath, name: str) -> Iterator[list[str]]:
    if not (path := Path(folder, name).expanduser()).is_file():
        raise FileNotFoundError(
            f"{folder} has no {name}. Give the folder of WordNet's database files."
        )
    lines = path.read_text("utf-8").splitlines()  # those of the licence are indented
    return (line.partition("|")[0].split() for line in lines if line[:1].strip())


def _verbs(synsets: dict, common: dict) -> Iterator[Pair]:
    for key, verbs in common.items():
        if key[0] != "v":
            continue
        yield from ((a, b, False, 1.0) for a, b in combinations(verbs, 2))
        for symbol, offset, part, numbers in synsets[key].pointers:
            others = common.get((part, offset), [])
            if symbol == "!":
                yield from (
                    (a, b, False, -1.0) for a, b in product(verbs, others) if a != b
                )
            elif symbol == "+" and synsets.get((part, offset), [0])[0] == _PERSONS:
                verb = synsets[key].words[int(numbers[:2], 16) - 1]
                noun = synsets[part, offset].words[int(numbers[2:], 16) - 1]
                if verb in verbs and noun in others and noun.endswith(_AGENT_ENDINGS):
                    yield verb, f"is the {noun} of", False, 1.0


def _comparisons(synsets: dict, common: dict) -> Iterator[Pair]:
    """Pair the comparatives of adjectives that have an antonym."""

    def than(key: tuple[str, str]) -> list[str]:
        return [f"is {comparative(w)} than" for w in common.get(key, []) if w.isalpha()]

    for key, words in common.items():
        found = [p[1] for p in synsets[key].pointers if p[0] == "!" and key[0] == "a"]
        if not (found and (own := than(key))):
            continue
        yield from ((a, b, False, 1.0) for a, b in combinations(own, 2))
        opposites = [each for offset in found for each in than(("a", offset))]
        for a, b in product(own, [*opposites, f"is less {words[0]} than"]):
            yield from ((a, b, False, -1.0), (a, b, True, 1.0))
