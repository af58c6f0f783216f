"""Labelled pairs of arguments, from WordNet, the counts and the teacher."""

from collections import defaultdict
from functools import cache
from itertools import combinations

import numpy as np
import polars as pl
from rapidfuzz import distance, process

from sktensorcomp._utils import batches, unit_rows
from sktensorcomp.datasets import read_synsets

from ..wikipedia import DATA, WORDNET
from .predicate_pairs import read_verbs

_PERSONS = 18  # the lexicographers' file of nouns for people
_LEGAL_FORMS = """Inc Inc. Incorporated Corp Corp. Corporation Co. Company Ltd LLC
plc AG GmbH Group FC"""
_TRADES = """Systems Electronics Technologies Motors Airlines Pharmaceuticals Industries
Holdings Laboratories Software Pictures Communications International Magazine
Brothers"""
_TITLES = """Mr Mr. Mrs Ms Dr Dr. Sir Lord Lady King Queen Prince President Senator
General Professor Saint Pope Emperor Governor Captain Judge Reverend"""


class Nouns:
    """WordNet's nouns, as they are written."""

    def __init__(self) -> None:
        synsets, senses = read_synsets(WORDNET)
        self.synsets = {key: each for key, each in synsets.items() if key[0] == "n"}
        self.senses = {
            w: keys for (part, w), (_, keys) in senses.items() if part == "n"
        }
        self.words = {
            key: [word.replace("_", " ") for word in each.words]
            for key, each in self.synsets.items()
        }
        self.parents = {
            key: [("n", p[1]) for p in each.pointers if p[0] in ("@", "@i")]
            for key, each in self.synsets.items()
        }
        self.names = [
            key
            for key, each in self.synsets.items()
            if any(pointer[0] == "@i" for pointer in each.pointers)
        ]

    def senses_of(self, word: str) -> list:
        return self.senses.get(word.lower().replace(" ", "_"), [])

    def usual(self, key) -> list[str]:
        """List the words that mostly mean this synset."""
        return [word for word in self.words[key] if self.senses_of(word)[:1] == [key]]

    def differ(self, first: str, second: str) -> bool:
        return {*self.senses_of(first)}.isdisjoint(self.senses_of(second))

    def is_below(self, first: str, second: str) -> bool:
        keys, above = self.senses_of(first)[:1], {*self.senses_of(second)}
        while keys and above.isdisjoint(keys):
            keys = [parent for key in keys for parent in self.parents[key]]
        return bool(keys)


nouns = cache(Nouns)


def _one(items, rng):
    return items[rng.integers(len(items))]


def _some(items, n: int, rng) -> list:
    return [items[i] for i in rng.integers(len(items), size=n)]


def _from_wordnet(rng) -> dict[str, list]:
    """Pair synonyms, a thing and its kind, two of a kind, and words that look alike."""
    wordnet, found = nouns(), defaultdict(list)
    names, children, by_word = set(wordnet.names), defaultdict(list), defaultdict(list)
    for key, words in wordnet.words.items():
        is_name = key in names
        usual = words if is_name else wordnet.usual(key)
        kind = "aliases" if is_name else "synonyms"
        found[kind] += [(a, b, 1, 1) for a, b in combinations(usual, 2)]
        for pointer in wordnet.synsets[key].pointers:
            if pointer[0] == "!":
                found["antonyms"].append(
                    (words[0], wordnet.words["n", pointer[1]][0], 0, 0)
                )
        for parent in wordnet.parents[key] if usual else ():
            children[parent, is_name] += usual
            if above := wordnet.usual(parent):
                found["kinds"].append((_one(usual, rng), _one(above, rng), 0.8, 0))
        for word in usual:
            for part in word.lower().split():
                by_word[part, is_name].append(word)

    def add(kind: str, a: str, b: str) -> None:
        if wordnet.differ(a, b):
            found[kind].append((a, b, wordnet.is_below(a, b), wordnet.is_below(b, a)))

    for kind, groups in ("siblings", children), ("sharing a word", by_word):
        for (_, is_name), words in groups.items():
            for word in words:
                add(f"{kind}{' names' * is_name}", word, _one(words, rng))
    written = sorted({word for words in wordnet.words.values() for word in words})
    by_lower = {word.lower(): word for word in written}
    for word in written:
        parts = word.lower().split()
        for shorter in (parts[1:], parts[:-1]) if parts[1:] else ():
            other = by_lower.get(" ".join(shorter))
            if other and wordnet.senses_of(word)[0] in names and other[0].isupper():
                add("longer names", word, other)
            elif other:
                add("longer nouns", word, other)
    words = [word for word in written if len(word) > 3 and word.count(" ") < 2]
    for start in range(0, len(words), 2000):  # neighbours in the alphabet
        some = words[start : start + 2000]
        edits = process.cdist(some, some, scorer=distance.Levenshtein.distance)
        for i, j in np.argwhere(np.triu(edits <= 2, 1)).tolist():
            if 4 * edits[i, j] <= len(some[i]):
                add("spelt alike", some[i], some[j])
    return found


def _made_up_names(rng) -> dict[str, list]:
    """Shorten and lengthen names, of people and of firms."""
    wordnet, table, found = nouns(), read_verbs()[0].word_table, defaultdict(list)
    people = [
        word.split()
        for key in wordnet.names
        for word in wordnet.words[key]
        if wordnet.synsets[key].file == _PERSONS and word.istitle()
    ]
    titles, forms = _TITLES.split(), _LEGAL_FORMS.split()
    people = [words for words in people if len(words) == 2 and words[0] not in titles]
    names = [noun for noun in table.nouns if noun.istitle() and len(noun) > 3]
    common = [noun.title() for noun in table.nouns[10:4000] if noun.islower()]
    common = [noun for noun in common if noun not in titles + forms]

    firsts = sorted({first for first, _ in people})
    edits = process.cdist(firsts, firsts, scorer=distance.Levenshtein.distance)
    alike = {  # such as Daniel and Daniela
        first: [firsts[i] for i in rng.permutation(np.flatnonzero(row == 1))]
        for first, row in zip(firsts, edits, strict=True)
    }

    def invented() -> str:
        return _one(names, rng)[:4] + _one(names, rng)[-4:].lower()

    for _ in range(12_000):
        (first, _), (second, _), (_, last), (_, other) = _some(people, 4, rng)
        first = invented() if rng.random() < 0.1 else first
        last = invented() if rng.random() < 0.25 else last
        last = _one(common, rng) if first in alike and rng.random() < 0.15 else last
        full, title = f"{first} {last}", _one(titles, rng)
        shorter = [
            last,
            last,
            last,
            last,
            f"{first[0]}. {last}",
            f"{title} {last}",
            first,
        ]
        longer = [f"{title} {full}", f"{first} {second} {last}"]
        found["people"].append((full, _one(shorter + longer, rng), 1, 1))
        found["people"] += [(f"{title} {last}", last, 1, 1)] * (rng.random() < 0.2)
        others = [f"{second} {last}", f"{first} {other}", f"{second} {other}", other]
        others += [
            f"{full} Jr.",
            f"{second[0]}. {last}",
            f"{full}'s {_one(common, rng)}",
        ]
        others += [f"{name} {last}" for name in alike.get(first, ())[:1]] * 3
        if first[0] != second[0] and last != other:
            found["other people"].append((full, _one(others, rng), 0, 0))
            found["other people"].append((last, _one([other, invented()], rng), 0, 0))

        a, b = (_one([invented(), _one(names, rng)], rng) for _ in "ab")
        noun, ending = _one(common, rng), _one(["", "", f" {_one(common, rng)}"], rng)
        form, another = _some(forms, 2, rng)
        short = a + ending + f" {another}" * (rng.random() < 0.15)
        found["firms"].append((f"{a}{ending} {form}", short, 1, 1))
        if rng.random() < 0.4:
            longer = f"{a} {_one(_TRADES.split(), rng)}" + _one(
                ["", "", f" {form}"], rng
            )
            found["firms"].append((longer, a, 1, 0.85))
        others = [
            (f"{a}{ending} {form}", f"{b}{ending} {form}"),
            (f"{a} {noun}", f"{b} {noun}"),
            (f"{a} {noun}", f"{a} {_one(common, rng)}"),
        ]
        found["other firms"].append((*_one(others, rng), 0, 0))
        other_title = _one(
            [each for each in titles if each.strip(".") not in title], rng
        )
        others = [(f"{a} {noun}", a), (f"{a} {noun}", a), (f"{noun} {a}", a)]
        others += [(f"{title} {last}", f"{other_title} {last}")]
        others += [(f"{noun} {(kind := _one(common, rng))}", f"{kind} {noun}")]
        found["other things"].append((*_one(others, rng), 0.05, 0))
        i = int(rng.integers(2, max(len(b), 3)))
        respelt = b[:i] + _one([b[i - 1], "h", ""], rng) + b[i + (rng.random() < 0.3) :]
        found["respelt"] += [(b + ending, respelt + ending, 0.9, 0.9)] * (len(b) > 5)
        words = [a, noun, _one(common, rng), b][: rng.integers(3, 5)]
        letters = "".join(word[0] for word in words)
        found["initials"].append((" ".join(words), letters, 1, 1))
        found["other initials"].append((" ".join(words[1:]), letters, 0, 0))
    return found


def _neighbors(words, rows: np.ndarray, k: int) -> dict[str, list[str]]:
    vectors, found = unit_rows(rows - rows.mean(axis=0)), []
    for some in batches(len(rows), len(rows)):
        cosines = vectors[some] @ vectors.T
        found += np.sort(np.argpartition(-cosines, k)[:, : k + 1]).tolist()
    return {words[i]: [words[j] for j in row if j != i] for i, row in enumerate(found)}


def _like_names(rng) -> dict[str, list]:
    """Pair names that have near vectors, such as rival firms."""
    table = read_verbs()[0].word_table
    rows = [i for i, noun in enumerate(table.nouns) if noun.istitle()][:20_000]
    near = _neighbors(table.nouns.take(np.array(rows)), table.noun_rows[rows], 5)
    pairs = [(a, _one(others, rng)) for a, others in near.items()]
    # Where the spellings are near too, they may well be one name.
    edits = process.cpdist(
        *zip(*pairs, strict=True), scorer=distance.Indel.normalized_similarity
    )
    pairs = [pair for pair, share in zip(pairs, edits, strict=True) if share < 0.7]
    return {
        "like names": [(a, b, 0.05, 0.05) for a, b in pairs if nouns().differ(a, b)]
    }


@cache
def asked_pairs() -> list[tuple[str, str]]:
    """List common nouns and their modifiers, on which WordNet has too little to say."""
    rng, table = np.random.default_rng(0), read_verbs()[0].word_table

    def neighbors(words, rows, n: int) -> dict[str, list[str]]:
        vectors = unit_rows(rows[:n] - rows[:n].mean(axis=0))
        nearest = np.argsort(-vectors @ vectors.T)[:, 1:7]
        return {
            w: list(words.take(row)) for w, row in zip(words[:n], nearest, strict=True)
        }

    near = neighbors(table.nouns, table.noun_rows, 6000)
    adjectives = neighbors(table.adjectives, table.adjective_rows, 4000)
    pairs = [(a, b) for a in list(near)[:2500] for b in near[a][:2]]
    counted = pl.read_parquet(DATA / "wikipedia/wide/modifiers.parquet")
    counted = counted.filter(pl.col("noun").is_in(list(near)), pl.col("count") > 2)
    known = set(counted.select("modifier", "noun").rows())
    by_noun = dict(counted.group_by("noun").agg("modifier").rows())
    shares = counted["count"].to_numpy() ** 0.3
    for row in rng.choice(len(counted), 60_000, p=shares / shares.sum()).tolist():
        word, relation, noun, _ = counted.row(row)
        like = (adjectives if relation == "amod" else near).get(word, [])
        options = [f"{other} {noun}" for other in like if (other, noun) in known]
        options += [f"{word} {n}" for n in near[noun] if (word, n) in known][:1]
        others = [noun, noun, word, f"{_one(by_noun[noun], rng)} {noun}"]
        others += [f"{noun} of {word}", f"{word} of {noun}"] * (relation == "compound")
        if (choice := rng.random()) < 0.12:
            pairs.append((f"{word} {noun}", _one(others, rng)))
        elif options and choice < 0.35:
            pairs.append((f"{word} {noun}", _one(options, rng)))
    return sorted({pair for pair in pairs if pair[0] != pair[1]})


def argument_questions() -> list[tuple[str, str]]:
    """Word those pairs as premises and hypotheses, forwards and then backwards."""
    said = [tuple(f"Kerlin found the {x}." for x in pair) for pair in asked_pairs()]
    return said + [pair[::-1] for pair in said]


def labelled_pairs() -> dict[str, list[tuple[str, str, float, float]]]:
    """By kind: two arguments, whether the first implies the second, and the reverse."""
    rng = np.random.default_rng(0)
    return _from_wordnet(rng) | _made_up_names(rng) | _like_names(rng)
