"""From a slot's string to its words, however they are joined."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from ._grammar import Grammar

# Not \w, which leaves out the combining marks that many scripts write words with.
_LETTER = r"[^\s!-/:-@\[-`{-~«»£€\u2010-\u205e\u3000-\u303f]"
_TOKEN = re.compile(
    rf"(?<!{_LETTER})[-+]?\d+(?:[.,:/]\d+)*(?!{_LETTER}|-{_LETTER})"
    rf"|{_LETTER}+(?:[-_.'&]{_LETTER}+)*[+#]*"
    rf"|(?<=\s)'{_LETTER}{{1,2}}(?!{_LETTER})|^'s\b|[,;:(&%$£€]"
)
_JOINTS = re.compile(
    r"[-_]|(?<=[^.]{2})\.|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
)
_LITERAL = re.compile(r'"(.+)"(?:@[-\w]+|\^\^\S+)|<(\S+)>|(\S+)\.[nvars]\.\d\d')
_CONCEPT = re.compile(r"/c/[a-z]+/([^/\s]+)\S*")
_PREFIXED = re.compile(r"(?:[A-Za-z][-\w]*:)+(?![/\d])(\S+)|:(\S+)")
_APOSTROPHE = re.compile("[\u2019\u00b4\u02bc]")
_MOST_CLITICS = 3
PUNCTUATION = frozenset(",;:(")


def local_name(text: str) -> tuple[str, str]:
    """What a knowledge graph's identifier names, and the path that leads to it."""
    if match := _LITERAL.fullmatch(text) or _CONCEPT.fullmatch(text):
        text = match[match.lastindex or 0]
    if " " in text or not ("/" in text or ":" in text):
        return text, ""
    is_address = "://" in text
    if is_address or text.startswith("/"):
        path, _, name = text.replace("#", "/").rstrip("/").rpartition("/")
        return unquote(name) or text, "" if is_address else path
    match = _PREFIXED.fullmatch(text)
    return unquote(match[match.lastindex or 0]) if match else text, ""


def tokenize(text: str, grammar: Grammar, knows: Callable[[str], bool]) -> list[str]:
    """Words as written, and the punctuation that ends a phrase.

    Joined words come apart, unless ``knows`` has them whole.
    """
    tokens: list[str] = []
    for token in _TOKEN.findall(_APOSTROPHE.sub("'", text)):
        is_plain = token.isalpha() and token[1:].islower()
        if is_plain and token.lower() not in grammar.rewrites:
            tokens.append(token)
        else:
            tokens += _parts(token, grammar, knows)
    return tokens


def tokenize_argument(
    text: str, grammar: Grammar, knows: Callable[[str], bool]
) -> list[str]:
    """As ``tokenize``, but a word such as *face-to-face* does not end its phrase."""
    tokens = tokenize(text, grammar, lambda token: "-" in token[1:] or knows(token))
    found = []
    for position, token in enumerate(tokens, 1):
        if "-" not in token[1:]:
            found.append(token)
            continue
        parts = list(_parts(token, grammar, knows))
        content = [each for each in parts if each.lower() not in grammar.function_words]
        if position < len(tokens):  # as "owned state firms", since the head follows
            content.sort(key=lambda part: not grammar.is_verb_form(part))
        elif content and parts[0] == content[0]:  # "mother-in-law"
            content = parts
        found += content or parts
    return found


def _parts(token: str, grammar: Grammar, knows: Callable[[str], bool]) -> Iterator[str]:
    word = token.lower()
    if word in grammar.rewrites and not (token.isupper() and len(token) == 2):
        yield from grammar.rewrites[word]
    elif not any(map(str.isalpha, token)):
        yield from filter(None, token.split("_"))
    elif "'" not in token and knows(token):
        yield token
    elif len(parts := _JOINTS.split(token)) > 1:
        for part in filter(None, parts):
            yield from _parts(part, grammar, knows)
    elif clitic := _clitic(word, grammar):
        yield from _parts(token[: -len(clitic)], grammar, knows)
        yield from grammar.rewrites.get(clitic, (clitic,))
    elif (elided := word.partition("'")[0] + "'") in grammar.function_words:
        yield from filter(None, (elided, token[len(elided) :]))
    else:
        yield token


def _clitic(word: str, grammar: Grammar) -> str | None:
    """The ending, such as *n't*, that is a word of its own."""
    if not 0 < word.count("'") <= _MOST_CLITICS:
        return None
    endings = (*grammar.rewrites, *grammar.possessives)
    return next(
        (e for e in endings if "'" in e and word.endswith(e) and word != e), None
    )
