"""One batch of sentences, reduced to what counting and extraction need."""

from typing import NamedTuple

import numpy as np

from ..core import normalize_word
from ._conllu import Sentences
from ._faults import Report
from ._labels import (
    NAME,
    NOUN,
    OTHER,
    PARTICLE,
    PRONOUN,
    PUNCTUATION,
    VERB,
    relations_of,
    tags_of,
)
from ._report import report_on
from ._rules import NONE, find_arguments


class Clauses(NamedTuple):
    """Words and clauses of the sound sentences."""

    words: list[str]
    tokens: np.ndarray  # indices into `words`, without punctuation
    tags: np.ndarray  # one per token
    lengths: np.ndarray  # tokens per sentence
    triples: np.ndarray  # rows (subject, verb, object) of indices into `words`
    triple_positions: np.ndarray  # the line or text that each triple is from
    pairs: np.ndarray  # rows (verb, role, noun); role 0 is the subject


def analyse(sentences: Sentences, proper_nouns: bool) -> tuple[Clauses, Report]:
    """Apply the extraction rules to every sentence that has no fault."""
    lengths, fault = np.diff(sentences.bounds), sentences.fault.copy()
    sentence = np.repeat(np.arange(len(lengths)), lengths)

    def in_sound_sentence() -> np.ndarray:
        return ~np.isin(sentence, sentence[fault != 0])

    is_sound = in_sound_sentence()
    head = np.where(is_sound, sentences.head, NONE)
    relation = np.where(head != NONE, relations_of(sentences), OTHER)
    tag = np.where(is_sound, tags_of(sentences), OTHER)
    if proper_nouns:
        tag[tag == NAME] = NOUN
    words, word = _spell(sentences, head, relation, tag)
    tag[np.array([not spelling for spelling in words], bool)[word]] = OTHER

    is_noun = (tag == NOUN) | (tag == PRONOUN)
    triples, pairs = find_arguments(head, relation, tag, is_noun, fault)
    is_sound = in_sound_sentence()
    triples, pairs = triples[is_sound[triples[:, 1]]], pairs[is_sound[pairs[:, 0]]]
    pairs[:, ::2] = word[pairs[:, ::2]]

    is_token = is_sound & (tag != PUNCTUATION)
    clauses = Clauses(
        words=words,
        tokens=word[is_token],
        tags=tag[is_token],
        lengths=np.bincount(sentence[is_token]).astype(np.int32),
        triples=word[triples],
        triple_positions=sentences.position[triples[:, 1]],
        pairs=pairs.astype(np.int32),
    )
    return clauses, report_on(sentences, fault)


def _spell(
    sentences: Sentences, head: np.ndarray, relation: np.ndarray, tag: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The batch's words and each token's index in them; particles join their verb."""
    words = [normalize_word(string) for string in sentences.strings]
    word = sentences.lemma.copy()
    for particle in np.flatnonzero((relation == PARTICLE) & (tag[head] == VERB)):
        verb = head[particle]
        words.append(f"{words[word[verb]]}_{words[sentences.lemma[particle]]}")
        word[verb] = len(words) - 1
    return words, word
