"""From a slot's string to its words, however they are joined."""

import html
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from ..core import REMEMBERED_WORDS
from ._grammar import Grammar
from ._lexicon import Lexicon

# Not \w, which leaves out the combining marks that many scripts write words with.
_LETTER = r"[^\s!-/:-@\[-`{-~«»£€\u2010-\u205e\u3000-\u303f]"
_TOKEN = re.compile(
    rf"(?<!{_LETTER})[-+]?\d+(?:[.,:/]\d+)*(?!{_LETTER}|-{_LETTER})"
    rf"|{_LETTER}+(?:[-_.'&]{_LETTER}+)*[+#]*"
    rf"|(?<=\s)'{_LETTER}{{1,2}}(?!{_LETTER})|^'s\b|[,;:(&%$£€]"
)
_JOINTS = re.compile(
    r"[-_]|(?<=[^.]{2})\.|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])"
)
_LITERAL = re.compile(r'"(.+)"(?:@[-\w]+|\^\^\S+)|<(\S+)>|(\S+)\.[nvars]\.\d\d')
_CONCEPT = re.compile(r"/c/[a-z]+/([^/\s]+)\S*")
_PREFIXED = re.compile(r"(?:[A-Za-z][-\w]*:)+(?![/\d])(\S+)|:(\S+)")
_APOSTROPHES = "'\u2018\u2019\u00b4\u02bc"
_APOSTROPHE = re.compile(f"[{_APOSTROPHES}]")
_MOST_CLITICS = 3
_ROLE = r"[LT]:|(?:V|REL|A\d): |(?i:ARG)(?:\d|M-[A-Z]+):"
_TAG = r"(?:NN|VB|JJ|RB|PRP|W[DPR])[A-Z$]{0,2}|DT|IN|TO|MD|C[CD]|RP|POS|NOUN|VERB|PROPN"
_OTHER_SPACES = "\t\xa0\u2000-\u200a\u202f\u3000"
# What OpenIE systems, taggers and tokenizers leave in a string, and its plain form.
_MARKUP = {
    f"[{_OTHER_SPACES}]": " ",
    rf"(?:^|(?<=[\[ ]))(?:{_ROLE})(?=.)": "",
    r"(?i:</?(?:arg\d|rel|subj|obj|triplet|s|pad)>)|\[(?:CLS|SEP|PAD|unused\d+)\]": " ",
    rf"(?<=[a-z])[/_|](?:{_TAG})(?!\S)": "",
    r"(?i:-L[RSC]B-)": "(",
    r"(?i:-R[RSC]B-)": ")",
    r"QUANT_[SRO]_\d+": "",
    r"\\(?=/)| ##(?=\w)|@@ ": "",
    r"(?<=\w) (?:@-@|-) (?=\w)": "-",
    r"(?<=\w) ['\u2019] (?=(?:[stdm]|ll|[rv]e)\b)|(?<=\w)`(?=\w)": "'",
}
_WORD_STARTS = "\u2581\u0120"  # of SentencePiece and of byte-level BPE
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
# Most strings have none of these, and one search is quicker than all of the above.
MAY_HAVE_MARKUP = re.compile(
    rf"[-:<\[/_|\\#@`&.'\u2019\uff01-\uff5e{_WORD_STARTS}{_OTHER_SPACES}]"
)


def strip_markup(text: str, lexicon: Lexicon) -> str:
    """Remove what other tools left in a string."""
    plain = text.lower() if " " in text and text.isupper() else text
    if MAY_HAVE_MARKUP.search(plain):
        if plain.translate(_FULL_WIDTH) != plain:  # Japanese tables have such words
            words, knows = plain.split(), lexicon.knows
            plain = " ".join(w if knows(w) else w.translate(_FULL_WIDTH) for w in words)
        plain = re.sub(r"&#?\w+;", lambda match: html.unescape(match[0]), plain)
        if re.search("^\u2581| [\u2581\u0120]", plain):
            plain = re.sub(f"[{_WORD_STARTS}]", " ", plain.replace(" ", ""))
        for mark, replacement in _MARKUP.items():
            plain = re.sub(mark, replacement, plain)
    for pattern, replacement in lexicon.grammar.spellings.items():
        plain = re.sub(pattern, replacement, plain)
    return text if plain is text else " ".join(plain.split()) or text


def local_name(text: str) -> tuple[str, str]:
    """Split a knowledge graph's identifier into its name and the path to that."""
    if " " in text and text[0] != '"':
        return text, ""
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


class Tokenizer:
    """Splits into words as written, and the punctuation that ends a phrase.

    Joined words come apart, unless ``knows`` has them whole. What stands between two
    spaces is split once, and cached.
    """

    def __init__(self, grammar: Grammar, knows: Callable[[str], bool]) -> None:
        self._grammar, self._knows = grammar, knows
        self._after_space = lru_cache(REMEMBERED_WORDS)(self._split_piece)

    def __call__(self, text: str) -> list[str]:
        pieces = text.split()
        tokens: list[str] = []
        is_quoted = text and text[0] in _APOSTROPHES
        if is_quoted and f"'{pieces[0][1:].lower()}" not in self._grammar.rewrites:
            tokens += self._split(pieces.pop(0))
        for piece in pieces:
            tokens += self._after_space(piece)
        return tokens

    def _split_piece(self, piece: str) -> tuple[str, ...]:
        is_word = piece.isascii() and piece.isalpha() and piece.islower()  # as most are
        is_word = is_word and piece not in self._grammar.rewrites
        return (piece,) if is_word else self._split(f" {piece}")

    def _split(self, text: str) -> tuple[str, ...]:
        tokens: list[str] = []
        for token in _TOKEN.findall(_APOSTROPHE.sub("'", text)):
            is_plain = token.isalpha() and token[1:].islower()
            if is_plain and token.lower() not in self._grammar.rewrites:
                tokens.append(token)
            else:
                tokens += _parts(token, self._grammar, self._knows)
        return tuple(tokens)


class ArgumentTokenizer(Tokenizer):
    """A tokenizer in which a word such as *face-to-face* does not end its phrase."""

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__(lexicon.grammar, lambda t: "-" in t[1:] or lexicon.knows(t))
        self._lexicon = lexicon

    def __call__(self, text: str) -> list[str]:
        tokens = super().__call__(text)
        if "-" not in text:
            return tokens
        found: list[str] = []
        for position, token in enumerate(tokens, 1):
            if "-" in token[1:]:
                found += self._unhyphenated(token, position == len(tokens))
            else:
                found.append(token)
        return found

    def _unhyphenated(self, token: str, is_last: bool) -> list[str]:
        grammar, lexicon = self._grammar, self._lexicon
        parts = list(_parts(token, grammar, lexicon.knows))
        content = [each for each in parts if each.lower() not in grammar.class_of]
        if not is_last:  # as "owned state firms", since the head follows
            content.sort(key=lambda part: not lexicon.is_verb_form(part))
        elif content and parts[0] == content[0]:  # "mother-in-law"
            content = parts
        return content or parts


def _parts(token: str, grammar: Grammar, knows: Callable[[str], bool]) -> Iterator[str]:
    word = token.lower()
    if word in grammar.rewrites and not (token.isupper() and len(token) == 2):
        yield from grammar.rewrites[word]
    elif not any(map(str.isalpha, token)):
        yield from filter(None, token.split("_"))
    elif "'" not in token and knows(token):
        yield token
    elif re.fullmatch("[A-Z]{2,}s", token):  # CEOs
        yield token[:-1]
    elif len(parts := _JOINTS.split(token)) > 1:
        for part in filter(None, parts):
            yield from _parts(part, grammar, knows)
    elif clitic := _clitic(word, grammar):
        yield from _parts(token[: -len(clitic)], grammar, knows)
        yield from grammar.rewrites.get(clitic, (clitic,))
    elif (elided := word.partition("'")[0] + "'") in grammar.class_of:
        yield from filter(None, (elided, token[len(elided) :]))
    else:
        yield token


def _clitic(word: str, grammar: Grammar) -> str | None:
    """Find the ending, such as *n't*, that is a word of its own."""
    if not 0 < word.count("'") <= _MOST_CLITICS:
        return None
    endings = (*grammar.rewrites, *grammar.possessives)
    return next(
        (e for e in endings if "'" in e and word.endswith(e) and word != e), None
    )
