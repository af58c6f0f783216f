"""A counted predicate as running text, which is what teachers were trained on."""

from functools import cache

from ..core import WordTable
from ._grammar import make_grammar
from ._lexicon import is_in_dictionary, lemma

_IRREGULAR_COMPARATIVES = {"good": "better", "well": "better", "bad": "worse"}


def inflected(
    predicate: str, table: WordTable, language: str | None, past: bool
) -> str:
    """Return *to be born in* for ``be_bear_in``, or in the past, *was born in*.

    In any language but English, the words stay as they are.
    """
    first, *rest = predicate.replace("_", " ").split() or [predicate]
    if language != "en" or " " in predicate or not first.isalpha():
        return " ".join([first, *rest])
    if first == "be" and rest[1:] and rest[0] not in make_grammar("en").class_of:
        word, counts = rest[0], {}
        for part in ("adjective", "verb", "noun"):  # an unknown word is left as it is
            position = getattr(table, f"{part}s").find(word)
            frequencies = getattr(table, f"{part}_frequencies")
            is_counted = position >= 0 and frequencies is not None
            counts[part] = frequencies[position] if is_counted else 0
        # A passive seldom ends in "of", and before any other word a noun is rarer.
        counts["noun"] *= 20 if rest[-1] == "of" else 0.2
        forms = {"verb": participle(word), "noun": f"the {word}"}
        form = forms.get(max(counts, key=counts.__getitem__), word)
        rest[0] = comparative(word) if rest[-1] == "than" else form
    if not past:
        return " ".join(["to", first, *rest])
    pasts = make_grammar("en").irregular.get(first) or (participle(first),)
    return " ".join(["was" if first == "be" else pasts[0], *rest])


@cache
def participle(verb: str) -> str:
    """Return an English verb's past participle."""
    if forms := make_grammar("en").irregular.get(verb):
        return forms[min(1, len(forms) - 1)]
    return _with_ending(verb, "ed") or verb.removesuffix("e") + "ed"


def comparative(adjective: str) -> str:
    """Return *larger* for *large*, and *more stable* for *stable*."""
    if adjective in make_grammar("en").approximators:  # "more" and "less" themselves
        return adjective
    form = len(adjective) < 7 and _with_ending(adjective, "er")
    return _IRREGULAR_COMPARATIVES.get(adjective, form or f"more {adjective}")


def _with_ending(word: str, ending: str) -> str:
    """Find the dictionary's spelling of a word with an ending, if it has one."""
    stems = [word[:-1] + "i"] * word.endswith("y")
    stems += word + word[-1], word.removesuffix("e")
    forms = [form for stem in stems if is_in_dictionary(form := stem + ending, "en")]
    return max(forms, key=lambda form: lemma(form, "en") == word, default="")
