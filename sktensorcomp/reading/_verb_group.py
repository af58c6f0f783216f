"""The grammar of a predicate: which word is its verb, its voice and its negation."""

from itertools import pairwise
from typing import NamedTuple

from ._grammar import Grammar
from ._lexicon import Lexicon
from ._tokens import PUNCTUATION


class VerbGroup(NamedTuple):
    """*Has not yet been laid off by* is a negated passive of *lay*, then *off by*."""

    form: str  # the verb as written; empty if it is implied, as in "capital of"
    verbs: tuple[str, ...]  # what it may be a form of
    tail: list[str]
    asides: list[str]  # adverbs, and the verbs before an infinitive
    passive: bool
    negated: bool


def parse(tokens: list[str], is_label: bool, lexicon: Lexicon) -> VerbGroup:
    """Parse a predicate. A label, such as *birthPlace*, need not have a verb."""
    grammar, written = lexicon.grammar, [token.lower() for token in tokens]
    negated = _is_negated(written, is_label, grammar)
    kept = [
        word
        for word in written
        if word not in grammar.determiners
        and word not in grammar.negations
        and word not in PUNCTUATION
    ]
    words, asides = _without_adverbs(kept or written[:1], lexicon)
    if implied := _implied_verb(words, is_label, lexicon):
        return VerbGroup("", (implied,), words, asides, False, negated)

    start = _first_verb(words, lexicon)
    asides += words[:start]
    before = ""  # the auxiliary, or "to"
    while step := _next_verb(words, start, lexicon):
        passed = words[start : start + max(step - 1, 1)]
        asides += [word for word in passed if word not in grammar.auxiliaries]
        start += step
        before = words[start - 1]
    for word in asides:
        negated |= lexicon.verbs(word)[0] in grammar.negating_verbs
    form, tail = words[start], words[start + 1 :]
    passive = grammar.is_participle(form) and _is_passive(before, form, tail, lexicon)
    inflected = passive or grammar.auxiliaries.get(before, "modals") != "modals"
    return VerbGroup(
        form, lexicon.verbs(form, inflected), tail, asides, passive, negated
    )


def has_verb_prefix(token: str, lexicon: Lexicon) -> bool:
    """Whether it is a verb like *co-write* or *hand-picked*, unlike *birth-place*."""
    prefix, _, form = token.lower().partition("-")
    if not (form and lexicon.verb(form)) or prefix in lexicon.grammar.auxiliaries:
        return False
    is_listed = prefix in lexicon.grammar.verb_prefixes
    return is_listed or lexicon.grammar.is_participle(form)


def _is_passive(before: str, form: str, tail: list[str], lexicon: Lexicon) -> bool:
    grammar = lexicon.grammar
    if before:
        if before in grammar.have and not tail:  # "'s eaten"
            return False
        return before in grammar.be or before in grammar.get
    if not tail:
        return False
    if tail[-1] in grammar.agent:  # "written by"
        return lexicon.verbs(form, True)[0] not in grammar.never_passive
    return tail[0] in grammar.prepositions and form in grammar.usually_passive


def _is_negated(words: list[str], is_label: bool, grammar: Grammar) -> bool:
    if grammar.negations.isdisjoint(words):
        return False
    if is_label and grammar.auxiliaries.keys().isdisjoint(words):
        words = words[:-1]  # "serial_no"
    return any(
        word in grammar.negations
        and not (following in grammar.not_negating or following[:1].isdigit())
        for word, following in pairwise([*words, ""])
    )


def _without_adverbs(words: list[str], lexicon: Lexicon) -> tuple[list[str], list[str]]:
    """The words that matter to the grammar, never none; then adverbs and prefixes."""
    kept: list[str] = []
    asides: list[str] = []
    for word, following in pairwise([*words, ""]):
        if "-" in word and not lexicon.verb(word) and has_verb_prefix(word, lexicon):
            prefix, _, word = word.partition("-")
            asides.append(prefix)
        (asides if _is_adverb(word, following, lexicon) else kept).append(word)
    return (kept, asides) if kept else (asides[-1:], asides[:-1])


def _is_adverb(word: str, following: str, lexicon: Lexicon) -> bool:
    grammar, table = lexicon.grammar, lexicon.table
    if word in grammar.adverbs or not grammar.is_adverb(word):
        return word in grammar.adverbs
    if table.verbs is table.nouns:  # plain word vectors, in which any word is a verb
        return bool(following) and (
            following in grammar.auxiliaries
            or lexicon.verbs(following, True)[0] != following
        )
    return not (lexicon.verb(word) or lexicon.noun(word))


def _first_verb(words: list[str], lexicon: Lexicon) -> int:
    for position, word in enumerate(words):
        if _may_be_verb(word, lexicon):
            return position
    return 0


def _may_be_verb(word: str, lexicon: Lexicon) -> bool:
    grammar = lexicon.grammar
    if word in grammar.auxiliaries:
        return True
    return word not in grammar.class_of and bool(
        lexicon.verb(word) or grammar.is_participle(word)
    )


def _next_verb(words: list[str], start: int, lexicon: Lexicon) -> int:
    """How far on is the verb that this one only introduces; 0 if there is none."""
    grammar, kind = lexicon.grammar, lexicon.grammar.auxiliaries.get(words[start])
    following, third, fourth = [*words[start + 1 : start + 4], "", "", ""][:3]
    # "Refused to sign" is about signing, but "goes to school in" is about going.
    if third and following in grammar.infinitive:
        ends_there = not fourth and third not in grammar.class_of
        return 2 if ends_there or _is_infinitive(third, lexicon) else 0
    if kind == "be" and fourth and third in grammar.infinitive:  # "is able to cure"
        ends_there = len(words) == start + 4 and lexicon.verb(fourth) == fourth
        if ends_there or _is_infinitive(fourth, lexicon):
            return 3
    if not following or kind is None:
        return 0
    if kind == "modals":
        return int(
            following not in grammar.class_of or following in grammar.auxiliaries
        )
    # "Is red" and "is king" only look inflected.
    is_verb = lexicon.verb(following) or len(following) > 5
    if grammar.is_participle(following):
        return int(bool(is_verb or following in grammar.irregular_participles))
    if kind == "have":
        return int(following in grammar.be)
    is_progressive = grammar.is_progressive(following) and (
        lexicon.verb(following) or (is_verb and not lexicon.knows(following))
    )
    return int(kind == "be" and (bool(is_progressive) or following in grammar.be))


def _is_infinitive(word: str, lexicon: Lexicon) -> bool:
    return word in lexicon.grammar.auxiliaries or (
        lexicon.verb(word) == word and not _is_mostly_noun(word, lexicon)
    )


def _is_mostly_noun(word: str, lexicon: Lexicon) -> bool:
    if lexicon.table.nouns.find(word) < 0:
        return False
    verb = lexicon.verb(word)
    return not verb or lexicon.frequency("noun", word) > lexicon.frequency("verb", verb)


def _implied_verb(words: list[str], is_label: bool, lexicon: Lexicon) -> str | None:
    """*Be* for "capital of" and "in", *have* for "birthPlace"; None given a verb."""
    grammar = lexicon.grammar
    if grammar.be and grammar.have and _lacks_verb(words, is_label, lexicon):
        return grammar.be[0] if words[-1] in grammar.prepositions else grammar.have[0]
    return None


def _lacks_verb(words: list[str], is_label: bool, lexicon: Lexicon) -> bool:
    grammar, (first, *others) = lexicon.grammar, words
    if not grammar.auxiliaries.keys().isdisjoint(words):
        return False
    if not others:  # "spouse", but "mistrusts" is a verb that the table lacks
        is_base = (
            lexicon.noun(first) or ""
        ).lower() == first or first in grammar.prepositions
        return is_label and is_base and not _may_be_verb(first, lexicon)
    # "Place" and "release" are verbs too, but not in "place of" or "releaseDate".
    is_compound = is_label and (
        others[-1] in grammar.of
        or {*grammar.prepositions, *grammar.particles}.isdisjoint(
            others[:1] + others[-1:]
        )
    )
    if (is_compound or others[0] in grammar.of) and _is_mostly_noun(first, lexicon):
        return True
    if not (lexicon.mixture(first) or first in grammar.prepositions):
        return False  # an unknown word may be a verb
    return not _may_be_verb(first, lexicon) and not any(
        grammar.is_participle(word) or (not is_label and _is_inflected(word, lexicon))
        for word in others
    )


def _is_inflected(word: str, lexicon: Lexicon) -> bool:
    return lexicon.verb(word) not in (None, word)
