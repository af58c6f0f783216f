"""A counted predicate as English, which is what the encoders were trained on."""

from functools import cache

import simplemma

from sktensorcomp import WordTable
from sktensorcomp.reading import make_grammar

_ENGLISH = make_grammar("en")
_IRREGULAR = _ENGLISH.irregular | {"do": ["done"], "have": ["had"], "get": ["got"]}
_PARTS = ("adjective", "verb", "noun")  # an unknown word is left as it is


def infinitive(predicate: str, table: WordTable) -> str:
    """Such as *to be born in* for ``be_bear_in``, or *to be the size of*."""
    first, *rest = predicate.split("_")
    if first == "be" and len(rest) > 1 and rest[0] not in _ENGLISH.class_of:
        word = rest[0]
        counts = {part: _frequency(table, part, word) for part in _PARTS}
        # A passive seldom ends in "of", and before any other word a noun is rarer.
        counts["noun"] *= 20 if rest[-1] == "of" else 0.2
        part = max(counts, key=counts.get)
        rest[0] = {"verb": participle(word), "noun": f"the {word}"}.get(part, word)
    return " ".join(["to", first, *rest])


def _frequency(table: WordTable, part: str, word: str) -> float:
    position = getattr(table, f"{part}s").find(word)
    return getattr(table, f"{part}_frequencies")[position] if position >= 0 else 0


@cache
def participle(verb: str) -> str:
    if forms := _IRREGULAR.get(verb):
        return forms[min(1, len(forms) - 1)]
    regular = verb.removesuffix("e") + "ed"
    spellings = verb[:-1] + "ied", verb + verb[-1] + "ed", regular
    known = (each for each in spellings if simplemma.lemmatize(each, "en") == verb)
    return next(known, regular)
