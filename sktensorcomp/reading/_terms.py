"""Every word of an argument, which together tell it from any other."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._utils import dense_floats, number_distinct, unit_rows
from ..core import PARTS, REMEMBERED_WORDS, Reading, name_key, without_accents
from ._grammar import PUNCTUATION
from ._lexicon import Lexicon, is_acronym
from ._quantities import quantities_of
from ._tokens import Tokenizer, local_name

# A word has half a rare one's weight if commoner nouns take this share of all nouns'
# occurrences. In a small corpus, no word is that common.
_COMMON_SHARE, _COMMON_COUNT = 0.35, 1000
_NUMBER_WEIGHT = 0.5  # of the noun for its kind, such as "year"
_CONTRAST, _LINK = 1.4, 0.55  # the weights of marks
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
    part: int = _UNKNOWN  # of speech, in PARTS
    row: int = 0

    @property
    def is_number(self) -> bool:
        return self.key.lstrip("+-")[:1].isdigit()


class Argument(NamedTuple):
    """A string's terms."""

    text: str  # in its standard form
    words: Sequence[Term]  # that have content
    marks: Sequence[Term] = ()  # which count in full, however long the string


def weight_matrix(rows: Sequence[Sequence[Any]]) -> tuple[list[Any], sparse.csr_array]:
    """Return the distinct terms, or (key, weight) pairs, and the rows over them."""
    terms, ids = number_distinct(chain.from_iterable(rows))
    ids, weights = ids.astype(int), np.array([term[1] for term in terms], np.float32)
    cells = weights[ids], ids, np.cumsum([0, *map(len, rows)])
    return terms, sparse.csr_array(cells, (len(rows), len(terms)))


def term_vectors(terms: list[Term], table: Any) -> np.ndarray:
    """Return each term's centred unit row; an unknown word's is that of its pieces."""
    vectors = np.zeros((len(terms), table.n_columns), table.dtype)
    parts, rows = np.array([term[-2:] for term in terms], int).reshape(-1, 2).T
    for part in set(parts.tolist()):
        which = np.flatnonzero(parts == part)
        if part == _UNKNOWN:
            vectors[which] = table.subword_vectors([terms[i].key for i in which])
        else:
            vectors[which] = dense_floats(table.space.matrices[part][rows[which]])
    vectors = unit_rows(vectors)
    return unit_rows(vectors - vectors.any(axis=1, keepdims=True) * table.mean_noun)


class TermReader:
    """Reads strings as terms, in the words of one table. Each token is read once."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._grammar = lexicon, lexicon.grammar
        self._split = Tokenizer(self._grammar, lexicon.knows)
        self._articles = self._grammar.articles or self._grammar.determiners
        self._terms = lru_cache(REMEMBERED_WORDS)(lambda t: tuple(self._terms_in(t)))
        self._quantities = quantities_of(self._grammar)

    def __call__(self, text: str, reading: Reading | None) -> Argument:
        """Read a string. A denial or a preposition that opens it is the predicate's."""
        own = self._terms(text) if text.isalpha() and text[1:].islower() else ()
        if len(own) == 1 and own[0].part != _UNKNOWN and not own[0].is_contrast:
            return Argument(own[0].key, own)  # as most are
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
        marks = [*_marks(terms), *(Term(other, _CONTRAST, True) for other in others)]
        standard = " ".join([*(term.key for term in terms), *others])
        return Argument(standard, [term for term in terms if term.weight], marks)

    def _own_tokens(self, name: str, reading: Reading | None) -> list[str]:
        grammar = self._grammar
        tokens = [token for token in self._split(name) if token not in PUNCTUATION]
        if reading and tokens[1:]:
            is_read = tokens[0] == reading.preposition and tokens[0].islower()
            is_read |= reading.negated and tokens[0].lower() in grammar.negations
            tokens = tokens[is_read:]
        is_joined = name[1:2] == "-"
        if tokens[1:] and tokens[0].lower() in self._articles and not is_joined:
            tokens = tokens[1:]
        if tokens[1:] and len(tokens[-1]) == 1:  # the "a" of "vitamin a" is no article
            tokens[-1] = tokens[-1].upper()
        return tokens

    def _terms_in(self, token: str) -> Iterator[Term]:
        grammar, word = self._grammar, token.lower()
        if re.fullmatch(r"(?:[^\W\d]\.)+[^\W\d]", token):  # u.s.
            token = token.replace(".", "").upper()
        if token.isupper() or word not in grammar.class_of or word in grammar.modals:
            # Q42, H1N1 and COVID-19 have numbers like any other.
            bare = token.rstrip("+#") or token
            parts = [token] if self._lexicon.noun(token) else _DIGITS.split(bare)
            yield from map(self._content, filter(None, parts))
        elif word not in {*self._articles, *grammar.of, *grammar.possessives}:
            yield Term(word.replace("&", "and"), is_contrast=word in grammar.contrasts)

    def _content(self, token: str) -> Term:
        lexicon, grammar, word = self._lexicon, self._grammar, token.lower()
        is_contrast = word in grammar.contrasts or word in grammar.ordinals
        if (kind := lexicon.kind_of_number(word)) and kind != word:
            return self._content(kind)._replace(key=word, weight=_NUMBER_WEIGHT)
        is_capitals = token.isupper() and len(token) > 1
        if is_capitals and (word in grammar.class_of or word in grammar.pronouns):
            row = lexicon.table.nouns.find(name_key(word))  # the WHO, IT staff
            return Term(token, 1.0, False, *((0, row) if row >= 0 else ()))
        if not word[1:] and lexicon.table.nouns.find(word) < 0:  # "m" is not "be"
            return Term(word, 1.0)
        found = {"noun": lexicon.noun(token)}
        if not (is_capitals and is_acronym(word, lexicon.language)):  # AIDS aids nobody
            found["adjective"] = lexicon.adjective(word)
            found["verb"] = None if any(found.values()) else lexicon.verb(word)
        counts = {part: lexicon.frequency(part, w) for part, w in found.items() if w}
        if not counts:
            key = without_accents(lexicon.lemma_of(word) if token == word else word)
            return Term(key, 1.0, is_contrast)
        # A capital asks for the noun, which may be a name.
        part = max(counts, key=lambda p: (token != word and p == "noun", counts[p]))
        known = str(found[part])
        # France is one place, however often it is named.
        weight = 1 / (
            1 + (known == known.lower()) * sum(counts.values()) / self._common
        )
        row = lexicon.row(part, known) - lexicon.first_rows[part]
        return Term(without_accents(known), weight, is_contrast, PARTS.index(part), row)

    @cached_property
    def _common(self) -> float:
        """The frequency at which a word has half the weight of a rare one."""
        if (frequencies := self._lexicon.table.noun_frequencies) is None:
            return np.inf
        totals = (ordered := np.sort(frequencies)[::-1]).cumsum()
        position = np.searchsorted(totals, _COMMON_SHARE * totals[-1])
        return max(float(ordered[position]), _COMMON_COUNT)


def _marks(terms: Sequence[Term]) -> Iterator[Term]:
    """Yield each number with its position, contrasts, and links such as *to Paris*."""
    link, n_numbers = "", 0
    for term in terms:
        if term.is_number:
            n_numbers += 1
            yield Term(f"{term.key} as {n_numbers}", _CONTRAST)
        elif term.is_contrast:
            yield Term(term.key, _CONTRAST, True)
        if not term.weight:
            link += term.key
        elif link:
            yield Term(f"{link} {term.key}", _LINK)
            link = ""
    if link:  # "a walk out"
        yield Term(link, _LINK)
