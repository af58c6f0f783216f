"""Stand-ins for words that a table lacks: from an encoder, their parts or a hash."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from sys import maxunicode
from typing import NamedTuple

from .._utils import hashed_integers
from ..core import PARTS
from ._encoder import EncodedWords
from ._lexicon import REMEMBERED_WORDS, Lexicon, Weights, is_in_dictionary, stems

_HASHED_ROWS = 8
_OWN_SHARE = 0.35  # of a word's vector that is its string's, however well it is matched
_SHORTEST_PART = 5  # shorter ones are found in any word by chance
_SHORTEST_MISSPELT = 5
_SHORTEST_MISSPELT_NAME = 9  # most short names are one letter from some word
_LONGEST_WORD = 40
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_STRING_WEIGHT = 0.1  # beside the encoder's neighbors, which two words may share


class StandIn(NamedTuple):
    """The word that the verb model gets for an unknown one, and its vector's rows."""

    word: str | None = None
    weights: Weights = ()


class Subwords:
    """Sums of the table's own rows, so that they suit any kind of word vector."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.stand_in = lru_cache(REMEMBERED_WORDS)(self._stand_in)

    def hashed(self, text: str, part: str = "noun", weight: float = 1.0) -> Weights:
        """Pick rows by a hash of a string."""
        table = self.lexicon.table
        part = part if getattr(table, f"{part}s") else "noun"
        first, n_words = self.lexicon.first_rows[part], len(getattr(table, f"{part}s"))
        picks, shares = hashed_integers(text, 2 * _HASHED_ROWS).reshape(2, -1).tolist()
        # Unequal shares keep strings apart in a table of few words.
        weight /= _HASHED_ROWS**0.5
        return tuple(
            (first + pick % n_words, weight * (0.5 + share / 2**32))
            for pick, share in zip(picks, shares, strict=True)
        )

    def _stand_in(self, token: str, part: str) -> StandIn:
        word, lexicon = token.lower(), self.lexicon
        is_name, leader = token != word, None
        pieces: list[tuple[str, float]] = []
        if kind := lexicon.kind_of_number(word):
            leader = lexicon.noun(kind)
            pieces = [(leader, 0.5)] if leader else []
        elif word.isalpha() and len(word) <= _LONGEST_WORD:
            leader = self._respelt(word, part, is_name)
            pieces = [(leader, 1.0)] if leader else self._parts(word, is_name)
            if not is_name and pieces and pieces[0][0] in word and pieces[0][1] >= 0.5:
                leader = pieces[0][0]
        rows = sum((_scaled(self._rows(w, part), share) for w, share in pieces), ())
        own = max(1 - sum(share for _, share in pieces), _OWN_SHARE)
        find = lexicon.verb if part == "verb" else lexicon.noun
        return StandIn(leader and find(leader), rows + self.hashed(word, part, own))

    def _rows(self, word: str, part: str) -> Weights:
        found = (self.lexicon.verb if part == "verb" else self.lexicon.noun)(word)
        if found is None:
            return self.lexicon.weights(word)
        return ((self.lexicon.row(part, found), 1.0),)

    def _respelt(self, word: str, part: str, is_name: bool) -> str | None:
        """Find the word one typo away: letters swapped, or else the commonest."""
        if len(word) < (_SHORTEST_MISSPELT_NAME if is_name else _SHORTEST_MISSPELT):
            return None
        if is_in_dictionary(word, self.lexicon.language):  # "snore" is no typo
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
        grammar = self.lexicon.grammar
        endings = grammar.verb_endings if part == "verb" else grammar.noun_endings
        forms = (word, *stems(word, endings))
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
        for part in PARTS:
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


class Words:
    """A lexicon with the user's choice of what to do about the words that it lacks."""

    def __init__(
        self,
        subwords: Subwords,
        use_subwords: bool,
        encoded: EncodedWords | None = None,
    ) -> None:
        self.lexicon: Lexicon = subwords.lexicon
        self.grammar = self.lexicon.grammar
        self.subwords = subwords
        self.has_stand_ins = use_subwords or encoded is not None
        self._encoded = encoded
        self.modifier = lru_cache(REMEMBERED_WORDS)(self._modifier)
        self._by_encoder: dict[tuple[str, str], StandIn] = {}

    def stand_in(self, token: str, part: str = "noun") -> StandIn:
        """Find what takes an unknown word's place, if the user asked for that."""
        if self._encoded is not None:
            self.encode_ahead([token], part)
            if (found := self._by_encoder[token, part]).weights:
                return found
        if self.has_stand_ins:
            return self.subwords.stand_in(token, part)
        return StandIn()

    def _modifier(self, token: str) -> tuple[Weights, bool]:
        """Return the rows by which a word moves its head, and whether it is known."""
        weights = self.lexicon.weights(token)
        is_known = bool(weights)
        # Two words that were seen before one noun, and no more, are still two.
        if self.has_stand_ins and (doubt := 1 - self.lexicon.evidence(token)):
            weights += _scaled(self.stand_in(token).weights, doubt)
        return weights, is_known

    def encode_ahead(self, tokens: Iterable[str], part: str) -> None:
        """Encode many words at once, which is far faster than one at a time."""
        if self._encoded is None:
            return
        new = sorted({each for each in tokens if (each, part) not in self._by_encoder})
        for token, near in zip(new, self._encoded.nearest(new, part), strict=True):
            rows = [(self.lexicon.row(part, word), weight) for word, weight in near]
            own = self.subwords.hashed(token.lower(), part, _STRING_WEIGHT)
            found = StandIn(near[0][0], (*rows, *own)) if near else StandIn()
            self._by_encoder[token, part] = found


def _scaled(weights: Weights, factor: float) -> Weights:
    return tuple([(row, factor * weight) for row, weight in weights])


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
