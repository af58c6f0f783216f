"""Lemmas as plain words, whatever a lemmatiser has written into them."""

import re

import numpy as np

from . import _word_lists as lists
from ._strings import Strings

_MARKED = re.compile(r"[+|#_= <]|^$|[^\W\d]\W?\d\d?$")
_TAG = re.compile(r"<[a-z_]+>")  # "<unknown>", or Stanza's "<UNK>" for one letter
_SENSE = re.compile(r"(?<=[^\W\d])(?:[-_#.]|:[a-z])?\d\d?$")  # "stát-2", "eat.01"
_COMMENT = re.compile(r"_[\^;:,]")  # Prague's "pes_^(zvíře)"
_HANGUL = re.compile("[\uac00-\ud7a3]")
_PERSIAN = re.compile("[\u0600-\u06ff]")


def are_suspect(lemmas: list[str], written: Strings) -> np.ndarray:
    """Whether `plain_lemma` might change each. They are `written`, normalised."""
    found, placeholders = np.zeros(len(lemmas), bool), lists.PLACEHOLDERS
    unusual = written.unusual(placeholders)
    found[
        [i for i in unusual if lemmas[i] in placeholders or _MARKED.search(lemmas[i])]
    ] = True
    return found


def plain_lemma(lemma: str, form: str, xpos: str, is_verb: bool) -> str:
    """A mark is the lemmatiser's if the form lacks it, so "c++" stays as it is."""
    if lemma in lists.PLACEHOLDERS or _TAG.search(lemma):
        is_inflected = lemma.isalpha() and form == f"{lemma}s"
        return lemma if is_inflected else lists.LEMMAS.get(form, form)
    if form in (lemma, "_"):
        return lemma
    if "+" in lemma and _HANGUL.search(lemma):
        return _korean_stem(lemma.split("+"), xpos.split("+")) or form
    if "#" in lemma and _PERSIAN.match(lemma):  # the past stem, then the present one
        return lemma.partition("#")[0]
    word = lemma if "_" in form else _COMMENT.split(lemma)[0]
    if not any(map(str.isdigit, form)):
        word = _SENSE.sub("", word)
    first, *others = re.split("[ |_]", word)
    is_pair = is_verb and len(others) == 1 and " " not in word
    is_dutch = is_pair and "_" in word and word.endswith("en")
    is_dutch = is_dutch and others[0] not in lists.ENGLISH_IN_EN
    if is_dutch or (is_pair and is_prefix(first, *others)):
        word = first + others[0]  # "an|bauen", "op_bellen"
    elif is_verb and " " not in form and lists.CLITICS.issuperset(others):
        word = first
    elif "|" in word and "|" not in form:
        choices = word.split("|")
        word = form if form in choices else choices[0]
    # The joints of compounds: "pää#maja", "be+jelent", "raud_tee", but not "lay_off".
    is_solid = form.isalpha() and not is_verb and len(form) > len(first) + 1
    for joint in "+#=" + "_" * is_solid:
        word = word if joint in form else word.replace(joint, "")
    return word or form


def is_prefix(particle: str, verb: str) -> bool:
    """Whether the two are one word in German, Dutch or Afrikaans."""
    if particle in lists.SHARED_PARTICLES:
        return verb.endswith(("en", "aan")) and verb not in lists.ENGLISH_IN_EN
    return particle in lists.SEPARABLE_PREFIXES


def _korean_stem(morphemes: list[str], tags: list[str]) -> str:
    """What comes before the first particle, ending, copula or plural."""
    if len(tags) != len(morphemes):
        return morphemes[0]
    stem = morphemes[0]
    for morpheme, tag in zip(morphemes[1:], tags[1:], strict=True):
        if tag.startswith(("j", "e", "vcp")) or morpheme == "들":
            break
        stem += morpheme
    return stem
