"""What a table has for a single word however it is written, or what stands in."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._migrations.spelling import Spelling
from .._utils import hashed_integers
from ..core import (
    PARTS,
    REMEMBERED_WORDS,
    UNKNOWN_ID,
    Vocabulary,
    WordTable,
    name_key,
    normalize_word,
)
from ._encoder import EncodedWords
from ._grammar import Grammar

# Rows of a table, with their weights. Nouns come first, then verbs, then adjectives,
# and then the rows of `Modifiers.typical_nouns`.
Weights = tuple[tuple[int, float], ...]
Token = Weights | str  # an unknown word stays a string, for the table's subwords

NOISE_RATIO = 20  # an entry so many times rarer than its lemma is a tagger's error
_PAST_OVER_BASE = 4  # how much more often a predicate is a past tense than a base form
_SHORTEST_STEM = 2
# benchmarks/reading.py measures these on the development set of two-word phrases.
_TYPICAL_NOUNS = 64
_TYPICAL_WEIGHT = 2.0  # beside 1 for the word's own row: a mean of unit rows is short
_LITTLE_EVIDENCE = 20.0
_HASHED_ROWS = 8
_STRING_WEIGHT = 0.1  # beside the encoder's neighbors, which two words may share
_CACHED = (
    *("noun", "verb", "verbs", "adjective", "commonest_row", "base"),
    *("may_be_verb", "is_participle", "is_adverb", "is_base_verb", "lemma_of"),
)


class Lexicon:
    """Answers are cached, since words recur across strings and calls."""

    def __init__(self, table: WordTable, language: str | None, grammar: Grammar):
        self.table, self.language, self.grammar = table, language, grammar
        self._known = {part: getattr(table, f"{part}s").positions for part in PARTS}
        self._counts = {part: getattr(table, f"{part}_frequencies") for part in PARTS}
        *starts, self.n_rows = np.cumsum([0, *map(len, self._known.values())]).tolist()
        self.first_rows = dict(zip(PARTS, starts, strict=True))
        for name in _CACHED:
            setattr(self, name, lru_cache(REMEMBERED_WORDS)(getattr(self, name)))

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
        return self.first_rows[part] + self._known[part][word]

    def frequency(self, part: str, word: str) -> float:
        """Return a known word's frequency, or 1 in a table that has none."""
        counts = self._counts[part]
        return 1.0 if counts is None else counts.item(self._known[part][word])

    def knows(self, token: str) -> bool:
        """Tell whether the table has a row for it, as any part of speech."""
        word = token.lower()
        return bool(self.noun(token) or self.verb(word) or self.adjective(word))

    def adjective(self, word: str) -> str | None:
        """Find the table's adjective or adverb."""
        return self._known_form("adjective", word) if self._known["adjective"] else None

    def base(self, word: str) -> str:
        """Return the form in which a counted predicate has a word of its tail."""
        if word in self.grammar.class_of:
            return word
        return (self.noun(word) or word).lower()

    def is_adjective(self, token: str) -> bool:
        """Tell whether it is known as an adjective more than as a noun."""
        share = self.modifiers.adjective_shares.get(token.lower())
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
        if word not in self._known["noun"]:
            return False
        verb, as_noun = self.verb(word), self.frequency("noun", word)
        return not verb or as_noun > margin * self.frequency("verb", verb)

    def is_name(self, token: str) -> bool:
        """Tell whether a word would have a capital wherever it stood."""
        word, name = token.lower(), name_key(token)
        if name not in self._known["noun"]:
            return not self.knows(word)
        return not any(
            word in self._known[part]
            and self.frequency(part, word) > self.frequency("noun", name)
            for part in PARTS
        )

    def is_past_tense(self, word: str) -> bool:
        """Tell whether it is an irregular form of another of the table's verbs."""
        verb = self.grammar.irregular_forms.get(word, word)
        return verb != word and verb in self._known["verb"]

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
        kinds = self.grammar.number_forms
        return next((kind for kind, form in kinds if form.fullmatch(word)), None)

    def noun(self, token: str) -> str | None:
        """Find the table's noun, or its name for a word with a capital."""
        word = token.lower()
        noun = self._known_form("noun", word)
        if noun != word and token.isupper():  # the US, and AIDS, are no plurals
            is_own = word in self.grammar.rewrites or is_acronym(word, self.language)
            noun = None if is_own else noun
        if not self.has_names or (noun and token == word):
            return noun
        if (name := name_key(word)) not in self._known["noun"]:
            return noun
        if not noun:
            return name
        # "Horses" starts a sentence, and all capitals say nothing.
        margin = 1 if token.isupper() else NOISE_RATIO
        commoner = self.frequency("noun", noun) > margin * self.frequency("noun", name)
        return noun if commoner else name

    def verb(self, word: str) -> str | None:
        """Find the table's verb, for a form that has no auxiliary."""
        return next(filter(self._known["verb"].__contains__, self.verbs(word)), None)

    def verbs(self, word: str, inflected: bool = False) -> tuple[str, ...]:
        """List the verbs that a form may be of, the likeliest first; never none.

        After an auxiliary it is ``inflected``, so *has found* is not of *found*.
        """
        known, irregular = self._known["verb"], self.grammar.irregular_forms.get(word)
        others = [irregular] if irregular else []
        base = lemma(word, self.language) if self.language and word.isalpha() else None
        if base is not None and (base != word or irregular):
            others.append(base)
        found = [each for each in others if each in known]
        if not found and not irregular and (inflected or word not in known):
            guesses = *self.stems(word, "verb"), *self._lemmas_of_longer_forms(word)
            found = [each for each in guesses if each in known]
            found.sort(key=lambda each: -self.frequency("verb", each))
        if word not in known:
            return tuple(dict.fromkeys(found[:1] or [*others[:1], word]))
        is_form = found and (inflected or self._is_mostly_form(word, found[0]))
        return tuple(dict.fromkeys([found[0], word] if is_form else [word, *found[:1]]))

    def _lemmas_of_longer_forms(self, word: str) -> Iterable[str]:
        """Find *cazar* by *cazan*, since the dictionary has *caza* only as a noun."""
        if self.grammar.verb_endings or not self.is_listed(word):
            return ()
        return map(self.lemma_of, (word + letter for letter in ascii_lowercase))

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
        margin = 1 / _PAST_OVER_BASE if is_past else NOISE_RATIO
        return self.frequency("verb", verb) > margin * self.frequency("verb", word)

    def weights(self, token: str) -> Weights:
        """Return the rows by which a word moves its head; none if it is unknown."""
        word = token.lower()
        noun, adjective = self.noun(token), self.adjective(word)
        shares, typical = self.modifiers.adjective_shares, list[tuple[int, float]]()
        spelling = word if word in shares else (noun or adjective or word).lower()
        if (share := shares.get(spelling)) is not None:
            i = self.modifiers.words.find(spelling)
            typical.append((self.n_rows + i, self.modifiers.strengths[i]))
        if noun and adjective:
            if share is None:
                count = self.frequency("adjective", adjective)
                share = count / max(count + self.frequency("noun", noun), 1e-12)
            own = [(self.row("noun", noun), 1 - share)]
            own += [(self.row("adjective", adjective), share)]
        else:
            part = "noun" if noun else "adjective" if adjective else "verb"
            form = noun or adjective or self.verb(word)
            own = [(self.row(part, form), 1.0)] if form else []
        return tuple([cell for cell in own + typical if cell[1]])

    def commonest_row(self, word: str) -> Weights:
        """Find a content word's row in whichever part of speech it mostly is."""
        forms = self.noun(word), self.verb(word), self.adjective(word)
        found = [(part, form) for part, form in zip(PARTS, forms, strict=True) if form]
        if not found or word in self.grammar.class_of:
            return ()
        return ((self.row(*max(found, key=lambda each: self.frequency(*each))), 1.0),)

    def hashed(self, text: str, part: str = "noun", weight: float = 1.0) -> Weights:
        """Pick rows by a hash of a string. They suit any kind of word vector."""
        part = part if self._known[part] else "noun"
        first, n_words = self.first_rows[part], len(self._known[part])
        picks = hashed_integers(text, 2 * _HASHED_ROWS).tolist()
        # Unequal shares keep strings apart in a table of few words.
        weight /= _HASHED_ROWS**0.5
        pairs = zip(picks, picks[_HASHED_ROWS:], strict=False)
        return tuple(
            [(first + i % n_words, weight * (0.5 + x / 2**32)) for i, x in pairs]
        )

    def _known_form(self, part: str, word: str) -> str | None:
        if word in (known := self._known[part]):
            return word
        if self.language:  # a lemmatiser knows better: "news" is not of "new"
            return base if (base := lemma(word, self.language)) in known else None
        stems = self.stems(word, part) if part == "noun" else ()
        return next(filter(known.__contains__, stems), None)


class StandIn(NamedTuple):
    """The word that the verb model gets for an unknown one, and its vector's rows."""

    word: str | None = None
    token: Token = ()


class Backoff:
    """A lexicon with the user's choice of what to do about the words that it lacks."""

    def __init__(
        self, lexicon: Lexicon, handle_unknown: str, encoded: EncodedWords | None = None
    ) -> None:
        self.lexicon, self.grammar = lexicon, lexicon.grammar
        self.handle_unknown, self._encoded = handle_unknown, encoded
        self.has_stand_ins = handle_unknown != "mean" or encoded is not None
        self.known_modifier = lru_cache(REMEMBERED_WORDS)(self._known_modifier)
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

    def modifier(self, token: str) -> Token:
        """Return the rows by which a word moves its head, or its stand-in's."""
        return self.known_modifier(token) or self.stand_in(token).token

    def _known_modifier(self, token: str) -> Token:
        weights = self.lexicon.weights(token)
        if not (weights and self.has_stand_ins) or self.lexicon.knows(token):
            return weights
        # Two words that were seen before one noun, and no more, are still two.
        own = self.stand_in(token).token
        own = self.lexicon.hashed(own) if isinstance(own, str) else own
        doubt = 1 - sum(weight for _, weight in weights) / _TYPICAL_WEIGHT
        return weights + _scaled(own, doubt)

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
        self.adjective_shares: dict[str, float] = {}  # of the words that ever modify
        self.typical_nouns = sparse.csr_array((0, len(table.nouns)))
        if (phrases := table.modifiers) is None:
            return
        folded = list(map(str.lower, phrases.nouns))
        self.words = Vocabulary(sorted(set(folded)))
        size, ids = len(self.words), self.words.ids(folded)[phrases.codes["subject"]]
        nouns, counts = phrases.ids("object", table.nouns), phrases.counts
        is_adjective = phrases.codes["verb"] == phrases.verbs.find("amod")
        used = np.flatnonzero(totals := np.bincount(ids, counts, size))
        shares = np.bincount(ids, counts * is_adjective, size)[used] / totals[used]
        self.adjective_shares.update(
            zip(self.words.take(used), shares.tolist(), strict=True)
        )
        cells = counts[nouns >= 0], (ids[nouns >= 0], nouns[nouns >= 0])
        weights = _top_nouns(sparse.csr_array(cells, (size, len(table.nouns))))
        sums = weights.sum(axis=1)
        weights.data /= sums.repeat(np.diff(weights.indptr))
        self.typical_nouns = weights
        self.strengths = (_TYPICAL_WEIGHT * sums / (sums + _LITTLE_EVIDENCE)).tolist()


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
        thresholds = NOISE_RATIO * frequencies.take(ids, mode="clip")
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


@lru_cache(REMEMBERED_WORDS)
def lemma(word: str, language: str) -> str:
    """Return simplemma's lemma, which does not depend on the part of speech."""
    return normalize_word(_lemmatizer().lemmatize(word, language))


@cache
def _lemmatizer() -> Any:
    import simplemma  # its dictionary loads slowly, and common words never need it

    return simplemma.Lemmatizer(cache_max_size=0)


def is_acronym(word: str, language: str | None) -> bool:
    """Tell whether the lemmatiser lists a word in capitals, as it does *AIDS*."""
    is_listed = is_in_dictionary(capitals := word.upper(), language)
    return is_listed and _lemmatizer().lemmatize(capitals, str(language)) == capitals


def _ends(word: str, endings: tuple[str, ...]) -> bool:
    return word.endswith(endings, _SHORTEST_STEM)
