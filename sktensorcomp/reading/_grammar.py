"""A language's function words and endings, which are data."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from importlib.resources import files
from typing import Any

from .._utils import check_option
from ..core import normalize_word

_BUNDLED = ("en",)
PUNCTUATION = frozenset(",;:(")  # that ends a phrase

Words = tuple[str, ...]
WordSet = frozenset[str]


@dataclass(eq=False)
class Grammar:
    """``en.toml`` describes the classes. With none, every word is content."""

    head: str = "last"
    determiners: WordSet = frozenset()
    articles: WordSet = frozenset()
    negations: WordSet = frozenset()
    negating_verbs: WordSet = frozenset()
    negating_prefixes: WordSet = frozenset()
    not_negating: WordSet = frozenset()
    prepositions: WordSet = frozenset()
    particles: WordSet = frozenset()
    also_verbs: WordSet = frozenset()
    conjunctions: WordSet = frozenset()
    clause_openers: WordSet = frozenset()
    approximators: WordSet = frozenset()
    numerals: WordSet = frozenset()
    partitives: WordSet = frozenset()
    possessives: Words = ()
    pronouns: WordSet = frozenset()
    not_heads: WordSet = frozenset()
    verb_prefixes: WordSet = frozenset()
    adverbs: WordSet = frozenset()
    be: Words = ()
    have: Words = ()
    get: Words = ()
    modals: WordSet = frozenset()
    infinitive: WordSet = frozenset()
    agent: WordSet = frozenset()
    of: WordSet = frozenset()
    usually_passive: WordSet = frozenset()
    never_passive: WordSet = frozenset()
    relation_nouns: WordSet = frozenset()
    contrasts: WordSet = frozenset()
    numbered: WordSet = frozenset()
    ordinals: Words = ()
    adverb_endings: Words = ()
    participle_endings: Words = ()
    progressive_endings: Words = ()
    rewrites: dict[str, Words] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, str] = field(default_factory=dict)
    values: dict[str, Words] = field(default_factory=dict)
    units: dict[str, Words] = field(default_factory=dict)
    currencies: dict[str, Words] = field(default_factory=dict)
    months: dict[str, Words] = field(default_factory=dict)
    modalities: dict[str, Words] = field(default_factory=dict)
    events: dict[str, Words] = field(default_factory=dict)
    circumstances: dict[str, Words] = field(default_factory=dict)
    noun_endings: dict[str, Words] = field(default_factory=dict)
    verb_endings: dict[str, Words] = field(default_factory=dict)
    irregular: dict[str, Words] = field(default_factory=dict)

    def __post_init__(self) -> None:
        def by_word(*classes: str) -> dict[str, str]:
            return {word: name for name in classes for word in getattr(self, name)}

        # The words that have no vector to add, each with its class.
        self.class_of = by_word(
            *("particles", "prepositions", "clause_openers", "conjunctions", "modals"),
            *("be", "have", "possessives", "determiners", "negations"),
        )
        self.listed = PUNCTUATION.union(  # which the rules for arguments may name
            *(self.class_of, self.articles, self.approximators, self.numerals, self.of),
            *(self.infinitive, self.not_negating, self.pronouns, self.partitives),
            self.adverbs,
        )
        self.number_forms = [(k, re.compile(form)) for k, form in self.numbers.items()]
        self.modality_of = {w: k for k, words in self.modalities.items() for w in words}
        self.auxiliaries = by_word("modals", "get", "have", "be")
        self.denies_alone = self.negations - self.determiners  # "nobody", but not "no"
        self.skipped_in_predicates = self.determiners | self.negations | PUNCTUATION
        self.relations = {  # the predicate for a pair of nouns, such as "birthplace"
            name: (*verb, *preposition)
            for event, verb in self.events.items()
            for kind, preposition in self.circumstances.items()
            for name in (event + kind, kind + event)
        }
        self.irregular_forms = {
            **{form: verb for verb, forms in self.irregular.items() for form in forms},
            **{f: forms[0] for forms in (self.get, self.have, self.be) for f in forms},
        }
        self.irregular_participles = frozenset(
            form for forms in self.irregular.values() for form in forms[1:] or forms
        )


_TYPES = {each.name: each.type for each in fields(Grammar)}


def checked_function_words(function_words: Any, language: str | None) -> Any:
    """Return the name of a bundled list, or a mapping in the form that JSON holds."""
    if function_words is None:
        return language if language in _BUNDLED else {}
    if isinstance(function_words, Mapping):
        return {name: _checked(name, each) for name, each in function_words.items()}
    if isinstance(function_words, str) and function_words in _BUNDLED:
        return function_words
    raise ValueError(
        "function_words must be None, 'en' or a mapping of classes to words, such as "
        f"{{'determiners': ['der', 'die', 'das']}}; got {function_words!r:.60}."
    )


def make_grammar(function_words: Any) -> Grammar:
    """Make the grammar of what ``checked_function_words`` returned."""
    if isinstance(function_words, str):
        return _bundled(function_words)
    classes = dict(function_words)
    for name in classes:
        if _TYPES[name] is WordSet:
            classes[name] = frozenset(classes[name])
    return Grammar(**classes)


@cache
def _bundled(language: str) -> Grammar:
    text = (files(__package__) / f"{language}.toml").read_text(encoding="utf-8")
    return make_grammar(checked_function_words(tomllib.loads(text), language))


def _checked(name: str, value: Any) -> Any:
    check_option(name, "A class of function_words", _TYPES)
    if name == "head":
        check_option(value, "The head in function_words", ("first", "last"))
        return value
    if _TYPES[name] in (Words, WordSet):
        return _words(name, value)
    if not isinstance(value, Mapping):
        raise ValueError(f"function_words[{name!r}] must be a mapping: {value!r:.60}.")
    if _TYPES[name] != dict[str, str]:
        return {_words(name, k)[0]: _words(name, each) for k, each in value.items()}
    try:
        if name == "spellings":
            return {re.compile(k).pattern: v.strip() for k, v in value.items()}
        return {normalize_word(k): re.compile(v).pattern for k, v in value.items()}
    except (re.error, TypeError, AttributeError) as error:
        raise ValueError(
            f"function_words[{name!r}] must hold patterns and strings ({error})."
        ) from None


def _words(name: str, value: Any) -> Words:
    words = value.split() if isinstance(value, str) else value
    if (
        not isinstance(words, list | tuple | set | frozenset)
        or not all(isinstance(word, str) and word.strip() for word in words)
        or (isinstance(value, str) and not words)
    ):
        raise ValueError(
            f"function_words[{name!r}] must hold words, as a list or in a string; got "
            f"{value!r:.60}."
        )
    in_order = words if isinstance(words, list | tuple) else sorted(words)
    return tuple(map(str.strip if name == "units" else normalize_word, in_order))  # mM
