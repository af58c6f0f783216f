"""A subject or an object: its head, and the words that move it."""

from itertools import pairwise

from ..core import Mixture, Reading
from ._grammar import Grammar
from ._tokens import PUNCTUATION
from ._words import Words

# A modifier's weight beside the head, and how that falls with each word between them.
_NEAR = 0.75, 0.8
_FAR = 0.5, 0.9  # for the words beyond the head's own phrase
_STRING_WEIGHT = 0.2
_JOINS = ("conjunctions", "punctuation")


def read_argument(text: str, tokens: list[str], words: Words) -> Reading:
    """Read the tokens of a string, which with stand-ins also counts as a whole."""
    grammar = words.grammar
    classes = _classes(tokens, grammar)
    content = [i for i, kind in enumerate(classes) if kind is None]
    if not content:  # "that", "The Who", "???"
        tokens = [token for token in tokens if token not in PUNCTUATION] or [text]
        classes, content = [None] * len(tokens), list(range(len(tokens)))
    negated = _is_negated(tokens[: content[0] + 1], text, grammar)
    preposition = tokens[0] if classes[0] == "prepositions" else ""
    if len(content) > 1 and (joined := _joined(tokens[content[0] :], words)):
        return Reading(joined, (), (), len(content), (), negated, preposition)

    phrase = _first_phrase(tokens, classes, content, words)
    head = _head(tokens, classes, phrase, words)
    word, mixture, known = _read_head(tokens[head], len(content) == 1, words)
    modifiers, unknown = _read_modifiers(tokens, content, phrase, head, words)
    unknown = unknown if known else (tokens[head].lower(), *unknown)
    if unknown and words.has_stand_ins and _bare(text, grammar) != tokens[head].lower():
        # Tokens alone would confuse A-12 with 12, and GO:01 with HP:01.
        modifiers += ((words.subwords.hashed(_bare(text, grammar)), _STRING_WEIGHT),)
    if not (known or mixture) and modifiers:  # better than the mean vector
        mixture = max(modifiers, key=lambda each: each[1])[0]
    return Reading(
        word, mixture, modifiers, len(content), unknown, negated, preposition
    )


def _joined(tokens: list[str], words: Words) -> str | None:
    """The table's one noun for all these words, such as *ice_cream*."""
    if not words.lexicon.has_joined_nouns:
        return None
    return words.lexicon.noun("_".join(tokens)) or words.lexicon.noun(" ".join(tokens))


def _read_modifiers(
    tokens: list[str], content: list[int], phrase: list[int], head: int, words: Words
) -> tuple[tuple[tuple[Mixture, float], ...], tuple[str, ...]]:
    """The words beside the head with their weights, and those that the table lacks."""
    modifiers, unknown = [], []
    for distance, position in enumerate(content, -content.index(head)):
        if position == head:
            continue
        mixture, known = words.modifier(tokens[position])
        if not known:
            unknown.append(tokens[position].lower())
        if mixture:
            weight, decay = _NEAR if position <= phrase[-1] else _FAR
            modifiers.append((mixture, weight * decay ** (abs(distance) - 1)))
    return tuple(modifiers), tuple(unknown)


def _classes(tokens: list[str], grammar: Grammar) -> list[str | None]:
    """Each token's class of function word, or None for a content word."""
    classes: list[str | None] = []
    shouted = all(token == token.upper() for token in tokens)
    for i, token in enumerate(tokens):
        kind = grammar.function_words.get(token.lower())
        is_capital = token[0].isupper() and not shouted
        is_name = is_capital and (
            kind == "modals"  # in May
            or (token.isupper() and (i > 0 or len(token) > 1))  # IT staff, vitamin A
        )
        after_determiner = classes[-1:] == ["determiners"]  # the will, a can
        if is_name or (after_determiner and kind in ("modals", "particles")):
            kind = None
        classes.append("punctuation" if token in PUNCTUATION else kind)
    for i, token in enumerate(tokens):  # more than 300 people
        if token.lower() not in grammar.approximators:
            if i and _is_number(token):
                classes[:i] = ["approximators"] * i
            break
    return classes


def _is_number(token: str) -> bool:
    return token.lstrip("+-")[:1].isdigit()


def _is_negated(opening: list[str], text: str, grammar: Grammar) -> bool:
    """Whether a negation stands before the first content word, as a word of its own."""
    opening = [token.lower() for token in opening]
    for word, following in pairwise(opening):
        if word in grammar.negations:
            spelt = text.lower().replace("_", " ").split()  # not "No. 1" or "no-fly"
            return word in spelt and not (
                following in grammar.not_negating or _is_number(following)
            )
    return len(opening) == 1 and opening[0] in grammar.negations


def _first_phrase(
    tokens: list[str], classes: list[str | None], content: list[int], words: Words
) -> list[int]:
    """The content words up to where a preposition, a list or a clause begins."""
    grammar, phrase = words.grammar, [content[0]]
    for position in content[1:]:
        last, between = tokens[phrase[-1]], range(phrase[-1] + 1, position)
        if between and classes[between[0]] != "possessives":
            is_amount = last.lower() in grammar.partitives or all(
                _is_number(tokens[i]) for i in phrase
            )
            goes_on = (  # "a number of cats", "black and white films"
                is_amount and tokens[between[0]].lower() in grammar.of
            ) or (
                all(classes[i] in _JOINS for i in between)
                and words.lexicon.is_adjective(last)
            )
            if not goes_on:
                break
        phrase.append(position)
    return phrase


def _head(
    tokens: list[str], classes: list[str | None], phrase: list[int], words: Words
) -> int:
    """The word at the phrase's end that is, or may be, a noun."""
    candidates = phrase[::-1] if words.grammar.head == "last" else phrase
    for position in candidates[:-1]:
        if _may_be_head(position, tokens, classes, words):
            return position
    last = candidates[-1]
    return last if _may_be_head(last, tokens, classes, words) else candidates[0]


def _may_be_head(
    position: int, tokens: list[str], classes: list[str | None], words: Words
) -> bool:
    lexicon, grammar = words.lexicon, words.grammar
    token, word = tokens[position], tokens[position].lower()
    if word in grammar.name_endings:
        return False
    is_progressive = grammar.is_progressive(word)
    if is_progressive and classes[position + 1 : position + 2] == ["determiners"]:
        return False  # a bus serving the town
    if noun := lexicon.noun(token):  # but "priced" is no form of the noun "price"
        return noun.lower() == word or not (
            is_progressive or grammar.is_participle(word)
        )
    # Without function words, an unknown word may well be an article.
    return bool(grammar.function_words) and not (
        _is_number(token) or lexicon.knows(token) or grammar.is_adverb(word)
    )


def _read_head(token: str, alone: bool, words: Words) -> tuple[str, Mixture, bool]:
    """Its word, its rows unless it has a noun's, and whether the table knows it."""
    lexicon, word = words.lexicon, token.lower()
    if noun := lexicon.noun(token):
        return noun, (), True
    # Alone, a word that is known only as a verb or a modifier is an unknown noun.
    may_lead = not alone or words.has_stand_ins or lexicon.adjective(word)
    if may_lead and lexicon.mixture(token):
        return word, *words.modifier(token)
    stand_in = words.stand_in(token)
    return stand_in.word or word, stand_in.mixture, False


def _bare(text: str, grammar: Grammar) -> str:
    """A string as far as it matters: not its case, its joints or its article."""
    first, *rest = text.lower().replace("_", " ").split() or [text]
    return " ".join(rest if rest and first in grammar.determiners else [first, *rest])
