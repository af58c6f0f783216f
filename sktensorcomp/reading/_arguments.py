"""A subject or an object: its head, and the words that move it.

The rules see only the tokens' traits, so one parse serves all the strings that have the
same traits, such as *the red car* and *the old house*.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, takewhile
from typing import NamedTuple

from ..core import REMEMBERED_WORDS, Reading
from ._grammar import PUNCTUATION, Grammar
from ._lexicon import NOISE_RATIO, Backoff, Lexicon, Token

# A reading, the token that leads it unless its word does, and its weighted modifiers.
Parse = tuple[Reading, Token, Sequence[Token], Sequence[float]]
Classes = list[str | None]  # of each function word, and None for a content word

# A modifier's weight beside the head, and how that falls with each word between them.
_NEAR = 0.75, 0.8
_FAR = 0.5, 0.9  # for the words beyond the head's own phrase
_WHOLE_STRING_WEIGHT = 0.2
_MOSTLY = 4  # times as frequent
_LABEL = re.compile(r"[A-Za-z]\d*")  # as in "vitamin B12"
_JOINS = {"conjunctions", "punctuation"}


@dataclass(eq=False, slots=True)
class Traits:
    """All that the rules know of a token."""

    token: str  # if the grammar lists it, or else empty
    word: str  # the same, in lower case
    case: str  # "lower", "title" or "mixed"
    has_lower_case: bool
    is_alpha: bool
    is_number: bool
    label_length: int  # 1 for "C", 2 for "B12", and 0 for what is no label
    noun: str  # "singular", "plural", or empty for no noun
    is_common_noun: bool
    is_name: bool
    is_adjective: bool
    is_participle: bool
    verb_form: str  # "past", "progressive", or empty for no known verb's participle
    verb_lead: int | None  # if that is a noun too: over what margin it is the verb
    may_be_head: bool


class Shape(NamedTuple):
    """The parse of some traits."""

    head: int  # a position
    start: int  # that of the first content word
    is_modifier: list[bool]
    weights: tuple[float, ...]  # of the modifiers
    has_preposition: bool
    negated: bool


class ArgumentReader:
    """Reads the tokens of a string, which with stand-ins also counts as a whole."""

    def __init__(self, words: Backoff) -> None:
        self._words, self._lexicon, self._grammar = words, words.lexicon, words.grammar
        remember = lru_cache(REMEMBERED_WORDS)
        self._shared_traits = remember(Traits)  # so that equal ones are one object
        self._traits, self._head = remember(self._describe), remember(self._read_head)
        self._shape = remember(lambda *traits: _parse(traits, words.grammar))

    def __call__(self, text: str, tokens: list[str]) -> Parse:
        words, grammar = self._words, self._grammar
        if not (shape := self._shape(*map(self._traits, tokens))):  # "The Who", "???"
            dropped = PUNCTUATION.union(grammar.possessives)
            tokens = [token for token in tokens if token not in dropped] or [text]
            shape = _shape([*map(self._traits, tokens)], [None] * len(tokens), grammar)
        position, start, is_modifier, weights, has_preposition, negated = shape
        own = len(weights) + 1, tokens[0] * has_preposition, negated
        if weights and self._lexicon.has_joined_nouns:  # such as ice_cream
            for joined in map(
                self._lexicon.noun, (j.join(tokens[start:]) for j in "_ ")
            ):
                if joined:
                    return _reading(joined, "", *own), (), (), ()
        reading, rows = self._head(tokens[position], *own)
        modifiers = [*map(words.known_modifier, compress(tokens, is_modifier))]
        if all(modifiers) and not reading.unknown:
            return reading, rows, modifiers, weights

        others = [*compress(tokens, is_modifier)]
        unknown = (
            t.lower() for t, known in zip(others, modifiers, strict=True) if not known
        )
        reading = reading._replace(unknown=(*reading.unknown, *unknown))
        modifiers = [*map(words.modifier, others)]
        weights = tuple(compress(weights, modifiers))
        modifiers = [*filter(None, modifiers)]
        # Tokens alone would confuse A-12 with 12, and GO:01 with HP:01.
        bare = _bare(text, grammar)
        if words.has_stand_ins and bare != tokens[position].lower():
            modifiers.append(self._lexicon.hashed(bare))
            weights += (_WHOLE_STRING_WEIGHT,)
        if reading.stood_in_for and modifiers and not rows:
            rows = modifiers[weights.index(max(weights))]  # better than the mean vector
        return reading, rows, modifiers, weights

    def _read_head(
        self, token: str, n_words: int, preposition: str, negated: bool
    ) -> tuple[Reading, Token]:
        """Return a head's reading, and its rows unless it has a noun's."""
        words, lexicon, word = self._words, self._lexicon, token.lower()
        own = n_words, preposition, negated
        if noun := lexicon.noun(token):
            return _reading(noun, "", *own), ()
        # Alone, a word that is known only as a verb or a modifier is an unknown noun.
        may_lead = n_words > 1 or words.has_stand_ins or lexicon.adjective(word)
        if may_lead and (rows := words.known_modifier(token)):
            return _reading(word, "", *own), rows
        stand_in = words.stand_in(token)
        return _reading(stand_in.word or word, word, *own), stand_in.token

    def _describe(self, token: str) -> Traits:
        lexicon, word = self._lexicon, token.lower()
        noun, listed = lexicon.noun(token) or "", token * (word in self._grammar.listed)
        case = "lower" if token.islower() else "title" if token.istitle() else "mixed"
        is_verb_form, verb_form, verb_lead = lexicon.is_verb_form(word), "", None
        if (
            is_verb_form
            and case == "lower"
            and (verb := lexicon.verb(word) or word) != word
        ):
            verb_form = "progressive" if lexicon.is_progressive(word) else "past"
            if noun == word:
                as_noun = max(lexicon.frequency("noun", word), 1)
                ratio = lexicon.frequency("verb", verb) / as_noun
                verb_lead = next((m for m in (NOISE_RATIO, _MOSTLY) if ratio > m), 0)
        return self._shared_traits(
            listed,
            listed.lower(),
            case,
            token != token.upper(),
            token.isalpha(),
            lexicon.is_number(word),
            min(len(token), 2) if _LABEL.fullmatch(token) else 0,
            noun and ("singular" if noun.lower() == word else "plural"),
            noun.islower(),
            case == "title" and lexicon.is_name(token),
            lexicon.is_adjective(token),
            is_verb_form and lexicon.is_participle(word),
            verb_form,
            verb_lead,
            _may_be_head(token, noun, is_verb_form, lexicon),
        )


def _reading(
    word: str, unknown: str, n_words: int, preposition: str, negated: bool
) -> Reading:
    unknowns = (unknown,) if unknown else ()
    return Reading(word, n_words, unknowns, unknown, preposition, negated=negated)


def _may_be_head(token: str, noun: str, is_verb_form: bool, lexicon: Lexicon) -> bool:
    grammar, word = lexicon.grammar, token.lower()
    if word in grammar.not_heads or token in grammar.adverbs:
        return False
    if noun:  # but "priced" is no form of the noun "price"
        return noun.lower() == word or not is_verb_form
    # Without function words, an unknown word may well be an article.
    return bool(grammar.class_of) and not (
        lexicon.is_number(token) or lexicon.knows(token) or lexicon.is_adverb(word)
    )


def _bare(text: str, grammar: Grammar) -> str:
    """Drop a string's letter case, its underscores and its article."""
    first, *rest = text.lower().replace("_", " ").split() or [text]
    is_article = grammar.class_of.get(first) == "determiners"
    return " ".join(rest if rest and is_article else [first, *rest])


# The rules.


def _parse(tokens: Sequence[Traits], grammar: Grammar) -> Shape | None:
    """Return None if there are only function words."""
    classes = _classes(tokens, grammar)
    return _shape(tokens, classes, grammar) if None in classes else None


def _shape(tokens: Sequence[Traits], classes: Classes, grammar: Grammar) -> Shape:
    content = [i for i, kind in enumerate(classes) if kind is None]
    phrase = _first_phrase(tokens, classes, content, grammar)
    head, weights = _head(tokens, phrase, grammar), []
    for distance, position in enumerate(content, -content.index(head)):
        weight, decay = _NEAR if position <= phrase[-1] else _FAR
        weights += [weight * decay ** (abs(distance) - 1)] * (position != head)
    is_modifier = [kind is None and i != head for i, kind in enumerate(classes)]
    flags = classes[0] == "prepositions", _is_negated(tokens, classes, grammar)
    return Shape(head, content[0], is_modifier, tuple(weights), *flags)


def _classes(tokens: Sequence[Traits], grammar: Grammar) -> Classes:
    classes: Classes = []
    for i, each in enumerate(tokens):
        kind = grammar.class_of.get(each.word)
        if each.token in PUNCTUATION:
            kind = "punctuation"
        elif kind in ("modals", "particles") and classes[-1:] == ["determiners"]:
            kind = None  # the will, a can
        elif kind and each.token[0].isupper() and _is_name(tokens, i, kind):
            kind = None
        classes.append(kind)
    if not tokens or tokens[0].word not in grammar.approximators:
        return classes
    n_skipped = _n_approximators(tokens, grammar)
    return ["approximators"] * n_skipped + classes[n_skipped:]


def _n_approximators(tokens: Sequence[Traits], grammar: Grammar) -> int:
    """Count the words before the number in "more than a dozen people"."""
    words = [each.word for each in tokens]
    n = next((i for i, w in enumerate(words) if w not in grammar.approximators), 0)
    number = next((t for t in tokens[n:] if t.word not in grammar.articles), None)
    if number and number.is_number:  # "No. 1" is no numeral
        is_numeral = (
            number.word in grammar.numerals or words[0] not in grammar.negations
        )
        if n == 1 and is_numeral:  # "not one", "to two friends"
            return int(words[0] not in grammar.negations | grammar.infinitive)
        return n
    is_comparison = words[n - 1] in grammar.class_of  # "more than"
    return n if is_comparison and words[0] not in grammar.class_of else 0


def _is_name(tokens: Sequence[Traits], position: int, kind: str) -> bool:
    """Tell whether a function word with a capital is no such thing."""
    token = tokens[position].token
    return (
        kind == "modals"  # in May
        or (token.isupper() and (position > 0 or len(token) > 1))  # IT staff, vitamin A
    ) and any(each.has_lower_case for each in tokens)


def _is_negated(tokens: Sequence[Traits], classes: Classes, grammar: Grammar) -> bool:
    """Tell whether a negation stands before the first content word, or alone."""
    opening = classes[: classes.index(None)]
    if not any(classes):  # then they are content words, or only function words
        return tokens[0].word in grammar.denies_alone and (
            len(tokens) == 1 or not _is_title(tokens, grammar)
        )
    if "negations" not in opening:
        return False
    position = opening.index("negations")
    return not (
        tokens[position + 1].word in grammar.not_negating
        or "determiners" in opening[:position]  # "the not disbanded army"
        or _is_title(tokens[position:], grammar)
    )


def _is_title(tokens: Sequence[Traits], grammar: Grammar) -> bool:
    """Tell *No Country for Old Men* from *No Side Effects* and *Not Paris*."""
    first, *others = takewhile(lambda each: each.token not in PUNCTUATION, tokens)
    lower_case = grammar.class_of.keys() | grammar.pronouns
    content = [t for t in others if t.is_alpha and t.word not in lower_case]
    if not (content and all(each.case == "title" for each in (first, *content))):
        return False
    is_noun_phrase = first.word in grammar.determiners and not any(
        each.word in lower_case or each.is_participle for each in others
    )
    return not (is_noun_phrase or content[0].is_name)


def _first_phrase(
    tokens: Sequence[Traits], classes: Classes, content: list[int], grammar: Grammar
) -> list[int]:
    """Find the content words before a preposition, a list or a clause begins."""
    while content[1:] and tokens[content[0]].token in grammar.adverbs:
        content = content[1:]  # "just after dawn"
    phrase = [content[0]]
    for position in content[1:]:
        if position == phrase[-1] + 1:
            if _opens_clause(position, tokens, classes, grammar):
                break
        elif not _goes_on(phrase, position, tokens, classes, grammar):
            break
        phrase.append(position)
    return phrase


def _goes_on(
    phrase: list[int],
    position: int,
    tokens: Sequence[Traits],
    classes: Classes,
    grammar: Grammar,
) -> bool:
    """Tell whether a phrase takes in the function words up to its next content word."""
    last, between = tokens[phrase[-1]], classes[phrase[-1] + 1 : position]
    if between[0] == "possessives":
        return True
    link = tokens[phrase[-1] + 1].word
    is_measure = last.word in grammar.partitives or last.word in grammar.numerals
    if link in grammar.of and is_measure:  # "a number of cats"
        return True
    amount = (tokens[i] for i in phrase)
    if all(each.is_number or each.word in grammar.approximators for each in amount):
        is_range = between[0] in ("determiners", "conjunctions")
        if is_range or link in grammar.of | grammar.infinitive:  # "5 to 10 cats"
            return True
    return last.is_adjective and _JOINS.issuperset(between)  # "black and white films"


def _opens_clause(
    position: int, tokens: Sequence[Traits], classes: Classes, grammar: Grammar
) -> bool:
    """Detect *she* in "the book she wrote", or *banning* in "a law banning guns"."""
    before, own, *after = tokens[position - 1 : position + 2]
    if own.word in grammar.pronouns:
        return True
    if not (after and own.verb_form and before.noun) or before.is_adjective:
        return False
    is_plural, following = before.noun == "plural", classes[position + 1]
    if own.verb_lead is not None:  # "the office building in", but "a man living in"
        margin = NOISE_RATIO if following is None else _MOSTLY
        return is_plural or following == "determiners" or own.verb_lead >= margin
    is_modifier = following is None and after[0].case == "lower"  # "state owned firms"
    return is_plural or own.verb_form == "progressive" or not is_modifier


def _head(tokens: Sequence[Traits], phrase: list[int], grammar: Grammar) -> int:
    """Find the word nearest the phrase's end that is, or may be, a noun."""
    candidates = phrase[::-1] if grammar.head == "last" else phrase
    for position in candidates:
        length = tokens[position].label_length * (position > phrase[0])
        # "Vitamin B12" is a vitamin, but "Airbus A320" is an A320.
        is_label = length == 1 or (length and tokens[position - 1].is_common_noun)
        if tokens[position].may_be_head and not is_label:
            return position
    return candidates[0]
