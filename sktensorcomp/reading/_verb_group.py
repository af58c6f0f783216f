"""The grammar of a predicate: which word is its verb, its voice and its negation."""

from typing import NamedTuple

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
    grammar = lexicon.grammar
    words, negated = _without_negations(tokens, lexicon)
    asides = [word for word in words if _is_adverb(word, lexicon)]
    if not (words := [word for word in words if word not in asides]):
        words, asides = asides[-1:], asides[:-1]
    if implied := _implied_verb(words, is_label, lexicon):
        return VerbGroup("", (implied,), words, asides, False, negated)

    start = next((i for i, word in enumerate(words) if _may_be_verb(word, lexicon)), 0)
    asides += words[:start]
    auxiliary = None
    while step := _next_verb(words, start, lexicon):
        auxiliary = grammar.auxiliaries.get(words[start]) if step == 1 else "modals"
        passed = words[start : start + max(step - 1, 1)]
        asides += [word for word in passed if word not in grammar.auxiliaries]
        start += step
    form, tail = words[start], words[start + 1 :]
    inflected = auxiliary not in (None, "modals")
    verbs = lexicon.verbs(form, inflected)
    if not grammar.is_participle(form):
        passive = False
    elif auxiliary is None:  # "written by", "located in"
        has_agent = bool(tail) and tail[-1] in grammar.agent
        by_habit = bool(tail) and tail[0] in grammar.prepositions
        passive = (has_agent and verbs[0] not in grammar.never_passive) or (
            by_habit and form in grammar.usually_passive
        )
        verbs = lexicon.verbs(form, passive)
    else:
        passive = auxiliary in ("be", "get")
    return VerbGroup(form, verbs, tail, asides, passive, negated)


def _without_negations(tokens: list[str], lexicon: Lexicon) -> tuple[list[str], bool]:
    """The words less articles and negations, and whether there was a negation."""
    grammar, words = lexicon.grammar, [token.lower() for token in tokens]
    following = [*words[1:], ""]
    negated = any(
        word in grammar.negations and after not in grammar.not_negating
        for word, after in zip(words, following, strict=True)
    )
    dropped = {*grammar.negations, *grammar.determiners, *PUNCTUATION}
    kept = [word for word in words if word not in dropped]
    return (kept, negated) if kept else (words[:1], False)


def _is_adverb(word: str, lexicon: Lexicon) -> bool:
    grammar = lexicon.grammar
    return word in grammar.adverbs or (
        grammar.is_adverb(word) and not (lexicon.verb(word) or lexicon.noun(word))
    )


def _may_be_verb(word: str, lexicon: Lexicon) -> bool:
    grammar = lexicon.grammar
    if word in grammar.auxiliaries:
        return True
    return word not in grammar.function_words and bool(
        lexicon.verb(word) or grammar.is_participle(word)
    )


def _next_verb(words: list[str], start: int, lexicon: Lexicon) -> int:
    """How far on is the verb that this one only introduces; 0 if there is none."""
    grammar, kind = lexicon.grammar, lexicon.grammar.auxiliaries.get(words[start])
    following, third, fourth = [*words[start + 1 : start + 4], "", "", ""][:3]
    # "Refused to sign" is about signing, but "goes to school in" is about going.
    if third and following in grammar.infinitive:
        ends_there = not fourth and third not in grammar.function_words
        return 2 if ends_there or _is_infinitive(third, lexicon) else 0
    if kind == "be" and fourth and third in grammar.infinitive:  # "is able to cure"
        ends_there = len(words) == start + 4 and lexicon.verb(fourth) == fourth
        if ends_there or _is_infinitive(fourth, lexicon):
            return 3
    if not following or kind is None:
        return 0
    if kind == "modals":
        return int(
            following not in grammar.function_words or following in grammar.auxiliaries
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
    grammar, first, last = lexicon.grammar, words[0], words[-1]
    if not (grammar.be and grammar.have) or (len(words) == 1 and not is_label):
        return None
    if any(word in grammar.auxiliaries for word in words):
        return None
    second = [*words, ""][1]
    has_tail = {second, last} & {*grammar.prepositions, *grammar.particles}
    # "Place" and "release" are verbs too, but not in "place of" or "releaseDate".
    is_compound = is_label and second and (last in grammar.of or not has_tail)
    in_noun_position = second in grammar.of or is_compound
    if not (in_noun_position and _is_mostly_noun(first, lexicon)):
        is_known = lexicon.mixture(first) or first in grammar.prepositions
        has_verb = _may_be_verb(first, lexicon) or any(
            grammar.is_participle(word)
            or (not is_label and _is_inflected(word, lexicon))
            for word in words[1:]
        )
        if has_verb or not is_known:  # an unknown word may be a verb
            return None
    return grammar.be[0] if last in grammar.prepositions else grammar.have[0]


def _is_inflected(word: str, lexicon: Lexicon) -> bool:
    return lexicon.verb(word) not in (None, word)
