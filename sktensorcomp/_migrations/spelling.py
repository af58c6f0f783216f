"""Release 0.2.0's vectors for unknown words, guessed from their spelling."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from sys import maxunicode
from typing import Any

Weights = tuple[tuple[int, float], ...]

_PARTS = ("noun", "verb", "adjective")
_OWN_SHARE = 0.35  # the least weight of a word's hashed rows in its vector
_SHORTEST_PART = 5  # shorter ones are found in any word by chance
_SHORTEST_MISSPELT = 5
_SHORTEST_MISSPELT_NAME = 9  # most short names are one letter from some word
_LONGEST_WORD = 40
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


class Spelling:
    """Sums of the rows of a ``Lexicon``'s words that are spelt alike."""

    def __init__(self, lexicon: Any) -> None:
        self.lexicon = lexicon

    def stand_in(self, token: str, part: str) -> tuple[str | None, Weights]:
        """Return any known word that takes its place, and its vector's rows."""
        word, lexicon = token.lower(), self.lexicon
        is_name, match = token != word, None
        pieces: list[tuple[str, float]] = []
        if word.isalpha() and len(word) <= _LONGEST_WORD:
            match = self._respelt(word, part, is_name)
            pieces = [(match, 1.0)] if match else self._parts(word, is_name)
            if not is_name and pieces and pieces[0][0] in word and pieces[0][1] >= 0.5:
                match = pieces[0][0]
        rows = [(r, share * x) for w, share in pieces for r, x in self._rows(w, part)]
        own = max(1 - sum(share for _, share in pieces), _OWN_SHARE)
        find = lexicon.verb if part == "verb" else lexicon.noun
        return match and find(match), (*rows, *lexicon.hashed(word, part, own))

    def _rows(self, word: str, part: str) -> Weights:
        found = (self.lexicon.verb if part == "verb" else self.lexicon.noun)(word)
        if found is None:
            return self.lexicon.weights(word)
        return ((self.lexicon.row(part, found), 1.0),)

    def _respelt(self, word: str, part: str, is_name: bool) -> str | None:
        """Find the word one typo away: letters swapped, or else the commonest."""
        if len(word) < (_SHORTEST_MISSPELT_NAME if is_name else _SHORTEST_MISSPELT):
            return None
        if self.lexicon.is_listed(word):  # "snore" is no typo
            return None
        forms, known = self._uninflected(word, part), self._spellings
        for edits in (_swaps, self._other_edits):
            if near := known.keys() & chain.from_iterable(map(edits, forms)):
                return max(near, key=lambda each: (*self._rank(each, part), each))
        return None

    def _other_edits(self, word: str) -> Iterator[str]:
        """Drop, add or change a letter; the first is seldom wrong.

        What is left on both sides of it must start, and end, some known word.
        """
        latest = len(_longest_start(word, self._sorted_spellings))
        ending = len(_longest_start(word[::-1], self._sorted_backwards))
        letters = {*_LETTERS, *word}
        for i in range(max(len(word) - ending - 1, 1), latest + 1):
            start, end, rest = word[:i], word[i:], word[i + 1 :]
            yield start + rest
            for letter in letters:
                yield start + letter + end
                yield start + letter + rest

    def _uninflected(self, word: str, part: str) -> list[str]:
        forms = (word, *self.lexicon.stems(word, part))
        return [form for form in forms if len(form) >= _SHORTEST_MISSPELT]

    def _rank(self, word: str, part: str) -> tuple[bool, float]:
        """Rank words by frequency, those of the wanted part of speech first."""
        wanted = getattr(self.lexicon.table, f"{part}s").find(word) >= 0
        return wanted, self._spellings[word]

    def _parts(self, word: str, is_name: bool) -> list[tuple[str, float]]:
        """Find the longest known word that ends it, and one that starts like it."""
        endings = (word[i:] for i in range(2, len(word) - _SHORTEST_PART + 1))
        ending = next(filter(self.lexicon.knows, endings), "")
        stem, length = self._with_same_start(word)
        if is_name and stem not in word:  # Givens has nothing of Givenchy
            stem, length = "", 0
        found = [(ending, len(ending)), (stem, length)]
        if len(ending) + length > len(word) + 1:  # two readings of the same letters
            found = [max(found, key=lambda each: each[1])]
        found.sort(key=lambda each: -each[1])
        return [(piece, length / len(word)) for piece, length in found if piece]

    def _with_same_start(self, word: str) -> tuple[str, int]:
        words = self._sorted_spellings
        start = _longest_start(word, words)
        if len(start) < _SHORTEST_PART:
            return "", 0
        first = bisect_left(words, start)
        last = bisect_left(words, start + chr(maxunicode))
        if words[first] == start:
            return start, len(start)
        return max(words[first:last], key=self._spellings.__getitem__), len(start)

    @cached_property
    def _spellings(self) -> dict[str, float]:
        """Every word of the table in lower case, with its total frequency."""
        totals: dict[str, float] = {}
        for part in _PARTS:
            words = getattr(self.lexicon.table, f"{part}s")
            counts = getattr(self.lexicon.table, f"{part}_frequencies")
            counts = [1.0] * len(words) if counts is None else counts.tolist()
            for word, count in zip(map(str.lower, words), counts, strict=True):
                totals[word] = totals.get(word, 0.0) + count
        return totals

    @cached_property
    def _sorted_spellings(self) -> list[str]:
        return sorted(self._spellings)

    @cached_property
    def _sorted_backwards(self) -> list[str]:
        return sorted(word[::-1] for word in self._spellings)


def _longest_start(word: str, sorted_words: list[str]) -> str:
    """Return as much of a word as any of the others starts with."""
    position = bisect_left(sorted_words, word)
    neighbors = sorted_words[max(position - 1, 0) : position + 1]
    while not (neighbors[0].startswith(word) or neighbors[-1].startswith(word)):
        word = word[:-1]
    return word


def _swaps(word: str) -> Iterator[str]:
    for i in range(len(word) - 1):
        yield word[:i] + word[i + 1] + word[i] + word[i + 2 :]
