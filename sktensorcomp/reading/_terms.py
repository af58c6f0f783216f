"""Every word of an argument, which together tell it from any other."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._utils import dense_floats, number_distinct, sparse_rows, unit_rows
from ..core import PARTS, REMEMBERED_WORDS, Reading, name_key, without_accents
from ._grammar import PUNCTUATION
from ._lexicon import Lexicon, is_acronym
from ._quantities import quantities_of
from ._tokens import Tokenizer, local_name

# A word has half a rare one's weight if commoner nouns take this share of all nouns'
# occurrences. In a small corpus, no word is that common.
_COMMON_SHARE, _COMMON_COUNT = 0.35, 1000
_NUMBER_WEIGHT = 0.5  # of the noun for its kind, such as "year"
_CONTRAST, _LINK = 1.4, 0.55  # the weights of exact features
_DIGITS = re.compile(r"([-+]?\d+(?:[.,:/]\d+)*)")
_SIGNS = re.compile(r"[<>=~±]|(?<=\w)(?:[-\u2212](?!\S)|[+#]+(?!\w))|(?<=\()[-+](?=\))")
# In these, the last part of an address is a name that means the same anywhere.
_ENCYCLOPEDIA = re.compile(
    r"([\w-]+\.)*(dbpedia|wikipedia|wikidata|yago-knowledge)\.org/\w+/[^/#]+"
)
_UNKNOWN = -1


class Term(NamedTuple):
    """A word in its standard form, and where its vector is."""

    key: str
    weight: float = 0.0  # how informative it is; a function word has none
    is_contrast: bool = False
    is_number: bool = False
    part: int = _UNKNOWN  # of speech, in PARTS
    row: int = 0


# What counts in full, however long the string: a key, its weight and its kind.
ExactFeature = tuple[str, float, str]


class Argument(NamedTuple):
    """A string's terms."""

    terms: Sequence[Term]
    others: Sequence[str] = ()  # its signs, and any address

    @property
    def text(self) -> str:
        """The string in its standard form."""
        return " ".join([*(term.key for term in self.terms), *self.others])

    @property
    def words(self) -> list[Term]:
        """The terms that have content."""
        return [term for term in self.terms if term.weight]

    @property
    def exact_features(self) -> list[ExactFeature]:
        """Its numbers with their positions, contrasts, and links such as *to Paris*."""
        features, link, n_numbers = [], "", 0
        for key, weight, is_contrast, is_number, _, _ in self.terms:
            if is_number:
                n_numbers += 1
                features.append((f"{key} as {n_numbers}", _CONTRAST, "number"))
            elif is_contrast:
                features.append((key, _CONTRAST, "contrast"))
            if not weight:
                link += key
            elif link:
                features.append((f"{link} {key}", _LINK, "link"))
                link = ""
        if link:  # "a walk out"
            features.append((link, _LINK, "link"))
        for other in self.others:
            features.append((other, _CONTRAST, "contrast"))
        return features


def weight_matrix(rows: Sequence[Sequence[Any]]) -> tuple[list[Any], sparse.csr_array]:
    """Return the distinct terms, or (key, weight) pairs, and the rows over them."""
    terms, ids = number_distinct(chain.from_iterable(rows))
    weights = np.array([term[1] for term in terms], np.float32)
    return terms, sparse_rows(rows, ids, weights[ids], len(terms))


def term_vectors(terms: list[Term], table: Any) -> np.ndarray:
    """Return each term's centred unit row; an unknown word's is that of its pieces."""
    vectors = np.zeros((len(terms), table.n_columns), table.dtype)
    parts, rows = (np.array([term[i] for term in terms], int) for i in (-2, -1))
    for part in set(parts.tolist()):
        which = np.flatnonzero(parts == part)
        if part == _UNKNOWN:
            vectors[which] = table.subword_vectors([terms[i].key for i in which])
        else:
            vectors[which] = dense_floats(table.space.matrices[part][rows[which]])
    empty = ~unit_rows(vectors).any(axis=1)
    vectors -= table.mean_noun
    vectors[empty] = 0
    return unit_rows(vectors)


class TermReader:
    """Reads strings as terms, in the words of one table. Each token is read once."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._grammar = lexicon, lexicon.grammar
        self._split = Tokenizer(self._grammar, lexicon.knows)
        self._articles = self._grammar.articles or self._grammar.determiners
        self._terms = lru_cache(REMEMBERED_WORDS)(self._terms_in)
        self._plain_terms = lru_cache(REMEMBERED_WORDS)(self._terms_if_plain)
        self._quantities = quantities_of(self._grammar)

    def __call__(self, text: str, reading: Reading | None) -> Argument:
        """Read a string. A denial or a preposition that opens it is the predicate's."""
        found: list[Any] = [*map(self._plain_terms, pieces := text.split())]
        is_plain = None not in found and found and found[0] and found[0][0].weight
        if is_plain and pieces[-1][1:] and not _has_opening(reading):  # as most are
            return Argument(sum(found, ()))
        own = self._terms(text) if text.isalpha() and text[1:].islower() else ()
        if len(own) == 1 and own[0].part != _UNKNOWN and not own[0].is_contrast:
            return Argument(own)  # "one" is no number when it stands alone
        if self._quantities.may_be_in(name := local_name(text)[0]):
            name = self._quantities.standardize(name)
        tokens = self._own_tokens(name, reading)
        terms = tuple(chain.from_iterable(map(self._terms, tokens)))
        if not any(term.weight for term in terms):  # "that", "The Who", "???"
            terms = tuple(map(self._content, tokens or filter(None, [text])))
        others = _SIGNS.findall(name)
        host, slash, path = text.partition("://")[2].rstrip("/>").partition("/")
        address = host.lower().removeprefix("www.") + slash + path
        if address and " " not in text and not _ENCYCLOPEDIA.fullmatch(address):
            others.append(address)
        return Argument(terms, others)

    def _terms_if_plain(self, piece: str) -> tuple[Term, ...] | None:
        """Return the terms of a word that no rule for a whole string is about."""
        if not (piece.isalpha() and self._split(piece) == [piece]):
            return None
        terms = self._terms(piece)
        is_article = terms and piece.lower() in self._articles  # only as the first word
        return None if is_article or self._quantities.may_be_in(piece) else terms

    def _own_tokens(self, name: str, reading: Reading | None) -> list[str]:
        tokens = self._split(name)
        if not PUNCTUATION.isdisjoint(tokens):
            tokens = [token for token in tokens if token not in PUNCTUATION]
        if len(tokens) > 1 and reading and _has_opening(reading):
            is_read = tokens[0] == reading.preposition and tokens[0].islower()
            is_read |= reading.negated and tokens[0].lower() in self._grammar.negations
            del tokens[:is_read]
        if len(tokens) > 1 and tokens[0].lower() in self._articles and name[1:2] != "-":
            del tokens[0]  # but not from A-12
        if len(tokens) > 1 and len(tokens[-1]) == 1:  # "vitamin a" has no article
            tokens[-1] = tokens[-1].upper()
        return tokens

    def _terms_in(self, token: str) -> tuple[Term, ...]:
        grammar, word = self._grammar, token.lower()
        if "." in token and re.fullmatch(r"(?:[^\W\d]\.)+[^\W\d]", token):  # u.s.
            token = token.replace(".", "").upper()
        if word in grammar.class_of and not (token.isupper() or word in grammar.modals):
            if word in {*self._articles, *grammar.of, *grammar.possessives}:
                return ()
            return (Term(word.replace("&", "and"), 0, word in grammar.contrasts),)
        if token.isalpha() or self._lexicon.noun(token):
            return (self._content(token),)
        # Q42, H1N1 and COVID-19 have numbers like any other.
        parts = _DIGITS.split(token.rstrip("+#") or token)
        return tuple(map(self._content, filter(None, parts)))

    def _content(self, token: str) -> Term:
        lexicon, grammar, word = self._lexicon, self._grammar, token.lower()
        if (kind := lexicon.kind_of_number(word)) and kind != word:
            return _term(word, _NUMBER_WEIGHT, False, *self._content(kind)[-2:])
        is_capitals = token.isupper() and len(token) > 1
        if is_capitals and (word in grammar.class_of or word in grammar.pronouns):
            row = lexicon.table.nouns.find(name_key(word))  # the WHO, IT staff
            return _term(token, 1.0, False, *((0, row) if row >= 0 else ()))
        if not word[1:] and lexicon.table.nouns.find(word) < 0:  # "m" is not "be"
            return _term(word, 1.0, False)
        is_contrast = word in grammar.contrasts or word in grammar.ordinals
        noun, adjective, verb = lexicon.noun(token), None, None
        if not (is_capitals and is_acronym(word, lexicon.language)):  # AIDS aids nobody
            adjective = lexicon.adjective(word)
            verb = None if noun or adjective else lexicon.verb(word)
        if not (known := noun or adjective or verb):
            key = without_accents(lexicon.lemma_of(word) if token == word else word)
            return _term(key, 1.0, is_contrast)
        part = "noun" if noun else "adjective" if adjective else "verb"
        count = lexicon.frequency(part, known)
        if noun and adjective:  # a capital asks for the noun, which may be a name
            other = lexicon.frequency("adjective", adjective)
            if other > count and token == word:
                part, known = "adjective", adjective
            count += other
        # France is one place, however often it is named.
        weight = 1 / (1 + (known == known.lower()) * count / self._common)
        row = lexicon.row(part, known) - lexicon.first_rows[part]
        return _term(
            without_accents(known), weight, is_contrast, PARTS.index(part), row
        )

    @cached_property
    def _common(self) -> float:
        """The frequency at which a word has half the weight of a rare one."""
        if (frequencies := self._lexicon.table.noun_frequencies) is None:
            return np.inf
        totals = (ordered := np.sort(frequencies)[::-1]).cumsum()
        position = np.searchsorted(totals, _COMMON_SHARE * totals[-1])
        return max(float(ordered[position]), _COMMON_COUNT)


def _has_opening(reading: Reading | None) -> bool:
    return bool(reading and (reading.preposition or reading.negated))


def _term(key: str, weight: float, is_contrast: bool, *place: Any) -> Term:
    return Term(key, weight, is_contrast, key.lstrip("+-")[:1].isdigit(), *place)
