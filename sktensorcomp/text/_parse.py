"""A batch of sentences in the codes that all the rules read."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from ..core import normalize_word
from . import _word_lists as lists
from ._conllu import FORM, XPOS, Sentences, read_field
from ._labels import (
    AUXILIARY,
    BE,
    FINITE,
    HELPING_VERB,
    N_RELATIONS,
    NONE,
    OTHER,
    PASSIVE_MARKER,
    PRONOUN,
    RELATIVE,
    RELATIVE_OR_DEMONSTRATIVE,
    UNKNOWN_FORM,
    UNTAGGED,
    VERB,
    form_by_features,
    form_by_penn_tag,
    pronoun_type,
    relation_of,
    tag_of,
)


@dataclass
class Parse:
    """Arrays with one entry per word. A faulty sentence's words have no tag or head."""

    sentences: Sentences
    words: list[str]  # in lower case
    lemma: np.ndarray  # indexes `words`
    head: np.ndarray
    relation: np.ndarray
    tag: np.ndarray
    form: np.ndarray  # of a verb

    def is_among(self, tokens: np.ndarray, lemmas: Collection[str]) -> np.ndarray:
        """Whether each of some words has one of the lemmas."""
        return translate(self.lemma[tokens], self.words, lemmas.__contains__) > 0

    def has_lemma(self, lemmas: Collection[str]) -> np.ndarray:
        """As `is_among`, for every word."""
        return np.fromiter(map(lemmas.__contains__, self.words), bool)[self.lemma]

    def from_field(
        self, field: int, tokens: np.ndarray, code_of: Callable[[str], int]
    ) -> np.ndarray:
        """Apply `code_of` to a field that is not kept for every word."""
        strings, ids = read_field(self.sentences, field, tokens)
        return translate(ids, list(map(normalize_word, strings)), code_of)

    def children(self) -> np.ndarray:
        """At [word, relation], the last such dependent. Roots go to a spare row."""
        n_rows, tokens = len(self.head) + 1, np.arange(len(self.head), dtype=np.int32)
        # By column, since most rules ask about one relation for every word.
        child = np.full(N_RELATIONS * n_rows, NONE, np.int32)
        cells = self.relation.astype(np.intp) * n_rows + self.head % n_rows
        np.maximum.at(child, cells, tokens)
        return child.reshape(N_RELATIONS, n_rows).T


def read_parse(sentences: Sentences) -> Parse:
    """Decode the lemmas, labels, tags and features."""
    is_sound = in_sound_sentence(sentences.bounds, sentences.fault)
    words = [normalize_word(string) for string in sentences.strings]
    head = np.where(is_sound, sentences.head, NONE)
    relation = translate(sentences.deprel, words, relation_of) * (head != NONE)
    tag = translate(sentences.upos, words, tag_of) * is_sound
    lemma, form = sentences.lemma.copy(), np.zeros_like(tag)
    parse = Parse(sentences, words, lemma, head, relation, tag, form)

    untagged = np.flatnonzero(tag == UNTAGGED)
    tag[untagged] = parse.from_field(XPOS, untagged, tag_of)
    _replace_placeholders(parse, is_sound)
    _classify_pronouns(parse)
    _classify_verbs(parse)
    return parse


def in_sound_sentence(bounds: np.ndarray, fault: np.ndarray) -> np.ndarray:
    """Whether no word of each word's sentence has a fault."""
    n_faults = np.concatenate([[0], np.cumsum(fault != 0)])[bounds]
    return np.repeat(np.diff(n_faults) == 0, np.diff(bounds))


def translate(
    ids: np.ndarray, strings: list[str], code_of: Callable[[str], int]
) -> np.ndarray:
    """Apply `code_of` once per distinct string."""
    used = np.flatnonzero(np.bincount(ids))
    codes = np.zeros(len(strings), np.int8)
    codes[used] = [code_of(strings[index]) for index in used.tolist()]
    return codes[ids]


def _replace_placeholders(parse: Parse, is_sound: np.ndarray) -> None:
    tokens = np.flatnonzero(is_sound & parse.has_lemma(lists.PLACEHOLDERS))
    forms, ids = read_field(parse.sentences, FORM, tokens)
    parse.lemma[tokens] = len(parse.words) + ids
    parse.words += [lists.LEMMAS.get(form, form) for form in map(normalize_word, forms)]


def _classify_pronouns(parse: Parse) -> None:
    def in_english(lemma: str) -> int:
        if lemma in lists.PERSONAL_PRONOUNS:
            return PRONOUN
        if lemma == "that":
            return RELATIVE_OR_DEMONSTRATIVE
        return RELATIVE if lemma in lists.RELATIVE_PRONOUNS else OTHER

    tokens = np.flatnonzero(parse.tag == PRONOUN)
    marked = translate(parse.sentences.feats[tokens], parse.words, pronoun_type)
    english = translate(parse.lemma[tokens], parse.words, in_english)
    tag = np.where(marked == UNTAGGED, english, marked)
    # Taggers call a demonstrative "that" relative, so its place has to agree.
    is_that = (english == RELATIVE_OR_DEMONSTRATIVE) & (tag == RELATIVE)
    tag[is_that] = RELATIVE_OR_DEMONSTRATIVE
    names_nobody = lists.REFLEXIVES_AND_PARTITIVES.__contains__
    is_empty = parse.from_field(FORM, tokens, names_nobody) > 0
    tag[is_empty & (tag == PRONOUN) & (english != PRONOUN)] = OTHER
    parse.tag[tokens] = tag


def _classify_verbs(parse: Parse) -> None:
    tag, form = parse.tag, parse.form
    verbs = np.flatnonzero((tag == VERB) | (tag == HELPING_VERB))
    # Penn tags do not tell auxiliaries from full verbs.
    helps = np.isin(parse.relation[verbs], (AUXILIARY, PASSIVE_MARKER))
    is_penn = translate(parse.sentences.upos[verbs], parse.words, "verb".__ne__) > 0
    tag[verbs[helps & is_penn]] = HELPING_VERB
    tag[verbs[parse.is_among(verbs, lists.BE)]] = BE

    form[verbs] = translate(parse.sentences.feats[verbs], parse.words, form_by_features)
    verbs = verbs[form[verbs] == UNKNOWN_FORM]
    form[verbs] = parse.from_field(XPOS, verbs, form_by_penn_tag)
    verbs = verbs[form[verbs] == UNKNOWN_FORM]
    is_past = parse.from_field(FORM, verbs, lists.PAST_TENSES.__contains__) > 0
    form[verbs[is_past]] = FINITE
