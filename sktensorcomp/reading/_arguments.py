"""A subject or an object: its head, and the words that move it."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ..core import Reading
from ._grammar import PUNCTUATION, Grammar
from ._lexicon import STRAY, Lexicon, Token, Words

# A reading, the token that leads it unless its word does, and its weighted modifiers.
Parse = tuple[Reading, Token, Sequence[Token], Sequence[float]]

# A modifier's weight beside the head, and how that falls with each word between them.
_NEAR = 0.75, 0.8
_FAR = 0.5, 0.9  # for the words beyond the head's own phrase
_WHOLE_STRING_WEIGHT = 0.2
_MOSTLY = 4  # times as frequent
_LABEL = re.compile(r"[A-Za-z]\d*")  # as in "vitamin B12"
_JOINS = {"conjunctions", "punctuation"}


def read_argument(text: str, tokens: list[str], words: Words) -> Parse:
    """Read the tokens of a string, which with stand-ins also counts as a whole."""
    grammar = words.grammar
    classes = _classes(tokens, words.lexicon)
    content = [i for i, kind in enumerate(classes) if kind is None]
    if not content:  # "that", "The Who", "???"
        dropped = PUNCTUATION.union(grammar.possessives)
        tokens = [token for token in tokens if token not in dropped] or [text]
        classes, content = [None] * len(tokens), list(range(len(tokens)))
    negated = _is_negated(tokens, classes, content[0], words)
    preposition = tokens[0] if classes[0] == "prepositions" else ""
    if len(content) > 1 and (joined := _joined(tokens[content[0] :], words)):
        reading = Reading(joined, len(content), (), "", preposition, negated=negated)
        return reading, (), (), ()

    phrase = _first_phrase(tokens, classes, content, words)
    head = _head(tokens, phrase, words)
    word, rows, known = _read_head(tokens[head], len(content) == 1, words)
    modifiers, weights, unknown = _read_modifiers(tokens, content, phrase, head, words)
    written = tokens[head].lower()
    unknown = unknown if known else (written, *unknown)
    # Tokens alone would confuse A-12 with 12, and GO:01 with HP:01.
    is_hashed = unknown and words.has_stand_ins
    if is_hashed and (bare := _bare(text, grammar)) != written:
        modifiers += (words.lexicon.hashed(bare),)
        weights += (_WHOLE_STRING_WEIGHT,)
    if not (known or rows) and modifiers:  # better than the mean vector
        rows = modifiers[weights.index(max(weights))]
    fields = word, len(content), unknown, "" if known else written, preposition
    return Reading(*fields, negated=negated), rows, modifiers, weights


def _joined(tokens: list[str], words: Words) -> str | None:
    """Find the table's one noun for all these words, such as *ice_cream*."""
    if not words.lexicon.has_joined_nouns:
        return None
    return words.lexicon.noun("_".join(tokens)) or words.lexicon.noun(" ".join(tokens))


def _read_modifiers(
    tokens: list[str], content: list[int], phrase: list[int], head: int, words: Words
) -> tuple[tuple[Token, ...], tuple[float, ...], tuple[str, ...]]:
    """Return the other words' rows and weights, and the words that the table lacks."""
    modifiers, weights, unknown = [], [], []
    for distance, position in enumerate(content, -content.index(head)):
        if position == head:
            continue
        rows, known = words.modifier(tokens[position])
        if not known:
            unknown.append(tokens[position].lower())
        if rows:
            weight, decay = _NEAR if position <= phrase[-1] else _FAR
            modifiers.append(rows)
            weights.append(weight * decay ** (abs(distance) - 1))
    return tuple(modifiers), tuple(weights), tuple(unknown)


def _classes(tokens: list[str], lexicon: Lexicon) -> list[str | None]:
    """Find each token's class of function word, or None for a content word."""
    grammar = lexicon.grammar
    classes: list[str | None] = []
    for i, token in enumerate(tokens):
        kind = grammar.class_of.get(token.lower())
        if token in PUNCTUATION:
            kind = "punctuation"
        elif kind in ("modals", "particles") and classes[-1:] == ["determiners"]:
            kind = None  # the will, a can
        elif kind and token[0].isupper() and _is_name(tokens, i, kind):
            kind = None
        classes.append(kind)
    if not tokens or tokens[0].lower() not in grammar.approximators:
        return classes
    n_skipped = _n_approximators(list(map(str.lower, tokens)), lexicon)
    return ["approximators"] * n_skipped + classes[n_skipped:]


def _n_approximators(words: list[str], lexicon: Lexicon) -> int:
    """Count the words before the number in "more than a dozen people"."""
    grammar = lexicon.grammar
    n = next((i for i, w in enumerate(words) if w not in grammar.approximators), 0)
    number = next((word for word in words[n:] if word not in grammar.articles), "")
    is_numeral = number in grammar.numerals
    is_numeral |= (
        lexicon.is_number(number) and words[0] not in grammar.negations
    )  # No. 1
    if n == 1 and is_numeral:  # "not one", "to two friends"
        return int(words[0] not in grammar.negations | grammar.infinitive)
    is_comparison = words[n - 1] in grammar.class_of  # "more than"
    is_comparison &= words[0] not in grammar.class_of
    return n if lexicon.is_number(number) or is_comparison else 0


def _is_name(tokens: list[str], position: int, kind: str) -> bool:
    """Tell whether a function word with a capital is no such thing."""
    token = tokens[position]
    return (
        kind == "modals"  # in May
        or (token.isupper() and (position > 0 or len(token) > 1))  # IT staff, vitamin A
    ) and any(each != each.upper() for each in tokens)


def _is_negated(
    tokens: list[str], classes: list[str | None], start: int, words: Words
) -> bool:
    """Tell whether a negation stands before the first content word, or alone."""
    grammar, opening = words.grammar, classes[:start]
    if not any(classes):  # then they are content words, or only function words
        return tokens[0].lower() in grammar.denies_alone and (
            len(tokens) == 1 or not _is_title(tokens, words)
        )
    if "negations" not in opening:
        return False
    position = opening.index("negations")
    return not (
        tokens[position + 1].lower() in grammar.not_negating
        or "determiners" in opening[:position]  # "the not disbanded army"
        or _is_title(tokens[position:], words)
    )


def _is_title(tokens: list[str], words: Words) -> bool:
    """Tell *No Country for Old Men* from *No Side Effects* and *Not Paris*."""
    lexicon, grammar = words.lexicon, words.grammar
    first, *others = takewhile(lambda token: token not in PUNCTUATION, tokens)
    lower_case = grammar.class_of.keys() | grammar.pronouns
    content = [t for t in others if t.isalpha() and t.lower() not in lower_case]
    if not (content and all(map(str.istitle, (first, *content)))):
        return False
    is_noun_phrase = first.lower() in grammar.determiners and not any(
        t.lower() in lower_case or lexicon.is_participle(t.lower()) for t in others
    )
    return not (is_noun_phrase or lexicon.is_name(content[0]))


def _first_phrase(
    tokens: list[str], classes: list[str | None], content: list[int], words: Words
) -> list[int]:
    """Find the content words before a preposition, a list or a clause begins."""
    while content[1:] and tokens[content[0]] in words.grammar.adverbs:
        content = content[1:]  # "just after dawn"
    phrase = [content[0]]
    for position in content[1:]:
        if position == phrase[-1] + 1:
            if _opens_clause(position, tokens, classes, words):
                break
        elif not _goes_on(phrase, position, tokens, classes, words):
            break
        phrase.append(position)
    return phrase


def _goes_on(
    phrase: list[int],
    position: int,
    tokens: list[str],
    classes: list[str | None],
    words: Words,
) -> bool:
    """Tell whether a phrase takes in the function words up to its next content word."""
    grammar, last, first_between = words.grammar, tokens[phrase[-1]], phrase[-1] + 1
    if classes[first_between] == "possessives":
        return True
    link = tokens[first_between].lower()
    if link in grammar.of and last.lower() in grammar.partitives | grammar.numerals:
        return True  # "a number of cats"
    amount = (tokens[i].lower() for i in phrase)
    if all(words.lexicon.is_number(w) or w in grammar.approximators for w in amount):
        is_range = classes[first_between] in ("determiners", "conjunctions")
        if is_range or link in grammar.of | grammar.infinitive:  # "5 to 10 cats"
            return True
    # "black and white films"
    is_joined = _JOINS.issuperset(classes[first_between:position])
    return is_joined and words.lexicon.is_adjective(last)


def _opens_clause(
    position: int, tokens: list[str], classes: list[str | None], words: Words
) -> bool:
    """Detect *she* in "the book she wrote", or *banning* in "a law banning guns"."""
    lexicon, grammar = words.lexicon, words.grammar
    before, word, *after = tokens[position - 1 : position + 2]
    if word.lower() in grammar.pronouns:
        return True
    if not (after and word.islower() and lexicon.is_verb_form(word)):
        return False
    noun, verb = lexicon.noun(before), lexicon.verb(word)
    if not (noun and verb) or verb == word or lexicon.is_adjective(before):
        return False
    is_plural = noun.lower() != before.lower()
    following = classes[position + 1]
    if lexicon.noun(word) == word:  # "the office building in", but "a man living in"
        as_noun = max(lexicon.frequency("noun", word), 1)
        as_verb = lexicon.frequency("verb", verb) / as_noun
        margin = STRAY if following is None else _MOSTLY
        return is_plural or following == "determiners" or as_verb > margin
    is_modifier = following is None and after[0].islower()  # "state owned firms"
    return is_plural or lexicon.is_progressive(word) or not is_modifier


def _head(tokens: list[str], phrase: list[int], words: Words) -> int:
    """Find the word nearest the phrase's end that is, or may be, a noun."""
    candidates = phrase[::-1] if words.grammar.head == "last" else phrase
    if len(candidates) > 1:
        for position in candidates:
            token = tokens[position]
            is_label = position > phrase[0] and bool(_LABEL.fullmatch(token))
            if is_label and len(token) > 1:  # but "Airbus A320" is an A320
                is_label = (words.lexicon.noun(tokens[position - 1]) or "").islower()
            if not is_label and _may_be_head(token, words):
                return position
    return candidates[0]


def _may_be_head(token: str, words: Words) -> bool:
    lexicon, grammar, word = words.lexicon, words.grammar, token.lower()
    if word in grammar.not_heads or token in grammar.adverbs:
        return False
    if noun := lexicon.noun(token):  # but "priced" is no form of the noun "price"
        return noun.lower() == word or not lexicon.is_verb_form(word)
    # Without function words, an unknown word may well be an article.
    return bool(grammar.class_of) and not (
        lexicon.is_number(token) or lexicon.knows(token) or lexicon.is_adverb(word)
    )


def _read_head(token: str, alone: bool, words: Words) -> tuple[str, Token, bool]:
    """Return its word, its rows unless it has a noun's, and whether it is known."""
    lexicon, word = words.lexicon, token.lower()
    if noun := lexicon.noun(token):
        return noun, (), True
    # Alone, a word that is known only as a verb or a modifier is an unknown noun.
    may_lead = not alone or words.has_stand_ins or lexicon.adjective(word)
    if may_lead and lexicon.weights(token):
        return word, *words.modifier(token)
    stand_in = words.stand_in(token)
    return stand_in.word or word, stand_in.token, False


def _bare(text: str, grammar: Grammar) -> str:
    """Drop a string's letter case, its underscores and its article."""
    first, *rest = text.lower().replace("_", " ").split() or [text]
    is_article = grammar.class_of.get(first) == "determiners"
    return " ".join(rest if rest and is_article else [first, *rest])
