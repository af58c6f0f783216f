"""What a table has for a single word however it is written, or what stands in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._migrations.spelling import Spelling
from .._utils import hashed_integers
from ..core import PARTS, UNKNOWN_ID, Vocabulary, WordTable, name_key, normalize_word
from ._encoder import EncodedWords
from ._grammar import Grammar

# Rows of a table, with their weights. Nouns come first, then verbs, then adjectives,
# and then the rows of `Modifiers.typical_nouns`.
Weights = tuple[tuple[int, float], ...]
Token = Weights | str  # an unknown word stays a string, for the table's subwords

REMEMBERED_WORDS = 2**16
STRAY = 20  # an entry this many times rarer than its lemma is a tagger's error
_PAST_OVER_BASE = 4  # how much more often a predicate is a past tense than a base form
_SHORTEST_STEM = 2
# benchmarks/reading.py measures these on the development set of two-word phrases.
_TYPICAL_NOUNS = 64
_TYPICAL_WEIGHT = 2.0  # beside 1 for the word's own row: a mean of unit rows is short
_LITTLE_EVIDENCE = 20.0
_HASHED_ROWS = 8
_STRING_WEIGHT = 0.1  # beside the encoder's neighbors, which two words may share


class Lexicon:
    """Each answer is cached, since words recur across strings and calls."""

    def __init__(self, table: WordTable, language: str | None, grammar: Grammar):
        self.table, self.language, self.grammar = table, language, grammar
        self._known = {part: getattr(table, f"{part}s") for part in PARTS}
        *starts, self.n_rows = np.cumsum([0, *map(len, self._known.values())]).tolist()
        self.first_rows = dict(zip(PARTS, starts, strict=True))
        remember = lru_cache(REMEMBERED_WORDS)
        self.noun, self.verbs = remember(self._noun), remember(self._verbs)
        self.verb, self.weights = remember(self._verb), remember(self._weights)
        self.commonest_row = remember(self._commonest_row)
        self.hashed = remember(self._hashed)

    @cached_property
    def modifiers(self) -> "Modifiers":
        return Modifiers(self.table)

    @cached_property
    def has_names(self) -> bool:
        """Whether letter case can matter."""
        text = "".join(self.table.nouns)
        return text != text.lower()

    @cached_property
    def has_joined_nouns(self) -> bool:
        """Whether a noun may be several words."""
        text = "".join(self.table.nouns)
        return "_" in text or " " in text

    def row(self, part: str, word: str) -> int:
        """Return a known word's number among all the table's rows."""
        return self.first_rows[part] + self._known[part].find(word)

    def frequency(self, part: str, word: str) -> float:
        """Return a known word's frequency, or 1 in a table that has none."""
        frequencies = getattr(self.table, f"{part}_frequencies")
        return 1.0 if frequencies is None else frequencies[self._known[part].find(word)]

    def knows(self, token: str) -> bool:
        """Tell whether the table has a row for it, as any part of speech."""
        word = token.lower()
        return bool(self.noun(token) or self.verb(word) or self.adjective(word))

    def evidence(self, token: str) -> float:
        """Rate it from 0 for an unknown word to 1 for one that has a row."""
        if self.knows(token):
            return 1.0
        return sum(weight for _, weight in self.weights(token)) / _TYPICAL_WEIGHT

    def adjective(self, word: str) -> str | None:
        """Find the table's adjective or adverb."""
        if not self.table.adjectives:
            return None
        return self._first_known("adjective", self._forms(word, False))

    def is_adjective(self, token: str) -> bool:
        """Tell whether it is known as an adjective more than as a noun."""
        share = self.modifiers.adjective_share(token.lower())
        if share is not None:
            return share > 0.5
        return bool(self.adjective(token.lower())) and not self.noun(token)

    def may_be_verb(self, word: str) -> bool:
        """Tell whether a word could be a predicate's verb or its auxiliary."""
        grammar = self.grammar
        if word in grammar.auxiliaries or word in grammar.also_verbs:
            return True
        is_verb = self.verb(word) or self.is_participle(word)
        return bool(is_verb) and word not in grammar.class_of

    def is_mostly_noun(self, word: str, margin: float = 1) -> bool:
        """Tell whether it is a noun, so many times as frequent as its verb."""
        if self.table.nouns.find(word) < 0:
            return False
        verb, as_noun = self.verb(word), self.frequency("noun", word)
        return not verb or as_noun > margin * self.frequency("verb", verb)

    def is_name(self, token: str) -> bool:
        """Tell whether a word would have a capital wherever it stood."""
        word, name = token.lower(), name_key(token)
        if self.table.nouns.find(name) < 0:
            return not self.knows(word)
        return not any(
            self._known[part].find(word) >= 0
            and self.frequency(part, word) > self.frequency("noun", name)
            for part in PARTS
        )

    def is_past_tense(self, word: str) -> bool:
        """Tell whether it is an irregular form of another of the table's verbs."""
        verb = self.grammar.irregular_forms.get(word, word)
        return verb != word and self.table.verbs.find(verb) >= 0

    def is_base_verb(self, word: str) -> bool:
        """Tell whether the dictionary has a participle of it, such as *sawing*."""
        endings = *self.grammar.participle_endings, *self.grammar.progressive_endings
        forms = (s + e for s in (word, word[:-1], word + word[-1:]) for e in endings)
        return any(self.lemma_of(form) == word for form in forms)

    def lemma_of(self, word: str) -> str:
        """Return the dictionary's lemma, or else the word."""
        return lemma(word, self.language) if self.is_listed(word) else word

    def is_listed(self, word: str) -> bool:
        """Tell whether the dictionary has a word."""
        return is_in_dictionary(word, self.language)

    def stems(self, word: str, part: str) -> Iterator[str]:
        """Yield what a noun or a verb would be without each ending that it has."""
        for ending, replacements in getattr(self.grammar, f"{part}_endings").items():
            if word.endswith(ending, _SHORTEST_STEM):
                stem = word.removesuffix(ending)
                yield from (stem + each.strip("-") for each in replacements)
                if stem[-1] == stem[-2]:  # cutting
                    yield stem[:-1]

    def is_participle(self, word: str) -> bool:
        """Tell whether a word looks like a past participle."""
        is_irregular = word in self.grammar.irregular_participles
        return is_irregular or _ends(word, self.grammar.participle_endings)

    def is_progressive(self, word: str) -> bool:
        """Tell whether a word looks like a present participle."""
        return _ends(word, self.grammar.progressive_endings)

    def is_verb_form(self, word: str) -> bool:
        """Tell whether a word looks like either participle."""
        return self.is_participle(word) or self.is_progressive(word)

    def is_adverb(self, word: str) -> bool:
        """Tell whether a word is a listed adverb or looks like one."""
        return word in self.grammar.adverbs or _ends(word, self.grammar.adverb_endings)

    def is_number(self, word: str) -> bool:
        """Tell whether a word starts with a digit or is a numeral."""
        return word.lstrip("+-")[:1].isdigit() or word.lower() in self.grammar.numerals

    def kind_of_number(self, word: str) -> str | None:
        """Return the noun for what a number is, such as *year*."""
        kinds = self.grammar.numbers.items()
        return next((kind for kind, form in kinds if re.fullmatch(form, word)), None)

    def _noun(self, token: str) -> str | None:
        """Find the table's noun, or its name for a word with a capital."""
        word = token.lower()
        noun = self._first_known("noun", self._forms(word, True))
        if noun != word and token.isupper():  # the US, and AIDS, are no plurals
            is_own = word in self.grammar.rewrites or is_acronym(word, self.language)
            noun = None if is_own else noun
        if not self.has_names or (noun and token == word):
            return noun
        name = self._first_known("noun", [name_key(word)])
        if not (noun and name):
            return noun or name
        # "Horses" starts a sentence, and all capitals say nothing.
        margin = 1 if token.isupper() else STRAY
        commoner = self.frequency("noun", noun) > margin * self.frequency("noun", name)
        return noun if commoner else name

    def _verb(self, word: str) -> str | None:
        """Find the table's verb, for a form that has no auxiliary."""
        return self._first_known("verb", self.verbs(word))

    def _verbs(self, word: str, inflected: bool = False) -> tuple[str, ...]:
        """List the verbs that a form may be of, the likeliest first; never none.

        After an auxiliary it is ``inflected``, so *has found* is not of *found*.
        """
        grammar, known = self.grammar, self.table.verbs
        irregular = grammar.irregular_forms.get(word)
        others = [irregular] if irregular else []
        if self.language and word.isalpha():
            others.append(lemma(word, self.language))
        others = [each for each in others if each != word or irregular]
        found = [each for each in others if known.find(each) >= 0]
        if not found and not irregular and (inflected or known.find(word) < 0):
            candidates = self.stems(word, "verb")
            found = [each for each in candidates if known.find(each) >= 0]
            found.sort(key=lambda each: -self.frequency("verb", each))
        if known.find(word) < 0:
            return tuple(dict.fromkeys(found[:1] or [*others[:1], word]))
        is_form = found and (inflected or self._is_mostly_form(word, found[0]))
        return tuple(dict.fromkeys([found[0], word] if is_form else [word, *found[:1]]))

    def _is_mostly_form(self, word: str, verb: str) -> bool:
        """Tell whether a known verb, such as *found*, is mostly another's form."""
        grammar = self.grammar
        if word in grammar.irregular_forms:
            # A triple has an object, so "lay" is not of "lie". Word vectors have a row
            # for each form, and only an ambiguous one is a poor row.
            is_past = verb not in grammar.never_passive and (
                self.table.verb_frequencies is not None or self.is_base_verb(word)
            )
        else:  # "resold", which the grammar does not list
            is_regular = any(self.stems(word, "verb"))
            is_past = bool(grammar.irregular) and not is_regular
            is_past &= self.table.verbs is not self.table.nouns
            is_past = is_past and not self.is_base_verb(word)
        margin = 1 / _PAST_OVER_BASE if is_past else STRAY
        return self.frequency("verb", verb) > margin * self.frequency("verb", word)

    def _weights(self, token: str) -> Weights:
        """Return the rows by which a word moves its head; none if it is unknown."""
        word = token.lower()
        noun, adjective = self.noun(token), self.adjective(word)
        spellings = word, (noun or adjective or word).lower()
        share, typical = None, []
        for each in spellings:
            if (share := self.modifiers.adjective_share(each)) is not None:
                i = self.modifiers.words.find(each)
                typical = [(self.n_rows + i, self.modifiers.strengths[i])]
                break
        if not (noun and adjective):
            share = float(not noun)
        elif share is None:
            count = self.frequency("adjective", adjective)
            share = count / max(count + self.frequency("noun", noun), 1e-12)
        own = [("noun", noun, 1 - share), ("adjective", adjective, share)]
        if not (noun or adjective):
            own = [("verb", self.verb(word), 1.0)]
        rows = [(self.row(part, w), weight) for part, w, weight in own if w and weight]
        return (*rows, *(cell for cell in typical if cell[1]))

    def _commonest_row(self, word: str) -> Weights:
        """Find a content word's row in whichever part of speech it mostly is."""
        forms = self.noun(word), self.verb(word), self.adjective(word)
        found = [(part, form) for part, form in zip(PARTS, forms, strict=True) if form]
        if not found or word in self.grammar.class_of:
            return ()
        return ((self.row(*max(found, key=lambda each: self.frequency(*each))), 1.0),)

    def _hashed(self, text: str, part: str = "noun", weight: float = 1.0) -> Weights:
        """Pick rows by a hash of a string. They suit any kind of word vector."""
        part = part if self._known[part] else "noun"
        first, n_words = self.first_rows[part], len(self._known[part])
        picks, shares = hashed_integers(text, 2 * _HASHED_ROWS).reshape(2, -1).tolist()
        # Unequal shares keep strings apart in a table of few words.
        weight /= _HASHED_ROWS**0.5
        return tuple(
            (first + pick % n_words, weight * (0.5 + share / 2**32))
            for pick, share in zip(picks, shares, strict=True)
        )

    def _forms(self, word: str, is_noun: bool) -> Iterator[str]:
        yield word
        if self.language:
            yield lemma(word, self.language)
        elif is_noun:  # a lemmatiser knows better: "news" is not of "new"
            yield from self.stems(word, "noun")

    def _first_known(self, part: str, words: Iterable[str]) -> str | None:
        for word in words:
            if self._known[part].find(word) >= 0:
                return word
        return None


class StandIn(NamedTuple):
    """The word that the verb model gets for an unknown one, and its vector's rows."""

    word: str | None = None
    token: Token = ()


class Words:
    """A lexicon with the user's choice of what to do about the words that it lacks."""

    def __init__(
        self, lexicon: Lexicon, handle_unknown: str, encoded: EncodedWords | None = None
    ) -> None:
        self.lexicon, self.grammar = lexicon, lexicon.grammar
        self.handle_unknown, self._encoded = handle_unknown, encoded
        self.has_stand_ins = handle_unknown != "mean" or encoded is not None
        self.modifier = lru_cache(REMEMBERED_WORDS)(self._modifier)
        self._by_spelling = lru_cache(REMEMBERED_WORDS)(Spelling(lexicon).stand_in)
        self._by_encoder: dict[tuple[str, str], StandIn] = {}

    def stand_in(self, token: str, part: str = "noun") -> StandIn:
        """Find what takes an unknown word's place, if the user asked for that."""
        lexicon, word = self.lexicon, token.lower()
        if self._encoded is not None:
            self.encode_ahead([token], part)
            if (found := self._by_encoder[token, part]).token:
                return found
        if not self.has_stand_ins:
            return StandIn()
        if (kind := lexicon.kind_of_number(word)) and (noun := lexicon.noun(kind)):
            own = (lexicon.verb if part == "verb" else lexicon.noun)(noun)
            rows = ((lexicon.row(part, own), 1.0),) if own else lexicon.weights(noun)
            return StandIn(own, _scaled(rows, 0.5) + lexicon.hashed(word, part, 0.5))
        if self.handle_unknown == "spelling":
            return StandIn(*self._by_spelling(token, part))
        return StandIn(None, word)

    def _modifier(self, token: str) -> tuple[Token, bool]:
        """Return the rows by which a word moves its head, and whether it is known."""
        weights = self.lexicon.weights(token)
        if not (self.has_stand_ins and (doubt := 1 - self.lexicon.evidence(token))):
            return weights, bool(weights)
        own = self.stand_in(token).token
        if not weights:
            return own, False
        # Two words that were seen before one noun, and no more, are still two.
        own = self.lexicon.hashed(own) if isinstance(own, str) else own
        return weights + _scaled(own, doubt), True

    def encode_ahead(self, tokens: Iterable[str], part: str) -> None:
        """Encode many words at once, which is far faster than one at a time."""
        if self._encoded is None:
            return
        new = sorted({each for each in tokens if (each, part) not in self._by_encoder})
        for token, near in zip(new, self._encoded.nearest(new, part), strict=True):
            rows = [(self.lexicon.row(part, word), weight) for word, weight in near]
            own = self.lexicon.hashed(token.lower(), part, _STRING_WEIGHT)
            found = StandIn(near[0][0], (*rows, *own)) if near else StandIn()
            self._by_encoder[token, part] = found


def _scaled(weights: Weights, factor: float) -> Weights:
    return tuple([(row, factor * weight) for row, weight in weights])


class Modifiers:
    """The nouns that each modifier is seen with: *red* moves a noun towards those."""

    def __init__(self, table: WordTable) -> None:
        self.words = Vocabulary()
        self.typical_nouns = sparse.csr_array((0, len(table.nouns)))
        if (phrases := table.modifiers) is None:
            return
        folded = list(map(str.lower, phrases.nouns))
        self.words = Vocabulary(sorted(set(folded)))
        size, ids = len(self.words), self.words.ids(folded)[phrases.codes["subject"]]
        nouns, counts = phrases.ids("object", table.nouns), phrases.counts
        is_adjective = phrases.codes["verb"] == phrases.verbs.find("amod")
        self._totals = np.bincount(ids, counts, size)
        self._as_adjective = np.bincount(ids, counts * is_adjective, size)
        cells = counts[nouns >= 0], (ids[nouns >= 0], nouns[nouns >= 0])
        weights = _top_nouns(sparse.csr_array(cells, (size, len(table.nouns))))
        sums = weights.sum(axis=1)
        weights.data /= sums.repeat(np.diff(weights.indptr))
        self.typical_nouns = weights
        self.strengths = (_TYPICAL_WEIGHT * sums / (sums + _LITTLE_EVIDENCE)).tolist()

    def adjective_share(self, word: str) -> float | None:
        """Return how often it modifies as an adjective; None if it never modifies."""
        if (i := self.words.find(word)) < 0 or not self._totals[i]:
            return None
        return self._as_adjective[i] / self._totals[i]


def _top_nouns(counts: sparse.csr_array) -> sparse.csr_array:
    """Weight by log count times positive PMI, and keep each row's best, in place."""
    counts.eliminate_zeros()
    rows = np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))
    noun_shares = counts.sum(axis=0) / max(counts.sum(), 1e-12)
    pmi = np.log(counts.data / counts.sum(axis=1)[rows] / noun_shares[counts.indices])
    counts.data = np.log1p(counts.data) * np.maximum(pmi, 0)
    for row in np.flatnonzero(np.diff(counts.indptr) > _TYPICAL_NOUNS):
        weights = counts.data[counts.indptr[row] : counts.indptr[row + 1]]
        weights[np.argsort(-weights, kind="stable")[_TYPICAL_NOUNS:]] = 0
    counts.eliminate_zeros()
    return counts


def check_language(language: Any) -> None:
    """Refuse a language that the lemmatiser lacks."""
    if language in ("en", None):
        return
    try:
        lemma("a", language)
    except (TypeError, ValueError):
        raise ValueError(
            f"simplemma has no language {language!r}. Give an ISO 639-1 code such as "
            "'en', or None to look words up as they are."
        ) from None


def lemmatize(
    words: Vocabulary,
    known: Vocabulary,
    language: str | None,
    frequencies: np.ndarray | None = None,
    skip: Sequence[Any] = (),
) -> Vocabulary:
    """Replace unknown words by their lemmas, where those are known and not to ``skip``.

    Given the known words' frequencies, stray ones such as *saw* are replaced too.
    """
    if language is None:
        return words
    ids, found = known.ids(words), list(words)
    for position in np.flatnonzero(ids == UNKNOWN_ID).tolist():
        if skip and skip[position]:
            continue
        for spelling in other_spellings(words[position], language):
            if spelling in known:
                found[position] = spelling
                break
    if frequencies is not None and len(frequencies):
        thresholds = STRAY * frequencies.take(ids, mode="clip")
        for position in ((ids >= 0) & (thresholds < frequencies.max())).nonzero()[0]:
            base = known.find(lemma(words[position], language))
            if base >= 0 and frequencies[base] > thresholds[position]:
                found[position] = known[base]
    return words if tuple(found) == words else Vocabulary(found)


def other_spellings(text: str, language: str | None) -> tuple[str, str, str]:
    """Return a string's words joined, and then its lemmas, apart and joined."""
    parts = text.split()
    lemmas = [lemma(part, language) for part in parts] if language else parts
    # Counting joins a verb to its particle, as in lay_off.
    return "_".join(parts), " ".join(lemmas), "_".join(lemmas)


def is_in_dictionary(word: str, language: str | None) -> bool:
    """Say whether the lemmatiser lists a word."""
    import simplemma

    return language is not None and simplemma.is_known(word, language)


@lru_cache(2**15)
def lemma(word: str, language: str) -> str:
    """Return simplemma's lemma, which does not depend on the part of speech."""
    import simplemma  # its dictionary loads slowly, and common words never need it

    return normalize_word(simplemma.lemmatize(word, language))


def is_acronym(word: str, language: str | None) -> bool:
    """Tell whether the lemmatiser lists a word in capitals, as it does *AIDS*."""
    import simplemma

    is_listed = is_in_dictionary(capitals := word.upper(), language)
    return is_listed and simplemma.lemmatize(capitals, str(language)) == capitals


def _ends(word: str, endings: tuple[str, ...]) -> bool:
    return word.endswith(endings, _SHORTEST_STEM)
