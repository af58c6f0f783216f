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

    Joined words come apart, unless the table has them whole.
    """
    tokens: list[str] = []
    rewrites = grammar.rewrites
    for token in _TOKEN.findall(text.replace("\u2019", "'")):
        if token.isalpha() and token[1:].islower() and token.lower() not in rewrites:
            tokens.append(token)
        else:
            tokens += _parts(token, grammar, knows)
    return tokens


def _parts(token: str, grammar: Grammar, knows: Callable[[str], bool]) -> Iterator[str]:
    word = token.lower()
    if word in grammar.rewrites and not (token.isupper() and token.isalpha()):
        yield from grammar.rewrites[word]
    elif not token[0].isalpha() and not any(map(str.isalpha, token)):
        yield from filter(None, token.split("_"))
    elif "'" not in token and knows(token):
        yield token
    elif len(parts := _JOINTS.split(token)) > 1:
        yield from (
            p for part in filter(None, parts) for p in _parts(part, grammar, knows)
        )
    elif clitic := _clitic(word, grammar):
        yield from _parts(token[: -len(clitic)], grammar, knows)
        yield from grammar.rewrites.get(clitic, (clitic,))
    elif (elided := word.partition("'")[0] + "'") in grammar.function_words:
        yield from filter(None, (elided, token[len(elided) :]))
    else:
        yield token


def _clitic(word: str, grammar: Grammar) -> str | None:
    """The ending, such as *n't*, that is a word of its own."""
    if "'" not in word:
        return None
    clitics = (
        each for each in (*grammar.rewrites, *grammar.possessives) if "'" in each
    )
    return next((c for c in clitics if word.endswith(c) and word != c), None)
